// The terms that the times of Cost.h are made of.
//
// The constants are fitted to the AVX-512 kernels on a Zen 4 core.
// tests/benchmarks prints each prediction over the time it measures.
#pragma once

#include "runtime/model/Cost.h"

#include <bit>

namespace lutsmith::model {

inline constexpr Picoseconds perEntryFromMemory{450};

inline int64_t columnsOf(Ring ring) { return ring.glweDimension + 1; }

/// Of the transform of one polynomial.
inline Picoseconds transformTime(Ring ring) {
  constexpr Picoseconds perCoefficientAndStage{49};
  return perCoefficientAndStage * ring.polynomialSize *
         std::countr_zero(ring.polynomialSize);
}

/// Doubles in the matrix that multiplies the digits of `inputs` polynomials.
inline int64_t matrixSize(Ring ring, Gadget gadget, int64_t inputs) {
  return inputs * gadget.levels * columnsOf(ring) * ring.polynomialSize;
}

/// Of all that a product does but multiply: from words to `rows` spectra, and
/// from a Glwe's spectra back to words, which may be `wide`.
inline Picoseconds transformsTime(Ring ring, int64_t rows, bool wide) {
  constexpr Picoseconds perWideWord{130};
  int64_t widened = wide ? columnsOf(ring) * ring.polynomialSize : 0;
  return (rows + columnsOf(ring)) * transformTime(ring) + widened * perWideWord;
}

inline Duration productCost(Ring ring, Gadget gadget, int64_t inputs,
                            bool wide = true) {
  // The matrix is read from the second-level cache, the third, or memory.
  constexpr Picoseconds fromL2{80}, fromL3{150};
  constexpr int64_t l2Bytes = 384 << 10, l3Bytes = 4 << 20;
  int64_t size = matrixSize(ring, gadget, inputs), bytes = 8 * size;
  Picoseconds perEntry = bytes <= l2Bytes   ? fromL2
                         : bytes <= l3Bytes ? fromL3
                                            : perEntryFromMemory;
  return rounded(transformsTime(ring, inputs * gadget.levels, wide) +
                 size * perEntry);
}

} // namespace lutsmith::model
