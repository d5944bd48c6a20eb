// A fiber runs until it must wait, so a thread that lacks a barrier runs far
// ahead of the others. So does a block in its team. Memory starts as garbage.
// Together they make a race give a wrong result in at least one order.
#include "runtime/backends/cuda/kernels/Block.h"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <random>
#include <span>
#include <string>
#include <vector>

__thread dim3 threadIdx, blockIdx, blockDim;

namespace {
constexpr size_t maxSharedBytes = 227 << 10, warpThreads = 32, maxTeamSize = 8;
/// As doubles these bytes are huge, and as words they are no small noise.
constexpr int garbage = 0x7b;
} // namespace

namespace lutsmith::cuda {
__thread Complex (*spectraOfBlock)[];
}

// Saves the registers that a call preserves, and goes on from another stack.
// swapcontext would make a system call each time.
extern "C" void switchStacks(void **saved, void *next);
asm(R"(.pushsection .text
.hidden switchStacks
switchStacks:
  push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi); mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx
  pop %rax; jmp *%rax
.popsection)");

namespace {

size_t setting(const char *name, size_t usual) {
  const char *text = std::getenv(name);
  return text ? std::stoull(text) : usual;
}

struct Barrier {
  size_t arrived = 0, generation = 0;
};

struct Fiber {
  static constexpr size_t stackWords = 8192, savedRegisters = 6;

  std::unique_ptr<void *[]> stack{new void *[stackWords]};
  void *top;
  bool hasEnded;
  const Barrier *awaited;
  size_t generation;
  long long offered;
};

/// The threads of one block.
struct Threads {
  std::vector<Fiber> fibers;
  Barrier ofBlock;
  std::vector<Barrier> ofWarps;
  std::vector<lutsmith::cuda::Complex> shared;

  void reset(size_t sharedBytes, void (*enter)()) {
    fibers.resize(blockDim.x);
    ofBlock = {};
    ofWarps.assign(blockDim.x / warpThreads, {});
    // Of the exact size, so that the sanitizer sees its end.
    shared = decltype(shared)(sharedBytes / sizeof shared[0]);
    std::ranges::fill(std::as_writable_bytes(std::span(shared)),
                      std::byte{garbage});
    for (Fiber &fiber : fibers) {
      void **end = &fiber.stack[Fiber::stackWords];
      ASAN_UNPOISON_MEMORY_REGION(fiber.stack.get(),
                                  Fiber::stackWords * sizeof(void *));
      end[-2] = reinterpret_cast<void *>(enter);
      fiber.top = end - 2 - Fiber::savedRegisters;
      fiber.hasEnded = false;
      fiber.awaited = nullptr;
    }
  }
  bool haveEnded() const {
    return std::ranges::all_of(fibers, &Fiber::hasEnded);
  }
};

class EmulatedTeam {
public:
  /// False if some threads wait for others that have ended.
  bool run(const std::function<void()> &given, unsigned firstBlock,
           size_t sharedBytes) {
    kernel = &given;
    ofTeam = {};
    for (Threads &block : blocks())
      block.reset(sharedBytes, enter);
    for (bool anyRan = true; std::exchange(anyRan, false);)
      for (unsigned rank : inOrder(size)) {
        current = &all[rank];
        blockIdx.x = firstBlock + rank;
        lutsmith::cuda::spectraOfBlock =
            reinterpret_cast<lutsmith::cuda::Complex(*)[]>(
                current->shared.data());
        while (takeTurns())
          anyRan = true;
      }
    return std::ranges::all_of(blocks(), &Threads::haveEnded);
  }

  std::vector<unsigned> inOrder(unsigned count) {
    std::vector<unsigned> order(count);
    std::iota(order.begin(), order.end(), 0);
    if (orderName == "shuffled")
      std::ranges::shuffle(order, random);
    else if (orderName == "down")
      std::ranges::reverse(order);
    return order;
  }

  void waitAt(Barrier &barrier, size_t members) {
    Fiber &fiber = current->fibers[threadIdx.x];
    fiber.awaited = &barrier;
    fiber.generation = barrier.generation;
    if (++barrier.arrived == members)
      barrier = {0, barrier.generation + 1};
    switchStacks(&fiber.top, scheduler);
  }

