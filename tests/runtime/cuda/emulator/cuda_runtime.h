// As much of CUDA as the kernels use, for a CPU. With this folder on the
// include path, the library's own source builds as C++. Each thread of a block
// is a fiber.
//
// EMULATED_ORDER       up, down or shuffled: the order of the fibers' turns
// EMULATED_THREADS     at most so many in a block, since fewer are quicker
// EMULATED_SHARED      bytes of shared memory
// EMULATED_PROCESSORS  how many multiprocessors, which sets the size of teams
// EMULATED_NO_TEAMS    if set, there are no clusters, as on an A100
// EMULATED_MEMORY      the largest allocation, in bytes
// EMULATED_FAULT       if set, every launch fails
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <utility>

#define __device__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(...)
// Teams run one after another on the thread that launches them.
#define __shared__ __thread
// Each block of a team has its own.
#define sharedSpectra (*spectraOfBlock)

struct dim3 {
  explicit constexpr dim3(unsigned x = 1) : x(x) {}
  unsigned x;
};
extern __thread dim3 threadIdx, blockIdx, blockDim;

void __syncthreads();
long long __shfl_down_sync(unsigned mask, long long value, unsigned gap);
void __cluster_barrier_arrive();
inline void __cluster_barrier_wait() {}
void *__cluster_map_shared_rank(void *own, unsigned rank);

using std::max;
using std::min;
struct double2 {
  double x, y;
};
inline double2 __ldcg(const double2 *address) {
  double2 value;
  std::memcpy(&value, address, sizeof value);
  return value;
}
inline unsigned __brev(unsigned word) {
  word = (word & 0x55555555) << 1 | (word >> 1 & 0x55555555);
  word = (word & 0x33333333) << 2 | (word >> 2 & 0x33333333);
  return __builtin_bswap32((word & 0x0f0f0f0f) << 4 | (word >> 4 & 0x0f0f0f0f));
}
inline int __clz(unsigned word) { return std::countl_zero(word); }
inline long long __double2ll_rn(double x) { return std::llrint(x); }
inline uint32_t atomicAdd(uint32_t *sum, uint32_t term) {
  return std::exchange(*sum, *sum + term);
}
inline void __threadfence() {}

enum cudaError_t {
  cudaSuccess,
  cudaErrorInvalidValue,
  cudaErrorMemoryAllocation,
  cudaErrorInsufficientDriver,
  cudaErrorLaunchFailure,
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };
enum {
  cudaLaunchAttributeClusterDimension,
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
inline constexpr cudaStream_t cudaStreamPerThread = nullptr;
struct cudaDeviceProp {
  size_t sharedMemPerBlockOptin;
  int multiProcessorCount, clusterLaunch;
};
struct cudaLaunchAttribute {
  int id;
  struct {
    struct {
      unsigned x, y, z;
    } clusterDim;
  } val;
};
struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  cudaStream_t stream;
  cudaLaunchAttribute *attrs;
  unsigned numAttrs;
};

const char *cudaGetErrorString(cudaError_t status);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device);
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
inline cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes,
                                   cudaMemcpyKind, cudaStream_t) {
  std::memcpy(to, from, bytes);
  return cudaSuccess;
}
template <class Kernel> cudaError_t cudaFuncSetAttribute(Kernel *, int, int) {
  return cudaSuccess;
}

cudaError_t runOnFibers(const std::function<void()> &kernel,
                        const cudaLaunchConfig_t &config);

template <class... Parameters>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config,
                               void (*kernel)(Parameters...),
                               Parameters... arguments) {
  return runOnFibers([&] { kernel(arguments...); }, *config);
}
