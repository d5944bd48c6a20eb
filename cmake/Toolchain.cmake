# Runs before project(). Whoever passes MLIR_DIR brings their own compiler and
# libraries; everyone else gets the pinned ones.
find_program(Python_EXECUTABLE python3 REQUIRED)
function(lutsmith_provision group variable)
  execute_process(
    COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/provision.py ${group}
    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} ${path} PARENT_SCOPE)
endfunction()

cmake_host_system_information(RESULT processor QUERY OS_PLATFORM)
string(TOLOWER ${processor}-${CMAKE_HOST_SYSTEM_NAME} LUTSMITH_HOST)
if(MLIR_DIR AND NOT LUTSMITH_TOOLCHAIN)
  return()
elseif(NOT LUTSMITH_HOST MATCHES "^(x86_64-linux|aarch64-linux|arm64-darwin)$")
  message(FATAL_ERROR "Lutsmith needs Linux on x86-64 or ARM, or macOS on ARM, not "
                      "${CMAKE_HOST_SYSTEM_NAME} on ${processor}.")
endif()

lutsmith_provision(toolchain prefix)
lutsmith_provision(headers headers)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             ${CMAKE_CURRENT_LIST_DIR}/provision.py)
set(LUTSMITH_TOOLCHAIN ${prefix} CACHE INTERNAL "The provisioned toolchain")
list(PREPEND CMAKE_PREFIX_PATH ${prefix} ${headers})
# These are found again each time, since their folder changes with their pinned versions.
foreach(found BOOST_INCLUDE_DIR CLI11_DIR FastFloat_DIR nlohmann_json_DIR)
  unset(${found} CACHE)
endforeach()

# A new compiler path makes CMake discard its cache, so no stale path survives
# a change of the pinned versions.
macro(lutsmith_use_gcc start)
  set(CMAKE_C_COMPILER ${start}-conda-linux-gnu-gcc CACHE FILEPATH "" FORCE)
  set(CMAKE_CXX_COMPILER ${start}-conda-linux-gnu-g++ CACHE FILEPATH "" FORCE)
endmacro()

if(LUTSMITH_TARGET STREQUAL "web")
  lutsmith_provision(webassembly emscripten)
  file(GLOB CMAKE_TOOLCHAIN_FILE
       ${emscripten}/lib/emscripten-*/cmake/Modules/Platform/Emscripten.cmake)
elseif(LUTSMITH_TARGET STREQUAL "aarch64-linux")
  lutsmith_provision(arm LUTSMITH_ARM_TOOLCHAIN)
  set(CMAKE_SYSTEM_NAME Linux)
  set(CMAKE_SYSTEM_PROCESSOR aarch64)
  lutsmith_use_gcc(${LUTSMITH_ARM_TOOLCHAIN}/bin/aarch64)
elseif(NOT CMAKE_HOST_APPLE)
  lutsmith_use_gcc(${prefix}/bin/${processor})
  add_link_options(-B${prefix}/bin -fuse-ld=lld)
endif()

if(NOT SKBUILD)
  set(CMAKE_CXX_COMPILER_LAUNCHER
      ${prefix}/bin/ccache sloppiness=pch_defines,time_macros)
  if(NOT LUTSMITH_TARGET)
    lutsmith_provision(valgrind valgrind)
    list(APPEND CMAKE_PREFIX_PATH ${valgrind})
    add_compile_options(-fpch-preprocess)
  endif()
endif()
