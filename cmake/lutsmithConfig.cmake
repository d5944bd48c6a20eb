# Defines lutsmith::lutsmith, the C API. `lutsmith cmake-dir` prints this directory.
get_filename_component(_lutsmith_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET lutsmith::lutsmith)
  add_library(lutsmith::lutsmith SHARED IMPORTED)
  set_target_properties(lutsmith::lutsmith PROPERTIES
    IMPORTED_LOCATION "${_lutsmith_prefix}/lib/liblutsmith.so"
    IMPORTED_SONAME liblutsmith.so
    INTERFACE_INCLUDE_DIRECTORIES "${_lutsmith_prefix}/include")
endif()
unset(_lutsmith_prefix)
