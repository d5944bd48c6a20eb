lutsmith_library(crypto-test-support STATIC
  SOURCES tests/runtime/crypto/EmulatedAvx512.cpp tests/runtime/crypto/Measure.cpp
          tests/runtime/crypto/Support.cpp
  LINKS lutsmith-crypto GTest::gmock GTest::gtest_main
  # SIMDe passes 512-bit vectors between functions built without AVX-512.
  OPTIONS -O1 -Wno-psabi)

lutsmith_executable(crypto-tests UNITY SOURCES tests/runtime/crypto/*Test.cpp
  LINKS crypto-test-support OPTIONS -O1)

# It draws keys by the thousand, so only `make noise` runs it.
lutsmith_executable(noise-charges SOURCES tests/runtime/charges/*.cpp
  LINKS crypto-test-support OPTIONS -O1)

lutsmith_executable(program-tests UNITY SOURCES tests/runtime/program/*.cpp
  LINKS lutsmith-hosts GTest::gmock GTest::gtest_main OPTIONS -O0)

# `check` runs these tests side by side, each program in two halves.
add_custom_target(check)
function(lutsmith_check)
  foreach(program ${ARGN})
    foreach(shard 0 1)
      add_custom_target(check-${program}-${shard}
        COMMAND ${CMAKE_COMMAND} -E env GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=${shard}
                ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:${program}> --gtest_brief=1
                ${${program}-filter}
        VERBATIM
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
      add_dependencies(check-${program}-${shard} ${program})
      add_dependencies(check check-${program}-${shard})
    endforeach()
  endforeach()
endfunction()
lutsmith_check(crypto-tests program-tests)
