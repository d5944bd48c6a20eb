#include "runtime/backends/cuda/kernels/Library.cu"
