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
add_link_options(-static-libstdc++ -static-libgcc)
include(cmake/RuntimeTests.cmake)
