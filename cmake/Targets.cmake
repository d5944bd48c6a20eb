# The files that match the patterns, relative to the repository.
function(lutsmith_glob variable)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
  set(${variable} ${files} PARENT_SCOPE)
endfunction()

# For targets that CMake will not create without a source.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")

# Gives a target its SOURCES (patterns), what it LINKS, and either its OPTIONS
# or the precompiled HEADER whose options it must share. With UNITY, the
# files of each folder are compiled as one, which reads their headers only once.
function(lutsmith_configure target)
  cmake_parse_arguments(arg "UNITY" "HEADER" "SOURCES;LINKS;OPTIONS" ${ARGN})
  lutsmith_glob(sources ${arg_SOURCES})
  target_sources(${target} PRIVATE ${sources})
  target_link_libraries(${target} PUBLIC ${arg_LINKS})
  target_compile_options(${target} PRIVATE ${LUTSMITH_WARNINGS} ${arg_OPTIONS})
  if(arg_UNITY)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    foreach(source ${sources})
      cmake_path(GET source PARENT_PATH folder)
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${group})
    endforeach()
  endif()
  if(arg_HEADER)
    target_link_libraries(${target} PRIVATE ${arg_HEADER}-options)
    target_precompile_headers(${target} REUSE_FROM ${arg_HEADER})
  endif()
endfunction()

function(lutsmith_library target type)
  add_library(${target} ${type})
  lutsmith_configure(${target} ${ARGN})
endfunction()

function(lutsmith_executable target)
  add_executable(${target})
  lutsmith_configure(${target} ${ARGN})
endfunction()

# A precompiled header that several targets share.
function(lutsmith_header target header optimisation)
  add_library(${target}-options INTERFACE)
  target_compile_options(${target}-options INTERFACE ${optimisation})
  target_include_directories(${target}-options SYSTEM INTERFACE
                             ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
  add_library(${target} OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(${target} PRIVATE ${target}-options)
  target_precompile_headers(${target} PRIVATE ${header})
endfunction()

# Adds to `target` the file that mlir-tblgen makes from `source` with the
# remaining arguments. It is included as if it lay beside `source`.
function(lutsmith_tablegen target source name)
  cmake_path(GET source PARENT_PATH directory)
  set(output ${LUTSMITH_GENERATED}/${directory}/${name})
  file(MAKE_DIRECTORY ${LUTSMITH_GENERATED}/${directory})
  add_custom_command(
    OUTPUT ${output}
    COMMAND mlir-tblgen ${ARGN} -I ${PROJECT_SOURCE_DIR} -I ${MLIR_INCLUDE_DIRS}
            ${PROJECT_SOURCE_DIR}/${source} --write-if-changed -o ${output} -d ${output}.d
    DEPENDS ${source}
    DEPFILE ${output}.d)
  target_sources(${target} PRIVATE ${output})
endfunction()

# Generates <Name><Part>.h.inc and .cpp.inc from dialects/<name>/<Name>.td.
function(lutsmith_dialect target Name)
  string(TOLOWER ${Name} name)
  set(source dialects/${name}/${Name}.td)
  set(Dialect dialect)
  set(Types typedef)
  set(Attrs attrdef)
  set(Ops op)
  set(Interfaces op-interface)
  set(only -dialect=${name} -typedefs-dialect=${name} -attrdefs-dialect=${name})
  foreach(part ${ARGN})
    lutsmith_tablegen(${target} ${source} ${Name}${part}.h.inc -gen-${${part}}-decls ${only})
    lutsmith_tablegen(${target} ${source} ${Name}${part}.cpp.inc -gen-${${part}}-defs ${only})
  endforeach()
endfunction()

# Generates <name>_generated.h for each FlatBuffers schema, and for the options
# also the schema itself, which reads their JSON.
function(lutsmith_schemas target)
  lutsmith_glob(schemas ${ARGN})
  add_custom_target(${target})
  foreach(schema ${schemas})
    string(REPLACE ".fbs" "_generated.h" header ${LUTSMITH_GENERATED}/${schema})
    cmake_path(GET header PARENT_PATH directory)
    set(flags --cpp --scoped-enums --gen-object-api)
    if(schema MATCHES "parameters")
      list(APPEND flags --reflect-names)
    elseif(schema MATCHES "options")
      list(APPEND flags --bfbs-gen-embed)
    endif()
    add_custom_command(
      OUTPUT ${header}
      COMMAND flatbuffers::flatc ${flags} -o ${directory} ${PROJECT_SOURCE_DIR}/${schema}
      DEPENDS ${schemas})
    target_sources(${target} PRIVATE ${header})
  endforeach()
endfunction()

# The schema's union Action is the only list of the runtime's operations. This
# makes a macro of it, and a header that includes the file of each.
function(lutsmith_list_operations schema)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schema})
  file(READ ${schema} text)
  string(REGEX MATCH "union Action {([^}]*)}" _ "${text}")
  string(REGEX MATCHALL "[A-Za-z]+" names "${CMAKE_MATCH_1}")
  foreach(name ${names})
    string(APPEND uses " X(${name})")
    string(APPEND includes "#include \"runtime/ops/${name}.h\"\n")
  endforeach()
  file(CONFIGURE OUTPUT ${LUTSMITH_GENERATED}/schema/Actions.h
       CONTENT "#define LUTSMITH_ACTIONS(X)${uses}\n")
  file(CONFIGURE OUTPUT ${LUTSMITH_GENERATED}/runtime/ops/AllHeaders.h
       CONTENT "#include \"schema/Actions.h\"\n${includes}")
endfunction()

# Puts a binary in the Python package, needing no library but the system's.
add_custom_target(shipped)
function(lutsmith_ship target directory)
  add_dependencies(shipped ${target})
  if(APPLE)
    target_link_options(${target} PRIVATE LINKER:-dead_strip,-dead_strip_dylibs)
  else()
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc
                        LINKER:--gc-sections,--as-needed,--exclude-libs,ALL)
  endif()
  # On macOS, a change would break the binary's signature.
  if(LUTSMITH_TOOLCHAIN AND NOT APPLE)
    add_custom_command(TARGET ${target} POST_BUILD
      COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/cmake/hide_toolchain.py
              $<TARGET_FILE:${target}> $<IF:$<BOOL:${LUTSMITH_TARGET}>,${LUTSMITH_ARM_TOOLCHAIN},${LUTSMITH_TOOLCHAIN}>)
  endif()
  if(SKBUILD AND NOT LUTSMITH_TARGET)
    install(TARGETS ${target} DESTINATION ${directory})
    # The compiler adds an RPATH into the toolchain, which CMake does not know of.
    install(CODE "file(RPATH_REMOVE FILE
      \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${directory}/$<TARGET_FILE_NAME:${target}>\")")
  else()
    set_target_properties(${target} PROPERTIES
      RUNTIME_OUTPUT_DIRECTORY ${LUTSMITH_PACKAGE}/${directory}
      LIBRARY_OUTPUT_DIRECTORY ${LUTSMITH_PACKAGE}/${directory})
  endif()
endfunction()

function(lutsmith_ship_file file directory)
  if(SKBUILD)
    install(FILES ${file} DESTINATION ${directory})
  else()
    cmake_path(GET file FILENAME name)
    configure_file(${file} ${PROJECT_SOURCE_DIR}/frontend/${directory}/${name} COPYONLY)
  endif()
endfunction()
