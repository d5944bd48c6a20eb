// The library that the runtime loads for device "cuda": a kernel for each kind
// of task, and the few calls of CUDA's that the host needs.
#include "runtime/backends/cuda/kernels/AutomorphismRotation.h"
#include "runtime/backends/cuda/kernels/BlockRotation.h"
#include "runtime/backends/cuda/kernels/Leveled.h"
#include "runtime/backends/cuda/kernels/Linear.h"
#include "runtime/backends/cuda/kernels/Masks.h"
#include "runtime/backends/cuda/kernels/Packing.h"
#include "runtime/backends/cuda/kernels/Rotation.h"

namespace lutsmith::cuda {

extern __shared__ Complex sharedSpectra[];

namespace {

/// For sumOverBlock and the inbox, beside the spectra.
constexpr size_t reservedSharedBytes = 1024;
/// A kernel must ask for more.
constexpr size_t usualSharedBytes = (48 << 10) - reservedSharedBytes;

/// Each place has kernels of its own, since only then does the compiler use the
/// faster instructions of shared memory.
enum class Room { None, Shared, Overflow };

/// A kernel that knows its ring is a tenth faster.
template <class Task, Room Place, uint32_t Masks = 0, uint32_t Size = 0>
__global__ void __launch_bounds__(Place == Room::Overflow ? Grid::usualThreads
                                                          : Grid::maxThreads,
                                  1)
    kernel(Ring ring, Grid grid, const Task *tasks) {
  uint32_t teamLog = Place == Room::Shared ? grid.teamLog : 0;
  Block block{ring, teamLog, blockIdx.x & ((1u << teamLog) - 1), grid.spectra,
              Place == Room::Overflow
                  ? grid.overflow + size_t{blockIdx.x} * grid.roomSize
                  : sharedSpectra};
  if (Size)
    block.masks = Masks, block.size = Size;
  if (teamLog)
    block.inbox.open();
  if (Place != Room::None)
    loadTwiddles(block);
  const Task task = tasks[blockIdx.x >> teamLog];
  // No block may send to one that has not opened its inbox.
  block.syncTeam();
  perform(task, block);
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
Limits limits;

cudaError_t open(Limits *found) {
  cudaDeviceProp gpu{};
  cudaError_t status = cudaGetDeviceProperties(&gpu, 0);
  *found = limits = {gpu.sharedMemPerBlockOptin - reservedSharedBytes,
                     uint32_t(gpu.multiProcessorCount),
                     gpu.clusterLaunch ? Grid::maxTeamLog : 0};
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
  return status;
}

template <class Task, bool Transforms>
auto kernelFor(const Ring &ring, const Grid &grid) {
  auto has = [&](uint32_t masks, uint32_t size) {
    return ring.masks == masks && ring.size == size;
  };
  if constexpr (std::is_same_v<Task, RotateAsSpectra>)
    return has(1, 2048)   ? kernel<Task, Room::Shared, 1, 2048>
           : has(2, 1024) ? kernel<Task, Room::Shared, 2, 1024>
                          : kernel<Task, Room::Shared>;
  else if constexpr (Transforms)
    return grid.overflow ? kernel<Task, Room::Overflow>
                         : kernel<Task, Room::Shared>;
  else
    return kernel<Task, Room::None>;
}

template <class Task, bool Transforms>
cudaError_t launch(const Ring &ring, const Grid &grid, const void *tasks) {
  cudaLaunchAttribute team{};
  team.id = cudaLaunchAttributeClusterDimension;
  team.val.clusterDim = {1u << grid.teamLog, 1, 1};
  cudaLaunchConfig_t config{dim3(grid.teams << grid.teamLog),
                            dim3(grid.threads),
                            grid.overflow ? 0 : sizeof(Complex) * grid.roomSize,
                            cudaStreamPerThread,
                            &team,
                            grid.teamLog ? 1u : 0u};
  auto chosen = kernelFor<Task, Transforms>(ring, grid);
  if (config.dynamicSmemBytes > usualSharedBytes)
    if (cudaError_t status = cudaFuncSetAttribute(
            chosen, cudaFuncAttributeMaxDynamicSharedMemorySize,
            int(limits.sharedBytes)))
      return status;
  return cudaLaunchKernelEx(&config, chosen, ring, grid,
                            static_cast<const Task *>(tasks));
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
      [](Limits *found) { return onFirstDevice([&] { return open(found); }); },
      [](void **memory, size_t bytes) {
        return onFirstDevice([&] {
          return cudaMallocFromPoolAsync(memory, bytes, pool,
                                         cudaStreamPerThread);
        });
      },
      [](void *memory) {
        onFirstDevice(
            [&] { return cudaFreeAsync(memory, cudaStreamPerThread); });
      },
      [](void *memory, size_t bytes) {
        return onFirstDevice([&] {
          return cudaMemsetAsync(memory, 0, bytes, cudaStreamPerThread);
        });
      },
      [](void *to, const void *from, size_t bytes, bool toDevice) {
        cudaMemcpyKind kind =
            toDevice ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
        return onFirstDevice([&] {
          cudaError_t status =
              cudaMemcpyAsync(to, from, bytes, kind, cudaStreamPerThread);
          return status ? status : cudaStreamSynchronize(cudaStreamPerThread);
        });
      },
      [](TaskKind kind, const Ring *ring, const Grid *grid, const void *tasks) {
        return onFirstDevice(
            [&] { return launchers[size_t(kind)](*ring, *grid, tasks); });
      },
      [] {
        return onFirstDevice(
            [] { return cudaStreamSynchronize(cudaStreamPerThread); });
      }};
  return &driver;
}

} // namespace lutsmith::cuda
