// The library that the runtime loads for device "cuda": a kernel for each kind
// of task, and the few calls of CUDA's that the host needs.
#include "runtime/backends/cuda/kernels/Leveled.h"
#include "runtime/backends/cuda/kernels/Linear.h"
#include "runtime/backends/cuda/kernels/Rotation.h"

namespace lutsmith::cuda {

extern __shared__ Complex sharedSpectra[];

namespace {

constexpr uint32_t blockThreads = 256;
/// For sumOverBlock, beside the spectra.
constexpr size_t reservedSharedBytes = 1024;

template <class Task>
__global__ void __launch_bounds__(blockThreads, 1)
    kernel(Ring ring, const Task *tasks, uint32_t count) {
  size_t own = size_t{blockIdx.x} * ring.spectra * (ring.size / 2);
  Block block{ring, ring.overflow ? ring.overflow + own : sharedSpectra};
  for (uint32_t index = blockIdx.x; index < count; index += gridDim.x) {
    const Task task = tasks[index];
    perform(task, block);
    __syncthreads();
  }
}

const char *causeOf(cudaError_t status) {
  if (status == cudaErrorInsufficientDriver)
    return "there is no NVIDIA driver, or it is too old for CUDA 12";
  return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}

const char *open(size_t *sharedBytes) {
  int most = 0;
  cudaMemPool_t pool;
  cudaError_t status =
      cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
  *sharedBytes = most - reservedSharedBytes;
  if (status == cudaSuccess)
    status = cudaDeviceGetDefaultMemPool(&pool, 0);
  // Otherwise every wait would give the pool's memory back to the system.
  uint64_t kept = UINT64_MAX;
  if (status == cudaSuccess)
    status =
        cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept);
#define ALLOW(Task, transforms)                                                \
  if (status == cudaSuccess && transforms)                                     \
    status = cudaFuncSetAttribute(kernel<Task>,                                \
                                  cudaFuncAttributeMaxDynamicSharedMemorySize, \
                                  int(*sharedBytes));
  LUTSMITH_CUDA_TASKS(ALLOW)
#undef ALLOW
  return causeOf(status);
}

const char *launch(TaskKind kind, const Ring *ring, const void *tasks,
                   uint32_t count, uint32_t blocks) {
  void *arguments[] = {const_cast<Ring *>(ring), &tasks, &count};
  size_t bytes =
      ring->overflow ? 0 : sizeof(Complex) * ring->spectra * (ring->size / 2);
  switch (kind) {
#define LAUNCH(Task, transforms)                                               \
  case TaskKind::Task:                                                         \
    return causeOf(cudaLaunchKernel(kernel<Task>, dim3(blocks),                \
                                    dim3(blockThreads), arguments,             \
                                    transforms ? bytes : 0, nullptr));
    LUTSMITH_CUDA_TASKS(LAUNCH)
#undef LAUNCH
  }
  return "there is no such kernel";
}

} // namespace

extern "C" [[gnu::visibility("default")]] const Driver *lutsmithCudaDriver() {
  static const Driver driver{
      Driver::currentVersion,
      open,
      [](void **memory, size_t bytes) {
        return causeOf(cudaMallocAsync(memory, bytes, nullptr));
      },
      [](void *memory) { cudaFreeAsync(memory, nullptr); },
      [](void *memory, size_t bytes) {
        return causeOf(cudaMemsetAsync(memory, 0, bytes, nullptr));
      },
      [](void *to, const void *from, size_t bytes, bool toDevice) {
        return causeOf(cudaMemcpy(to, from, bytes,
                                  toDevice ? cudaMemcpyHostToDevice
                                           : cudaMemcpyDeviceToHost));
      },
      launch,
      [] { return causeOf(cudaStreamSynchronize(nullptr)); }};
  return &driver;
}

} // namespace lutsmith::cuda
