# The client in WebAssembly, and beside it the JavaScript of the npm package and the page.
lutsmith_executable(native
  SOURCES runtime/hosts/web/*.cpp runtime/client/*.cpp
  LINKS lutsmith-hosts lutsmith-crypto OPTIONS -O2)
# Linking at -O2 would need a newer Binaryen than conda-forge's Emscripten has.
# No code is made at run time, which a strict content policy would forbid.
target_link_options(native PRIVATE -O1 -g0 -sASSERTIONS=0 -Wno-version-check
  -lembind --no-entry -sEXPORT_ES6 -sENVIRONMENT=web,worker
  -sDYNAMIC_EXECUTION=0 -sFILESYSTEM=0 -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=1MB
  -sINCOMING_MODULE_JS_API=wasmBinary)
set_target_properties(native PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${LUTSMITH_PACKAGE}/lutsmith/web/src)

lutsmith_glob(files js/page/* js/src/*.js js/src/*/*.js)
foreach(file ${files})
  string(REGEX REPLACE "^js/" "" name ${file})
  configure_file(${file} ${LUTSMITH_PACKAGE}/lutsmith/web/${name} COPYONLY)
endforeach()
