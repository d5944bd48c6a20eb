// The kernels on plain words, and the table of all kernels.
#pragma once

#include "runtime/simd/Blocks.h"
#include "runtime/simd/Product.h"
#include "runtime/simd/RingSwitch.h"

namespace lutsmith::simd {
namespace {

template <class Isa>
void multiplyAdd(uint64_t *sum, const uint64_t *term, uint64_t weight,
                 size_t size) {
  using V = Words<Isa, uint64_t>;
  size_t i = 0;
  for (; i + Isa::lanes <= size; i += Isa::lanes)
    store(sum + i, load<V>(sum + i) + load<V>(term + i) * weight);
  for (; i < size; ++i)
    sum[i] += term[i] * weight;
}

/// Modulo 2^32.
inline uint32_t inverseOfOdd(uint32_t odd) {
  // Each of Newton's steps doubles the right bits.
  uint32_t inverse = odd;
  for (int rightBits = 3; rightBits < 32; rightBits *= 2)
    inverse *= 2 - odd * inverse;
  return inverse;
}

template <class Isa>
void substitute(uint64_t *out, const uint64_t *in, size_t exponent,
                size_t size) {
  using V = Words<Isa, uint64_t>;
  // Coefficient j comes from j / exponent. Gathering lets whole vectors be
  // stored.
  size_t inverse = inverseOfOdd(exponent);
  V powers;
  for (int lane = 0; lane < Isa::lanes; ++lane)
    powers[lane] = lane * inverse;
  for (size_t j = 0; j < size; j += Isa::lanes) {
    V words = [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
      return V{in[(j + Lane) * inverse & (size - 1)]...};
    }(std::make_integer_sequence<int, Isa::lanes>());
    V flip = -((powers & size) >> __builtin_ctzll(size));
    store(out + j, (words ^ flip) - flip);
    powers += Isa::lanes * inverse;
  }
}

template <class Isa> void halveAndMix(uint64_t *a, uint64_t *b, size_t size) {
  using V = Words<Isa, uint64_t>;
  auto halved = [](const uint64_t *words) {
    return __builtin_bit_cast(V, load<Words<Isa, int64_t>>(words) >> 1);
  };
  for (size_t i = 0; i < size; i += Isa::lanes) {
    V x = halved(a + i), y = halved(b + i);
    store(a + i, x + y);
    store(b + i, x - y);
  }
}

template <class Isa, size_t Count = maxRows>
void subtractRows(uint32_t *sum, const WeightedRows &rows, size_t size) {
  if constexpr (Count > 0)
    if (rows.count < Count)
      return subtractRows<Isa, Count - 1>(sum, rows, size);
  using V = Words<Isa, uint32_t>;
  WeightedRows local = rows; // Which the stores below cannot alias.
  for (size_t line = 0; line < size; line += 16) {
    __builtin_prefetch(local.upcoming + line, 0, 2);
    LUTSMITH_UNROLL
    for (size_t i = 0; i < 16; i += 2 * Isa::lanes) {
      V words = load<V>(sum + line + i);
      LUTSMITH_UNROLL
      for (size_t r = 0; r != Count; ++r)
        words -= local.weights[r] * load<V>(local.rows[r] + line + i);
      store(sum + line + i, words);
    }
  }
}

template <class Isa> constexpr Kernels makeKernels(const char *name) {
  return {name,
          Isa::lanes,
          setEntry<Isa>,
          multiply<Isa, uint32_t>,
          multiply<Isa, uint64_t>,
          arrangeGroup<Isa>,
          sumGroup<Isa>,
          blockSize<Isa>,
          stepScratchSize<Isa>,
          arrangeBlock<Isa>,
          openPolynomial<Isa>,
          closePolynomial<Isa>,
          stepBlock<Isa>,
          multiplyAdd<Isa>,
          substitute<Isa>,
          halveAndMix<Isa>,
          subtractRows<Isa>,
          addRingTile<Isa>};
}

} // namespace
} // namespace lutsmith::simd
