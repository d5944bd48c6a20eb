// A fiber runs until it must wait, so a thread that lacks a barrier runs far
// ahead of the others. Memory starts as garbage. Together they make a race give
// a wrong result in at least one order.
#include "runtime/backends/cuda/kernels/Block.h"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <random>
#include <string>
#include <vector>

__thread dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace {
constexpr size_t maxSharedBytes = 227 << 10, warpThreads = 32;
/// As doubles these bytes are huge, and as words they are no small noise.
constexpr int garbage = 0x7b;
} // namespace

namespace lutsmith::cuda {
__thread Complex sharedSpectra[maxSharedBytes / sizeof(Complex)];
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

class EmulatedBlock {
public:
  /// False if some threads wait for others that have ended.
  bool run(const std::function<void()> &given) {
    kernel = &given;
    fibers.resize(blockDim.x);
    ofBlock = {};
    ofWarps.assign(blockDim.x / warpThreads, {});
    for (Fiber &fiber : fibers) {
      void **end = &fiber.stack[Fiber::stackWords];
      ASAN_UNPOISON_MEMORY_REGION(fiber.stack.get(),
                                  Fiber::stackWords * sizeof(void *));
      end[-2] = reinterpret_cast<void *>(&enter);
      fiber.top = end - 2 - Fiber::savedRegisters;
      fiber.hasEnded = false;
      fiber.awaited = nullptr;
    }
    for (std::vector<unsigned> order = inOrder(blockDim.x); takeTurns(order);)
      if (isShuffled())
        std::ranges::shuffle(order, random);
    return std::ranges::all_of(fibers, &Fiber::hasEnded);
  }

  std::vector<unsigned> inOrder(unsigned count) {
    std::vector<unsigned> order(count);
    std::iota(order.begin(), order.end(), 0);
    if (isShuffled())
      std::ranges::shuffle(order, random);
    else if (orderName == "down")
      std::ranges::reverse(order);
    return order;
  }

  void waitAt(Barrier &barrier, size_t members) {
    Fiber &fiber = fibers[threadIdx.x];
    fiber.awaited = &barrier;
    fiber.generation = barrier.generation;
    if (++barrier.arrived == members)
      barrier = {0, barrier.generation + 1};
    switchStacks(&fiber.top, scheduler);
  }

  std::vector<Fiber> fibers;
  Barrier ofBlock;
  std::vector<Barrier> ofWarps;
  std::string orderName;

private:
  static void enter();
  bool isShuffled() const { return orderName == "shuffled"; }

  bool takeTurns(const std::vector<unsigned> &order) {
    bool anyRan = false;
    for (unsigned index : order) {
      Fiber &fiber = fibers[index];
      if (fiber.hasEnded ||
          (fiber.awaited && fiber.awaited->generation == fiber.generation))
        continue;
      anyRan = true;
      threadIdx.x = index;
      switchStacks(&scheduler, fiber.top);
    }
    return anyRan;
  }

  const std::function<void()> *kernel;
  void *scheduler;
  std::minstd_rand random;
};

thread_local EmulatedBlock emulated;

void EmulatedBlock::enter() {
  (*emulated.kernel)();
  Fiber &fiber = emulated.fibers[threadIdx.x];
  fiber.hasEnded = true;
  switchStacks(&fiber.top, emulated.scheduler);
}

} // namespace

void __syncthreads() { emulated.waitAt(emulated.ofBlock, blockDim.x); }

long long __shfl_down_sync(unsigned, long long value, unsigned gap) {
  Barrier &warp = emulated.ofWarps[threadIdx.x / warpThreads];
  emulated.fibers[threadIdx.x].offered = value;
  emulated.waitAt(warp, warpThreads);
  if (threadIdx.x % warpThreads + gap < warpThreads)
    value = emulated.fibers[threadIdx.x + gap].offered;
  emulated.waitAt(warp, warpThreads);
  return value;
}

cudaError_t runOnFibers(const std::function<void()> &kernel, dim3 grid,
                        dim3 block, size_t sharedBytes) {
  if (grid.x == 0 || sharedBytes > setting("EMULATED_SHARED", maxSharedBytes))
    return cudaErrorInvalidValue;
  const char *order = std::getenv("EMULATED_ORDER");
  emulated.orderName = order ? order : "up";
  gridDim = grid;
  blockDim.x = std::min<size_t>(block.x, setting("EMULATED_THREADS", block.x));
  auto *shared = reinterpret_cast<char *>(lutsmith::cuda::sharedSpectra);
  ASAN_POISON_MEMORY_REGION(shared + sharedBytes, maxSharedBytes - sharedBytes);
  bool isSound = !std::getenv("EMULATED_FAULT");
  for (unsigned index : emulated.inOrder(grid.x)) {
    blockIdx.x = index;
    std::memset(shared, garbage, sharedBytes);
    isSound = isSound && emulated.run(kernel);
  }
  ASAN_UNPOISON_MEMORY_REGION(shared, maxSharedBytes);
  return isSound ? cudaSuccess : cudaErrorLaunchFailure;
}

const char *cudaGetErrorString(cudaError_t status) {
  return status == cudaErrorMemoryAllocation ? "out of memory"
         : status == cudaErrorInvalidValue   ? "invalid argument"
                                             : "unspecified launch failure";
}

cudaError_t cudaDeviceGetAttribute(int *value, int, int) {
  *value = setting("EMULATED_SHARED", maxSharedBytes);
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
