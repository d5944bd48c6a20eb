// The kernels on plain words, and the table of all kernels.
#pragma once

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
          arrangeBlock<Isa>,
          multiplyAdd<Isa>,
          subtractRows<Isa>,
          addRingTile<Isa>};
}

} // namespace
} // namespace lutsmith::simd
