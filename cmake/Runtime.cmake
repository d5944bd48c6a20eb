# The runtime, which never includes MLIR.

if(EMSCRIPTEN)
  lutsmith_library(lutsmith-platform STATIC OPTIONS -O3
    SOURCES runtime/platform/Entropy.cpp runtime/platform/M*.cpp runtime/platform/serial/*.cpp)
else()
  lutsmith_library(lutsmith-platform STATIC SOURCES runtime/platform/*.cpp
    LINKS Taskflow::Taskflow Threads::Threads ${CMAKE_DL_LIBS} OPTIONS -O2)
endif()
if(LUTSMITH_TARGET)
  lutsmith_configure(lutsmith-platform SOURCES runtime/platform/portable/*.cpp OPTIONS -O3)
else()
  lutsmith_configure(lutsmith-platform SOURCES runtime/platform/openssl/*.cpp LINKS OpenSSL::Crypto)
endif()

lutsmith_library(lutsmith-model STATIC UNITY SOURCES runtime/model/*.cpp OPTIONS -O2)

lutsmith_library(lutsmith-simd STATIC SOURCES runtime/simd/*.cpp OPTIONS -O3)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(avx2 -mavx2 -mfma)
  set(avx512 ${avx2} -mavx512f -mavx512dq -mavx512bw -mavx512vl)
  set_property(SOURCE runtime/simd/Avx2.cpp PROPERTY COMPILE_OPTIONS ${avx2})
  set_property(SOURCE runtime/simd/Avx512.cpp PROPERTY COMPILE_OPTIONS ${avx512})
endif()

lutsmith_library(lutsmith-crypto STATIC SOURCES runtime/core/*/*.cpp
  LINKS lutsmith-model lutsmith-platform lutsmith-simd OPTIONS -O3)

lutsmith_schemas(lutsmith-schemas schema/*.fbs schema/v1/*.fbs)
lutsmith_list_operations(schema/program.fbs)
lutsmith_library(lutsmith-format STATIC UNITY
  SOURCES runtime/format/*.cpp runtime/ops/*.cpp runtime/loader/*.cpp
  LINKS lutsmith-model lutsmith-platform flatbuffers::flatbuffers OPTIONS -O2)
target_link_libraries(lutsmith-format PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(lutsmith-format lutsmith-schemas)
# Alone, so that only the compiler links the parser.
set_property(SOURCE runtime/format/Json.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

lutsmith_library(lutsmith-hosts STATIC UNITY SOURCES runtime/hosts/common/*.cpp
  LINKS lutsmith-format OPTIONS -O1)
target_link_libraries(lutsmith-hosts PRIVATE FastFloat::fast_float nlohmann_json::nlohmann_json)

if(EMSCRIPTEN)
  include(cmake/Web.cmake)
  return()
endif()

lutsmith_library(lutsmith-runtime STATIC UNITY
  SOURCES runtime/client/*.cpp runtime/executor/*.cpp runtime/backends/*.cpp
          runtime/backends/*/*.cpp runtime/backends/*/ops/*.cpp
  LINKS lutsmith-crypto lutsmith-format OPTIONS -O2)

target_link_libraries(lutsmith-hosts PUBLIC lutsmith-runtime)

lutsmith_executable(lutsmith-run UNITY SOURCES runtime/hosts/cli/*.cpp
  LINKS lutsmith-hosts CLI11::CLI11 OPTIONS -O0)
# Every executable that a user builds is a copy of this one.
target_link_options(lutsmith-run PRIVATE -s)
if(LUTSMITH_TARGET)
  lutsmith_ship(lutsmith-run lutsmith/targets/${LUTSMITH_TARGET})
  include(cmake/ArmTests.cmake)
else()
  lutsmith_ship(lutsmith-run lutsmith/bin)
endif()
