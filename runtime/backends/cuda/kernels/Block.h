// How the threads of a block, and the blocks of a team, share their work. The
// kernels suit any multiple of 32 threads.
#pragma once

#define LUTSMITH_KERNELS
#include "runtime/backends/cuda/kernels/Tasks.h"

#include <cuda_runtime.h>

#include <type_traits>

#define LUTSMITH_DEVICE __device__ __forceinline__

namespace lutsmith::cuda {

inline constexpr uint32_t warpThreads = 32;

/// Of a power of two.
LUTSMITH_DEVICE uint32_t log2Of(uint32_t power) { return 31 - __clz(power); }

/// Each i below the count goes to one thread of the block.
template <class Use> LUTSMITH_DEVICE void forEach(uint32_t count, Use use) {
  for (uint32_t i = threadIdx.x; i < count; i += blockDim.x)
    use(i);
}

/// Calls use(first, end) with this thread's run of consecutive items.
template <class Use> LUTSMITH_DEVICE void forOwnRun(uint32_t count, Use use) {
  uint32_t length = (count + blockDim.x - 1) / blockDim.x;
  if (uint32_t first = threadIdx.x * length; first < count)
    use(first, first + length < count ? first + length : count);
}

/// Every thread must call it, and gets the sum.
LUTSMITH_DEVICE long long sumOverBlock(long long own) {
  static __shared__ long long ofWarps[warpThreads];
  for (uint32_t gap = warpThreads / 2; gap; gap /= 2)
    own += __shfl_down_sync(~0u, own, gap);
  if (threadIdx.x % warpThreads == 0)
    ofWarps[threadIdx.x / warpThreads] = own;
  __syncthreads();
  long long sum = 0;
  for (uint32_t warp = 0; warp < blockDim.x / warpThreads; ++warp)
    sum += ofWarps[warp];
  __syncthreads();
  return sum;
}

/// Teams are CUDA's clusters, which came with the H100.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
LUTSMITH_DEVICE void syncCluster() {
  __cluster_barrier_arrive();
  __cluster_barrier_wait();
}
LUTSMITH_DEVICE Complex *inBlock(uint32_t rank, Complex *own) {
  return static_cast<Complex *>(__cluster_map_shared_rank(own, rank));
}
#else
LUTSMITH_DEVICE void syncCluster() { __trap(); }
LUTSMITH_DEVICE Complex *inBlock(uint32_t, Complex *own) { return own; }
#endif

/// The ring, this block's place in its team, and its room for spectra.
struct Block : Ring {
  uint32_t teamLog, rank, spectra;
  Complex *room;

  /// Each i below the count goes to one thread of the team.
  template <class Use>
  LUTSMITH_DEVICE void forEachInTeam(uint32_t count, Use use) const {
    uint32_t first = count * rank >> teamLog,
             end = count * (rank + 1) >> teamLog;
    forEach(end - first, [&](uint32_t i) { use(first + i); });
  }
  LUTSMITH_DEVICE void syncTeam() const {
    teamLog ? syncCluster() : __syncthreads();
  }

  /// How many points of each spectrum this block holds, and the first of them.
  LUTSMITH_DEVICE uint32_t slice() const { return points() >> teamLog; }
  LUTSMITH_DEVICE uint32_t firstPoint() const { return rank * slice(); }

  LUTSMITH_DEVICE uint32_t points() const { return size / 2; }
  LUTSMITH_DEVICE uint32_t columns() const { return masks + 1; }
  LUTSMITH_DEVICE uint32_t maskWords() const { return masks * size; }
  LUTSMITH_DEVICE uint32_t glweWords() const { return columns() * size; }
  /// Complex numbers in the matrix for so many polynomials.
  LUTSMITH_DEVICE size_t matrixSize(uint32_t inputs, Gadget gadget) const {
    return size_t{inputs} * gadget.levels * columns() * points();
  }

  /// The coefficient of any power, with X^N = -1, in the polynomial that word
  /// `i` belongs to. `wordAt` gives the words.
  template <class WordAt>
  LUTSMITH_DEVICE uint64_t coefficient(WordAt wordAt, uint32_t i,
                                       uint32_t power) const {
    uint64_t word = wordAt((i & -size) | (power & (size - 1)));
    return power & size ? -word : word;
  }
  LUTSMITH_DEVICE uint64_t coefficient(ConstWords words, uint32_t i,
                                       uint32_t power) const {
    return coefficient([=](uint32_t j) { return words[j]; }, i, power);
  }

  LUTSMITH_DEVICE uint64_t wordOf(const Operand &operand, uint32_t i) const {
    auto wordAt = [&](uint32_t j) -> uint64_t {
      if (!operand.isLwe || j == maskWords())
        return operand.words[j];
      return j > maskWords() ? 0
                             : coefficient(operand.words, j, -(j & (size - 1)));
    };
    return operand.words
               ? coefficient(wordAt, i, (i & (size - 1)) - operand.shift)
               : 0;
  }
};

/// A balanced digit, by the recoding of runtime/simd/Decomposition.h.
LUTSMITH_DEVICE int32_t digitOf(uint64_t word, uint32_t baseLog,
                                uint32_t level) {
  return int32_t(((int64_t(word << baseLog * level) >> (63 - baseLog)) + 1) >>
                 1);
}

/// word · 2^exponent, rounded, for a signed word.
LUTSMITH_DEVICE uint64_t scaled(uint64_t word, int exponent) {
  return exponent >= 0 ? word << exponent
                       : ((int64_t(word) >> (-exponent - 1)) + 1) >> 1;
}

} // namespace lutsmith::cuda
