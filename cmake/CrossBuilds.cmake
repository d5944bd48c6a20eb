# What the package carries for other machines. Each is a build of its own.
include(ExternalProject)
if(POLICY CMP0225)
  cmake_policy(SET CMP0225 NEW)
endif()

function(lutsmith_cross_build name target)
  if(SKBUILD)
    set(package ${PROJECT_BINARY_DIR}/${name}-package)
    install(DIRECTORY ${package}/ DESTINATION . USE_SOURCE_PERMISSIONS)
  else()
    set(package ${PROJECT_SOURCE_DIR}/frontend)
  endif()
  ExternalProject_Add(${name}
    SOURCE_DIR ${PROJECT_SOURCE_DIR} BINARY_DIR ${PROJECT_BINARY_DIR}/${name}
    PREFIX ${PROJECT_BINARY_DIR}/${name}-steps
    CMAKE_ARGS -DLUTSMITH_TARGET=${name} -DLUTSMITH_PACKAGE=${package}
               -DPython_EXECUTABLE=${Python_EXECUTABLE} -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}
               -DSKBUILD=${SKBUILD}
               --log-level=WARNING --no-warn-unused-cli
    BUILD_COMMAND ${CMAKE_COMMAND} --build . --target ${target}
    BUILD_ALWAYS ON INSTALL_COMMAND "")
  add_dependencies(shipped ${name})
endfunction()

option(LUTSMITH_WEB "Build the JavaScript client, which the page of a server needs" ON)
if(LUTSMITH_WEB)
  lutsmith_cross_build(web native)
endif()

option(LUTSMITH_ARM "Build the runner for executables that run on Linux on ARM" ON)
if(LUTSMITH_ARM AND LUTSMITH_HOST STREQUAL "x86_64-linux")
  lutsmith_cross_build(aarch64-linux lutsmith-run)
endif()
