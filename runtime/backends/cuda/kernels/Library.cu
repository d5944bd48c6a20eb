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
__global__ void __launch_bounds__(blockThreads, 2)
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

/// Every call is for the first GPU, whichever the calling thread has chosen for
/// its own work.
template <class Call> const char *onFirstDevice(Call call) {
  int before = 0;
  cudaError_t status = cudaGetDevice(&before);
  if (status == cudaSuccess)
    status = cudaSetDevice(0);
  if (status == cudaSuccess)
    status = call();
  if (before != 0)
    cudaSetDevice(before);
  return causeOf(status);
}

cudaMemPool_t pool;

cudaError_t open(size_t *sharedBytes) {
  int most = 0;
  cudaError_t status =
      cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
  *sharedBytes = most - reservedSharedBytes;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  if (status == cudaSuccess)
    status = cudaMemPoolCreate(&pool, &properties);
  // Otherwise every wait would give all unused memory back to the system.
  uint64_t kept = uint64_t{4} << 30;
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
  return status;
}

cudaError_t launch(TaskKind kind, const Ring *ring, const void *tasks,
                   uint32_t count, uint32_t blocks) {
  void *arguments[] = {const_cast<Ring *>(ring), &tasks, &count};
  size_t bytes =
      ring->overflow ? 0 : sizeof(Complex) * ring->spectra * (ring->size / 2);
  switch (kind) {
#define LAUNCH(Task, transforms)                                               \
  case TaskKind::Task:                                                         \
    return cudaLaunchKernel(kernel<Task>, dim3(blocks), dim3(blockThreads),    \
                            arguments, transforms ? bytes : 0, nullptr);
    LUTSMITH_CUDA_TASKS(LAUNCH)
#undef LAUNCH
  }
  return cudaErrorInvalidValue;
}

} // namespace

extern "C" [[gnu::visibility("default")]] const Driver *lutsmithCudaDriver() {
  static const Driver driver{
      Driver::currentVersion,
      [](size_t *bytes) { return onFirstDevice([&] { return open(bytes); }); },
      [](void **memory, size_t bytes) {
        return onFirstDevice([&] {
          return cudaMallocFromPoolAsync(memory, bytes, pool, nullptr);
        });
      },
      [](void *memory) {
        onFirstDevice([&] { return cudaFreeAsync(memory, nullptr); });
      },
      [](void *memory, size_t bytes) {
        return onFirstDevice(
            [&] { return cudaMemsetAsync(memory, 0, bytes, nullptr); });
      },
      [](void *to, const void *from, size_t bytes, bool toDevice) {
        cudaMemcpyKind kind =
            toDevice ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
        return onFirstDevice([&] { return cudaMemcpy(to, from, bytes, kind); });
      },
      [](TaskKind kind, const Ring *ring, const void *tasks, uint32_t count,
         uint32_t blocks) {
        return onFirstDevice(
            [&] { return launch(kind, ring, tasks, count, blocks); });
      },
      [] {
        return onFirstDevice([] { return cudaStreamSynchronize(nullptr); });
      }};
  return &driver;
}

} // namespace lutsmith::cuda
