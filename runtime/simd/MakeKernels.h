// The kernels on plain words, and the table of all kernels.
#pragma once

#include "runtime/simd/Product.h"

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

template <class Isa, int Count>
LUTSMITH_INLINE void subtractGroup(uint32_t *sum, const uint32_t *const *rows,
                                   const int32_t *weights, size_t size) {
  using V = Words<Isa, uint32_t>;
  const uint32_t *row[Count];
  V weight[Count];
  LUTSMITH_UNROLL
  for (int r = 0; r < Count; ++r)
    row[r] = rows[r], weight[r] = V{} + static_cast<uint32_t>(weights[r]);
  for (size_t i = 0; i < size; i += 2 * Isa::lanes) {
    V words = load<V>(sum + i);
    LUTSMITH_UNROLL
    for (int r = 0; r < Count; ++r)
      words -= weight[r] * load<V>(row[r] + i);
    store(sum + i, words);
  }
}

template <class Isa>
void subtractRows(uint32_t *sum, const uint32_t *const *rows,
                  const int32_t *weights, size_t count, size_t size) {
  constexpr int group = 4;
  size_t r = 0;
  for (; r + group <= count; r += group)
    subtractGroup<Isa, group>(sum, rows + r, weights + r, size);
  for (; r < count; ++r)
    subtractGroup<Isa, 1>(sum, rows + r, weights + r, size);
}

template <class Isa> constexpr Kernels makeKernels(const char *name) {
  return {name,
          Isa::lanes,
          setEntry<Isa>,
          multiply<Isa, uint32_t>,
          multiply<Isa, uint64_t>,
          multiplyAdd<Isa>,
          subtractRows<Isa>};
}

} // namespace
} // namespace lutsmith::simd
