include(cmake/RuntimeTests.cmake)
target_include_directories(crypto-test-support SYSTEM PRIVATE ${SIMDE_INCLUDE_DIR})

lutsmith_executable(constant-time-tests SOURCES tests/runtime/constant_time/*.cpp
  LINKS lutsmith-runtime GTest::gtest_main OPTIONS -O1)
target_include_directories(constant-time-tests PRIVATE ${VALGRIND_INCLUDE_DIR})
add_custom_target(check-constant-time
  COMMAND ${VALGRIND} --quiet --log-file=constant-time.log $<TARGET_FILE:constant-time-tests>
          --gtest_brief=1)
if(LUTSMITH_TOOLCHAIN)
  # Valgrind needs the loader's symbols, which most systems strip and the toolchain keeps.
  set(glibc ${LUTSMITH_TOOLCHAIN}/x86_64-conda-linux-gnu/sysroot/lib64)
  target_link_options(constant-time-tests PRIVATE
    LINKER:--dynamic-linker=${glibc}/ld-linux-x86-64.so.2,--disable-new-dtags,-rpath,${glibc})
endif()

lutsmith_executable(fhe-tests HEADER mlir-header UNITY SOURCES tests/fhe/*.cpp
  LINKS lutsmith-backend lutsmith-fhe GTest::gmock GTest::gtest_main)

lutsmith_executable(planner-tests HEADER light-header UNITY SOURCES tests/planner/*.cpp
  LINKS lutsmith-planner GTest::gmock GTest::gtest_main)

lutsmith_check(fhe-tests planner-tests)
add_dependencies(check check-constant-time)

lutsmith_executable(benchmarks SOURCES tests/benchmarks/*.cpp
  LINKS lutsmith-crypto benchmark::benchmark_main OPTIONS -O2)

# Only `make noise` and `make benchmark` need these.
set_target_properties(noise-charges benchmarks PROPERTIES EXCLUDE_FROM_ALL ON)

# lit takes build/lit as its test suite, and this file points it to the sources.
file(GENERATE OUTPUT lit/lit.site.cfg.py CONTENT "\
config.tool_directories = ['$<TARGET_FILE_DIR:lutsmith-opt>',
                           '${LLVM_INSTALL_PREFIX}/libexec/llvm', '${LLVM_TOOLS_BINARY_DIR}']
config.test_exec_root = '${PROJECT_BINARY_DIR}/lit'
lit_config.load_config(config, '${PROJECT_SOURCE_DIR}/tests/lit/lit.cfg.py')
")

if(LUTSMITH_HOST STREQUAL "x86_64-linux")
  include(cmake/CudaTests.cmake)
endif()
