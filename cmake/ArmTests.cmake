# The runtime's tests for ARM, which `make test-arm` runs under QEMU. GoogleTest is built from
# its source, which Debian's package googletest has.
set(GOOGLETEST /usr/src/googletest CACHE PATH "The source of GoogleTest")
if(SKBUILD OR NOT EXISTS ${GOOGLETEST})
  add_custom_target(check COMMAND ${CMAKE_COMMAND} -E cat ${GOOGLETEST}/CMakeLists.txt)
  return()
endif()
set(CMAKE_WARN_DEPRECATED OFF CACHE BOOL "")
add_subdirectory(${GOOGLETEST} googletest EXCLUDE_FROM_ALL)
set(CMAKE_CROSSCOMPILING_EMULATOR ${LUTSMITH_ARM_TOOLCHAIN}/bin/qemu-execve-aarch64
    -L ${LUTSMITH_ARM_TOOLCHAIN}/aarch64-conda-linux-gnu/sysroot)
file(GLOB libraries ${LUTSMITH_ARM_TOOLCHAIN}/lib/gcc/aarch64-*/*)
add_link_options(LINKER:-rpath,${libraries})
# QEMU's floating point is about 200 times slower, so this leaves out the statistics of noise, and
# the tests of many bootstraps at full size. QEMU itself aborts if a forked child starts a thread.
string(JOIN : crypto-tests-filter --gtest_filter=All/Kernel.*neon* Dispatch.* Model.* Random.* Keys.*
  PackedLwes.* RingSwitch.* SeededSwitch.* PrivateSwitch.* All/ExtendedRotations.* All/Unfoldings.*
  All/RotationMethods.*)
string(JOIN : program-tests-filter --gtest_filter=-Tiles.GiveTheSame* SharedBootstrap.* Monitor.*
  Wiping.* Loop.CanBeCancelled* Network.SharesOne* Network.ManyOn* SelectorSum.* Transport.* Rows.*
  Threads.AForkedChild*)
include(cmake/RuntimeTests.cmake)
