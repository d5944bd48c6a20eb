# A build for another machine takes only headers from the host's packages, and
# so does without OpenSSL.
find_package(Threads)
add_compile_options(-idirafter${LUTSMITH_TOOLCHAIN}/include)
set(BOOST_INCLUDE_DIR ${headers}/include)
foreach(library flatbuffers::flatbuffers Taskflow::Taskflow CLI11::CLI11
                FastFloat::fast_float nlohmann_json::nlohmann_json)
  add_library(${library} INTERFACE IMPORTED)
endforeach()
add_executable(flatbuffers::flatc IMPORTED)
set_property(TARGET flatbuffers::flatc PROPERTY IMPORTED_LOCATION ${LUTSMITH_TOOLCHAIN}/bin/flatc)
