# The library of CUDA kernels, where there is an nvcc. A developer's build installs one.
option(LUTSMITH_CUDA "Build the kernels for NVIDIA's GPUs, if nvcc is on the PATH" ON)
if(LUTSMITH_TOOLCHAIN AND NOT SKBUILD AND LUTSMITH_HOST STREQUAL "x86_64-linux")
  lutsmith_provision(cuda cuda)
  set(NVCC ${cuda}/bin/nvcc)
  set(flags -Werror=all-warnings -Xptxas=--warn-on-spills,--warning-as-error)
elseif(LUTSMITH_CUDA)
  find_program(NVCC nvcc)
  file(CONFIGURE OUTPUT probe.cu CONTENT
       "static_assert(__CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208, \"it is older than CUDA 12.8\");\n")
  execute_process(COMMAND ${NVCC} -std=c++20 -arch=sm_90 -ccbin=${CMAKE_CXX_COMPILER} -c probe.cu
                  WORKING_DIRECTORY ${PROJECT_BINARY_DIR} RESULT_VARIABLE failure ERROR_VARIABLE cause)
  if(NVCC AND failure)
    message(WARNING "There will be no GPU support, since ${NVCC} cannot build it: ${cause}")
    set(NVCC "")
  endif()
endif()
if(NOT NVCC)
  return()
endif()

if(SKBUILD)
  set(library ${PROJECT_BINARY_DIR}/liblutsmith-cuda.so)
  install(PROGRAMS ${library} DESTINATION lutsmith/lib)
else()
  set(library ${LUTSMITH_PACKAGE}/lutsmith/lib/liblutsmith-cuda.so)
endif()
lutsmith_glob(kernels runtime/backends/cuda/kernels/*)
# It holds code for the A100 and the H100, and code that a later GPU's driver can finish.
add_custom_command(OUTPUT ${library} DEPENDS ${kernels}
  COMMAND ${NVCC} -std=c++20 -O3 --shared -ccbin=${CMAKE_CXX_COMPILER} ${flags}
          -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=[sm_90,compute_90]
          -Xcompiler=-fPIC,-fvisibility=hidden,-static-libstdc++,-static-libgcc
          -I${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/backends/cuda/kernels/Library.cu
          -o ${library}
  VERBATIM)
add_custom_target(lutsmith-cuda ALL DEPENDS ${library})
add_dependencies(shipped lutsmith-cuda)
