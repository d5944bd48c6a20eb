# The CUDA kernels without a GPU: as they are, and under AddressSanitizer.
foreach(library emulated-cuda checked-cuda)
  lutsmith_library(${library} MODULE SOURCES tests/runtime/cuda/emulator/*.cpp
    OPTIONS -O2 -mavx2 -mfma -Wno-unknown-pragmas)
  target_include_directories(${library} PRIVATE tests/runtime/cuda/emulator)
endforeach()
# The sanitizer cannot follow the fibers' stacks, which hold no arrays anyway.
target_compile_options(checked-cuda PRIVATE -fsanitize=address --param=asan-stack=0)
target_link_options(checked-cuda PRIVATE -fsanitize=address)
target_link_options(emulated-cuda PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)

lutsmith_executable(cuda-tests SOURCES tests/runtime/cuda/*.cpp tests/runtime/program/Builder.cpp
  LINKS lutsmith-hosts GTest::gmock GTest::gtest_main OPTIONS -O0)
lutsmith_executable(cuda-benchmark SOURCES tests/benchmarks/cuda/*.cpp LINKS lutsmith-hosts OPTIONS -O1)

# The tests of `program` that match the filter, with these settings in the environment.
function(lutsmith_check_cuda name library program filter)
  add_custom_target(check-cuda-${name} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E env LUTSMITH_DEVICE=cuda
            LUTSMITH_CUDA_LIBRARY=$<TARGET_FILE:${library}> ${ARGN}
            $<TARGET_FILE:${program}> --gtest_brief=1 --gtest_filter=${filter})
  add_dependencies(check-cuda-${name} ${library} ${program})
endfunction()

lutsmith_check_cuda(up emulated-cuda cuda-tests -*Noise* EMULATED_PROCESSORS=132)
lutsmith_check_cuda(down emulated-cuda cuda-tests -*Noise* EMULATED_ORDER=down
  EMULATED_SHARED=14000 EMULATED_NO_TEAMS=1)
lutsmith_check_cuda(shuffled checked-cuda cuda-tests -*Noise* EMULATED_ORDER=shuffled
  EMULATED_THREADS=96 EMULATED_PROCESSORS=8
  LD_PRELOAD=${LUTSMITH_TOOLCHAIN}/lib/libasan.so ASAN_OPTIONS=detect_leaks=0)
lutsmith_check_cuda(noise emulated-cuda cuda-tests *Noise*-Large* EMULATED_THREADS=32)
# Less the tests of the host's own memory, and those of hundreds of bootstraps.
string(JOIN : operations -Memory.* Wiping.* Tiles.GiveTheSame* Loop.CanBeCancelled*)
lutsmith_check_cuda(operations emulated-cuda program-tests ${operations} EMULATED_THREADS=32)
add_dependencies(check check-cuda-up check-cuda-down check-cuda-shuffled check-cuda-noise
                 check-cuda-operations)