  std::span<Threads> blocks() { return std::span(all).first(size); }

  unsigned size;
  Threads *current;
  Barrier ofTeam;
  std::string orderName;

private:
  static void enter();

  bool takeTurns() {
    bool anyRan = false;
    for (unsigned index : inOrder(blockDim.x)) {
      Fiber &fiber = current->fibers[index];
      if (fiber.hasEnded ||
          (fiber.awaited && fiber.awaited->generation == fiber.generation))
        continue;
      anyRan = true;
      threadIdx.x = index;
      switchStacks(&scheduler, fiber.top);
    }
    return anyRan;
  }

  std::array<Threads, maxTeamSize> all;
  const std::function<void()> *kernel;
  void *scheduler;
  std::minstd_rand random;
};

thread_local EmulatedTeam emulated;

void EmulatedTeam::enter() {
  (*emulated.kernel)();
  Fiber &fiber = emulated.current->fibers[threadIdx.x];
  fiber.hasEnded = true;
  switchStacks(&fiber.top, emulated.scheduler);
}

} // namespace

void __syncthreads() { emulated.waitAt(emulated.current->ofBlock, blockDim.x); }

void __cluster_barrier_arrive() {
  emulated.waitAt(emulated.ofTeam, emulated.size * blockDim.x);
}

void *__cluster_map_shared_rank(void *own, unsigned rank) {
  auto *start = emulated.current->shared.data();
  return emulated.blocks()[rank].shared.data() +
         (static_cast<decltype(start)>(own) - start);
}

long long __shfl_down_sync(unsigned, long long value, unsigned gap) {
  Threads &block = *emulated.current;
  Barrier &warp = block.ofWarps[threadIdx.x / warpThreads];
  block.fibers[threadIdx.x].offered = value;
  emulated.waitAt(warp, warpThreads);
  if (threadIdx.x % warpThreads + gap < warpThreads)
    value = block.fibers[threadIdx.x + gap].offered;
  emulated.waitAt(warp, warpThreads);
  return value;
}

cudaError_t runOnFibers(const std::function<void()> &kernel,
                        const cudaLaunchConfig_t &config) {
  cudaDeviceProp gpu;
  cudaGetDeviceProperties(&gpu, 0);
  emulated.size = config.numAttrs ? config.attrs->val.clusterDim.x : 1;
  if (config.gridDim.x == 0 ||
      config.dynamicSmemBytes > gpu.sharedMemPerBlockOptin ||
      emulated.size > (gpu.clusterLaunch ? maxTeamSize : 1))
    return cudaErrorInvalidValue;
  const char *order = std::getenv("EMULATED_ORDER");
  emulated.orderName = order ? order : "up";
  blockDim.x = std::min<size_t>(config.blockDim.x,
                                setting("EMULATED_THREADS", config.blockDim.x));
  bool isSound = !std::getenv("EMULATED_FAULT");
  for (unsigned team : emulated.inOrder(config.gridDim.x / emulated.size))
    isSound = isSound && emulated.run(kernel, team * emulated.size,
                                      config.dynamicSmemBytes);
  return isSound ? cudaSuccess : cudaErrorLaunchFailure;
}

const char *cudaGetErrorString(cudaError_t status) {
  return status == cudaErrorMemoryAllocation ? "out of memory"
         : status == cudaErrorInvalidValue   ? "invalid argument"
                                             : "unspecified launch failure";
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int) {
  *properties = {setting("EMULATED_SHARED", maxSharedBytes),
                 int(setting("EMULATED_PROCESSORS", 2)),
                 !std::getenv("EMULATED_NO_TEAMS")};
  return cudaSuccess;
}

cudaError_t cudaMallocFromPoolAsync(void **memory, size_t bytes, cudaMemPool_t,
                                    cudaStream_t) {
  if (bytes > setting("EMULATED_MEMORY", SIZE_MAX) ||
      !(*memory = std::malloc(bytes)))
    return cudaErrorMemoryAllocation;
  std::memset(*memory, garbage, bytes);
  return cudaSuccess;
}

cudaError_t cudaFreeAsync(void *memory, cudaStream_t) {
  std::free(memory);
  return cudaSuccess;
}
