// How the threads of a block, and the blocks of a team, share their work. The
// kernels suit any multiple of 32 threads.
#pragma once

#include "runtime/backends/cuda/kernels/Cluster.h"

namespace lutsmith::cuda {

inline constexpr uint32_t warpThreads = 32;

/// Rounded down.
LUTSMITH_DEVICE uint32_t log2Of(uint32_t number) { return 31 - __clz(number); }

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

/// The ring, this block's place in its team, and its room for spectra.
struct Block : Ring {
  uint32_t teamLog, rank, spectra;
  Complex *room;
  mutable cluster::Inbox inbox = {};

  /// Each i below the count goes to one thread of the team.
  template <class Use>
  LUTSMITH_DEVICE void forEachInTeam(uint32_t count, Use use) const {
    uint32_t first = count * rank >> teamLog,
             end = count * (rank + 1) >> teamLog;
    forEach(end - first, [&](uint32_t i) { use(first + i); });
  }
  LUTSMITH_DEVICE void syncTeam() const {
    teamLog ? cluster::sync() : __syncthreads();
  }

  /// How many points of each spectrum this block holds, and the first of them.
  LUTSMITH_DEVICE uint32_t slice() const { return points() >> teamLog; }
  LUTSMITH_DEVICE uint32_t firstPoint() const { return rank * slice(); }

  LUTSMITH_DEVICE uint32_t points() const { return size / 2; }
  LUTSMITH_DEVICE uint32_t columns() const { return masks + 1; }
  LUTSMITH_DEVICE uint32_t maskWords() const { return masks * size; }
  LUTSMITH_DEVICE uint32_t glweWords() const { return columns() * size; }
  /// Complex numbers in the matrix for so many polynomials.
  LUTSMITH_DEVICE uint32_t matrixSize(uint32_t inputs, Gadget gadget) const {
    return inputs * gadget.levels * columns() * points();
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

  /// It has no branch, so that a thread's loads of many words start together.
  LUTSMITH_DEVICE uint64_t wordOf(const Operand &operand, uint32_t i) const {
    uint32_t power = (i & (size - 1)) - operand.shift;
    // An Lwe's mask is reversed, and its body is only the constant.
    bool isZero = (!operand.words) | (operand.isLwe & (i >= maskWords()) &
                                      ((power & (size - 1)) != 0));
    return coefficient(
        [&](uint32_t j) { return isZero ? 0 : operand.words[j]; }, i,
        operand.isLwe ? -power : power);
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
