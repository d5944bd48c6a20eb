find_package(Threads REQUIRED)
find_package(flatbuffers CONFIG REQUIRED)
find_package(Taskflow CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_path(BOOST_INCLUDE_DIR boost/tokenizer.hpp REQUIRED)
find_package(FastFloat CONFIG REQUIRED)
set(OPENSSL_USE_STATIC_LIBS ON)
find_package(OpenSSL MODULE REQUIRED COMPONENTS Crypto)

find_package(MLIR 21.1 CONFIG REQUIRED)
# The MLIR archives name the shared LLVM library, which a wheel cannot rely on.
foreach(target ${MLIR_EXPORTED_TARGETS})
  get_target_property(links ${target} INTERFACE_LINK_LIBRARIES)
  if(links)
    list(TRANSFORM links REPLACE "^LLVM$" LLVMSupport)
    set_target_properties(${target} PROPERTIES INTERFACE_LINK_LIBRARIES "${links}")
  endif()
endforeach()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module
             ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

if(NOT SKBUILD)
  find_package(GTest CONFIG REQUIRED)
  find_package(benchmark CONFIG REQUIRED)
  find_program(VALGRIND valgrind REQUIRED)
  find_path(VALGRIND_INCLUDE_DIR memcheck.h PATH_SUFFIXES valgrind REQUIRED)
  find_path(SIMDE_INCLUDE_DIR simde/x86/avx512.h REQUIRED)
endif()
