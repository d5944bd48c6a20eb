# pip builds the binaries of the wheel. Any other build is a developer's: it
# adds tests and benchmarks, and puts the binaries in frontend/lutsmith.
# With LUTSMITH_TARGET, it builds only the runtime, for another machine.
cmake_minimum_required(VERSION 3.25)
include(cmake/Toolchain.cmake)
project(lutsmith LANGUAGES C CXX) # LLVM's package needs C.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)
# Each target has its own optimisation level, and assertions stay on.
set(CMAKE_CXX_FLAGS_RELEASE "")
if(EMSCRIPTEN)
  add_compile_options(-msimd128 -fwasm-exceptions)
  add_link_options(-msimd128 -fwasm-exceptions)
else()
  add_compile_options(-fPIC -pthread)
endif()
# Assertions name their files, and the runner is part of every executable that users hand out.
foreach(directory ${CMAKE_PREFIX_PATH} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  add_compile_options(-fmacro-prefix-map=${directory}/=)
endforeach()
set(LUTSMITH_WARNINGS -Wall -Wextra $<$<NOT:$<BOOL:${SKBUILD}>>:-Werror>)

set(LUTSMITH_GENERATED ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${LUTSMITH_GENERATED})
include_directories(${PROJECT_SOURCE_DIR})
include_directories(SYSTEM ${LUTSMITH_GENERATED})

if(LUTSMITH_TARGET)
  include(cmake/CrossDependencies.cmake)
else()
  include(cmake/Dependencies.cmake)
  set(LUTSMITH_PACKAGE ${PROJECT_SOURCE_DIR}/frontend)
endif()
include(cmake/Targets.cmake)
include_directories(SYSTEM ${BOOST_INCLUDE_DIR})

include(cmake/Runtime.cmake)
if(LUTSMITH_TARGET)
  return()
endif()
include(cmake/CrossBuilds.cmake)
include(cmake/Cuda.cmake)

lutsmith_library(lutsmith SHARED UNITY SOURCES runtime/hosts/c/*.cpp
  LINKS lutsmith-hosts OPTIONS -O1)
# Its threads outlive any call, so it must not be unloaded.
if(NOT APPLE)
  target_link_options(lutsmith PRIVATE LINKER:-z,nodelete
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/runtime/hosts/c/Exports.map)
endif()
lutsmith_ship(lutsmith lutsmith/lib)
lutsmith_ship_file(runtime/hosts/c/lutsmith.h lutsmith/include)
lutsmith_ship_file(cmake/lutsmithConfig.cmake lutsmith/lib/cmake/lutsmith)

nanobind_add_module(_runtime STABLE_ABI NB_STATIC NB_SUPPRESS_WARNINGS NOMINSIZE
                    ${PROJECT_BINARY_DIR}/empty.cpp)
lutsmith_configure(_runtime SOURCES runtime/hosts/python/*.cpp
  LINKS lutsmith-hosts OPTIONS -O1)
# Debian's pyconfig.h includes a file from outside the compiler's sysroot.
list(GET Python_INCLUDE_DIRS 0 python_headers)
get_target_property(nanobind _runtime LINK_LIBRARIES)
list(FILTER nanobind INCLUDE REGEX "^nanobind")
target_compile_options(${nanobind} PUBLIC -idirafter${python_headers}/.. PRIVATE -O2)
lutsmith_ship(_runtime lutsmith)

# The compiler. Code that includes MLIR is slow to compile, and so is built at
# -O1. The planner does without it.

add_custom_target(lutsmith-fhe-tablegen)
lutsmith_dialect(lutsmith-fhe-tablegen Fhe Dialect Types Ops Interfaces)
add_custom_target(lutsmith-simplify-tablegen)
lutsmith_tablegen(lutsmith-simplify-tablegen passes/optimise/Passes.td Passes.h.inc
                  -gen-pass-decls -name Simplify)
add_custom_target(lutsmith-backend-tablegen)
lutsmith_dialect(lutsmith-backend-tablegen Tfhe Dialect Types Attrs Ops Interfaces)
lutsmith_tablegen(lutsmith-backend-tablegen passes/Passes.td Passes.h.inc
                  -gen-pass-decls -name Backend)

lutsmith_header(light-header cmake/LightHeader.h -O2)
lutsmith_header(mlir-header cmake/MlirHeader.h -O1)
add_dependencies(mlir-header lutsmith-fhe-tablegen)

lutsmith_library(lutsmith-integers STATIC HEADER light-header UNITY
  SOURCES dialects/fhe/Integer*.cpp dialects/fhe/Operator*.cpp LINKS LLVMSupport)

lutsmith_library(lutsmith-fhe OBJECT HEADER mlir-header UNITY
  SOURCES dialects/fhe/Fhe*.cpp passes/analysis/ranges/*.cpp passes/optimise/*.cpp
          passes/calls/*.cpp
  LINKS lutsmith-integers MLIRFuncDialect MLIRIR MLIRPass MLIRTransforms)
add_dependencies(lutsmith-fhe lutsmith-simplify-tablegen)

lutsmith_library(lutsmith-planner STATIC HEADER light-header UNITY
  SOURCES passes/parameters/*.cpp passes/netlist/*.cpp passes/values/*.cpp passes/graph/*.cpp
          passes/logic/*.cpp passes/strategies/*.cpp passes/strategies/*/*.cpp
          passes/pricing/*.cpp passes/plan/*.cpp passes/Options.cpp
  LINKS lutsmith-integers lutsmith-format)
# GCC sees uninitialised members in every move of a std::variant.
target_compile_options(lutsmith-planner PUBLIC
                       -Wno-maybe-uninitialized -Wno-missing-field-initializers)

lutsmith_library(lutsmith-backend OBJECT HEADER mlir-header UNITY
  SOURCES dialects/tfhe/*.cpp dialects/tfhe/*/*.cpp passes/analysis/noise/*.cpp
          passes/lower/*.cpp passes/emit/*.cpp
  LINKS lutsmith-planner)
add_dependencies(lutsmith-backend lutsmith-backend-tablegen)

lutsmith_executable(lutsmith-opt HEADER mlir-header SOURCES passes/lutsmith-opt.cpp
  LINKS lutsmith-fhe lutsmith-backend MLIROptLib)
lutsmith_ship(lutsmith-opt lutsmith/bin)

# The tracer's ranges follow the compiler's own rules.
nanobind_add_module(_ranges STABLE_ABI NB_STATIC NB_SUPPRESS_WARNINGS NOMINSIZE
                    ${PROJECT_BINARY_DIR}/empty.cpp)
lutsmith_configure(_ranges SOURCES dialects/fhe/python/*.cpp
  LINKS lutsmith-integers light-header-options)
lutsmith_ship(_ranges lutsmith)

if(NOT SKBUILD)
  include(cmake/Tests.cmake)
endif()
