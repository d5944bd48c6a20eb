// The library that the runtime loads for device "cuda": a kernel for each kind
// of task, and the few calls of CUDA's that the host needs.
#include "runtime/backends/cuda/kernels/BlockRotation.h"
#include "runtime/backends/cuda/kernels/Leveled.h"
#include "runtime/backends/cuda/kernels/Linear.h"
#include "runtime/backends/cuda/kernels/Rotation.h"

namespace lutsmith::cuda {

#ifndef BOUND
#define BOUND Grid::maxThreads
#endif
extern __shared__ Complex sharedSpectra[];

namespace {

/// For sumOverBlock, beside the spectra.
constexpr size_t reservedSharedBytes = 1024;

/// Each place has kernels of its own, since only then does the compiler use the
/// faster instructions of shared memory.
enum class Room { None, Shared, Overflow };

template <class Task, Room Place>
__global__ void __launch_bounds__(BOUND, 1)
    kernel(Ring ring, Grid grid, const Task *tasks, uint32_t count) {
  uint32_t teamLog = Place == Room::Shared ? grid.teamLog : 0;
  Block block{ring, teamLog, blockIdx.x & ((1u << teamLog) - 1), grid.spectra,
              Place == Room::Overflow
                  ? grid.overflow + size_t{blockIdx.x} * grid.roomSize
                  : sharedSpectra};
  if (Place != Room::None)
    loadTwiddles(block);
  for (uint32_t index = blockIdx.x >> teamLog; index < count;
       index += grid.teams) {
    const Task task = tasks[index];
    // Nor may a block use the memory of one that has not started.
    block.syncTeam();
    perform(task, block);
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

cudaError_t readLimits(Limits *limits) {
  cudaDeviceProp gpu{};
  cudaError_t status = cudaGetDeviceProperties(&gpu, 0);
  *limits = {gpu.sharedMemPerBlockOptin - reservedSharedBytes,
             uint32_t(gpu.multiProcessorCount),
             gpu.clusterLaunch ? Grid::maxTeamLog : 0};
  return status;
}

template <class Task, bool Transforms> cudaError_t allowShared(size_t bytes) {
  if constexpr (Transforms)
    return cudaFuncSetAttribute(kernel<Task, Room::Shared>,
                                cudaFuncAttributeMaxDynamicSharedMemorySize,
                                int(bytes));
  else
    return cudaSuccess;
}

cudaError_t open(Limits *limits) {
  cudaError_t status = readLimits(limits);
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
  if (status == cudaSuccess)                                                   \
    status = allowShared<Task, transforms>(limits->sharedBytes);
  LUTSMITH_CUDA_TASKS(ALLOW)
#undef ALLOW
  return status;
}

template <class Task, bool Transforms>
cudaError_t launch(const Ring &ring, const Grid &grid, const void *tasks,
                   uint32_t count) {
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {1u << grid.teamLog, 1, 1};
  cudaLaunchConfig_t config{dim3(grid.teams << grid.teamLog),
                            dim3(grid.threads),
                            grid.overflow ? 0 : sizeof(Complex) * grid.roomSize,
                            nullptr,
                            &cluster,
                            grid.teamLog ? 1u : 0u};
  auto start = [&](auto chosen) {
    return cudaLaunchKernelEx(&config, chosen, ring, grid,
                              static_cast<const Task *>(tasks), count);
  };
  if constexpr (Transforms)
    return start(grid.overflow ? kernel<Task, Room::Overflow>
                               : kernel<Task, Room::Shared>);
  else
    return start(kernel<Task, Room::None>);
}

constexpr decltype(&launch<Sum, false>) launchers[] = {
#define LAUNCHER(Task, transforms) launch<Task, transforms>,
    LUTSMITH_CUDA_TASKS(LAUNCHER)
#undef LAUNCHER
};

} // namespace

extern "C" [[gnu::visibility("default")]] const Driver *lutsmithCudaDriver() {
  static const Driver driver{
      Driver::currentVersion,
      [](Limits *limits) {
        return onFirstDevice([&] { return open(limits); });
      },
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
      [](TaskKind kind, const Ring *ring, const Grid *grid, const void *tasks,
         uint32_t count) {
        return onFirstDevice([&] {
          return launchers[size_t(kind)](*ring, *grid, tasks, count);
        });
      },
      [] {
        return onFirstDevice([] { return cudaStreamSynchronize(nullptr); });
      }};
  return &driver;
}

} // namespace lutsmith::cuda
