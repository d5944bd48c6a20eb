// As much of CUDA as the kernels use, for a CPU. With this folder on the
// include path, the library's own source builds as C++. Each thread of a block
// is a fiber.
//
// EMULATED_ORDER     up, down or shuffled: the order in which fibers take turns
// EMULATED_THREADS   at most so many in a block, since fewer are quicker
// EMULATED_SHARED    bytes of shared memory
// EMULATED_MEMORY    the largest allocation, in bytes
// EMULATED_FAULT     if set, every launch fails
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <utility>

#define __device__
#define __global__
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(...)
// Blocks run one after another on the thread that launches them.
#define __shared__ __thread

struct dim3 {
  explicit constexpr dim3(unsigned x = 1) : x(x) {}
  unsigned x;
};
extern __thread dim3 threadIdx, blockIdx, blockDim, gridDim;

void __syncthreads();
long long __shfl_down_sync(unsigned mask, long long value, unsigned gap);
inline int __ffs(unsigned word) { return __builtin_ffs(word); }
inline long long __double2ll_rn(double x) { return std::llrint(x); }
inline void atomicAdd(uint32_t *sum, uint32_t term) { *sum += term; }

enum cudaError_t {
  cudaSuccess,
  cudaErrorInvalidValue,
  cudaErrorMemoryAllocation,
  cudaErrorInsufficientDriver,
  cudaErrorLaunchFailure,
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };
enum {
  cudaDevAttrMaxSharedMemoryPerBlockOptin,
  cudaMemPoolAttrReleaseThreshold,
  cudaFuncAttributeMaxDynamicSharedMemorySize
};
enum { cudaMemAllocationTypePinned, cudaMemLocationTypeDevice };
struct cudaMemPoolProps {
  int allocType;
  struct {
    int type;
  } location;
};
using cudaMemPool_t = void *;
using cudaStream_t = void *;

const char *cudaGetErrorString(cudaError_t status);
cudaError_t cudaDeviceGetAttribute(int *value, int attribute, int device);
cudaError_t cudaMallocFromPoolAsync(void **memory, size_t bytes, cudaMemPool_t,
                                    cudaStream_t);
cudaError_t cudaFreeAsync(void *memory, cudaStream_t);

inline cudaError_t cudaGetDevice(int *) { return cudaSuccess; }
inline cudaError_t cudaSetDevice(int) { return cudaSuccess; }
inline cudaError_t cudaMemPoolCreate(cudaMemPool_t *,
                                     const cudaMemPoolProps *) {
  return cudaSuccess;
}
inline cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, int, void *) {
  return cudaSuccess;
}
inline cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaSuccess; }
inline cudaError_t cudaMemsetAsync(void *memory, int byte, size_t bytes,
                                   cudaStream_t) {
  std::memset(memory, byte, bytes);
  return cudaSuccess;
}
inline cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes,
                              cudaMemcpyKind) {
  std::memcpy(to, from, bytes);
  return cudaSuccess;
}
template <class Kernel> cudaError_t cudaFuncSetAttribute(Kernel *, int, int) {
  return cudaSuccess;
}

cudaError_t runOnFibers(const std::function<void()> &kernel, dim3 grid,
                        dim3 block, size_t sharedBytes);

template <class... Parameters>
cudaError_t cudaLaunchKernel(void (*kernel)(Parameters...), dim3 grid,
                             dim3 block, void **arguments, size_t sharedBytes,
                             cudaStream_t) {
  return [&]<size_t... I>(std::index_sequence<I...>) {
    return runOnFibers(
        [&] { kernel(*static_cast<Parameters *>(arguments[I])...); }, grid,
        block, sharedBytes);
  }(std::index_sequence_for<Parameters...>());
}
