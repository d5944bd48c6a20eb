// Gadget decomposition, fused with the rotation and subtraction before it.
//
// A digit is its field of the word, read as signed, plus the bit below it
// (Booth's recoding). That rounds the word, needs no carries, and balances the
// digits: they lie in [-B/2, B/2], with a mean of zero.
#pragma once

#include "runtime/simd/Kernels.h"
#include "runtime/simd/Vector.h"

namespace lutsmith::simd {
namespace {

/// Calls use(i, x) with the coefficients of X^shift · source - subtrahend, as
/// many at a time as fill a register with digits.
template <class Isa, class Word, class Use>
LUTSMITH_INLINE void forEachDifference(size_t size, const Word *source,
                                       size_t shift, const Word *subtrahend,
                                       Use use) {
  using V = Words<Isa, Word>;
  constexpr size_t step = 2 * Isa::lanes, parts = sizeof(Word) / 4;
  auto run = [&](size_t begin, size_t end, const Word *from, bool negate) {
    for (size_t i = begin; i < end; i += step, from += step) {
      V x[parts];
      LUTSMITH_UNROLL
      for (size_t part = 0; part < parts; ++part) {
        V word = load<V>(from + part * Isa::lanes);
        x[part] = negate ? -word : word;
        if (subtrahend)
          x[part] -= load<V>(subtrahend + i + part * Isa::lanes);
      }
      use(i, x);
    }
  };
  bool negate = shift >= size;
  shift &= size - 1;
  // One step straddles the wrap from the source's end to its start.
  Word seam[2 * step];
  for (size_t i = 0; i < step; ++i)
    seam[i] = -source[size - step + i], seam[step + i] = source[i];
  size_t wrap = shift / step * step, offset = shift - wrap;
  run(0, wrap, source + size - shift, !negate);
  run(wrap + step, size, source + step - offset, negate);
  run(wrap, wrap + step, seam + step - offset, negate);
}

template <class Isa>
LUTSMITH_INLINE void storeTopDigit(int32_t *to, Words<Isa, uint32_t> word,
                                   uint32_t baseLog) {
  auto field = __builtin_bit_cast(Words<Isa, int32_t>, word) >> (31 - baseLog);
  store(to, (field + 1) >> 1);
}

/// For a gadget whose bits are all in these words.
template <class Isa>
LUTSMITH_INLINE void storeDigits(int32_t *to, size_t size, Shape shape,
                                 Words<Isa, uint32_t> word) {
  for (size_t level = 0; level < shape.levels; ++level, word <<= shape.baseLog)
    storeTopDigit<Isa>(to + level * size, word, shape.baseLog);
}

/// Writes `levels` polynomials of digits.
template <class Isa>
void decompose(int32_t *digits, size_t size, Shape shape,
               const uint32_t *source, size_t shift,
               const uint32_t *subtrahend) {
  using V = Words<Isa, uint32_t>;
  // So few bits are dropped that ties are common, and the secret would add up
  // their bias if they all went one way.
  uint32_t dropped = 32 - shape.baseLog * shape.levels;
  if (shape.levels == 1) {
    // Ties go up and down in alternate lanes, which costs nothing.
    V half;
    for (uint32_t lane = 0; lane < 2 * Isa::lanes; ++lane)
      half[lane] = (1u << (dropped - 1)) - lane % 2;
    return forEachDifference<Isa>(
        size, source, shift, subtrahend, [=](size_t i, V *x) {
          store(digits + i,
                __builtin_bit_cast(Words<Isa, int32_t>, *x + half) >> dropped);
        });
  }
  uint32_t tie = dropped > 0;
  forEachDifference<Isa>(size, source, shift, subtrahend, [=](size_t i, V *x) {
    // Ties go to even.
    storeDigits<Isa>(digits + i, size, shape, *x - (~*x >> dropped & tie));
  });
}

template <class Isa>
void decompose(int32_t *digits, size_t size, Shape shape,
               const uint64_t *source, size_t shift,
               const uint64_t *subtrahend) {
  using V = Words<Isa, uint32_t>;
  using Wide = Words<Isa, uint64_t>;
  constexpr auto all = std::make_integer_sequence<int, 2 * Isa::lanes>();
  // Words that came from 32 bits, or straight from doubles, are full of ties at
  // every level. They go away from zero, so that negation negates the digits.
  uint64_t tie = shape.baseLog * shape.levels < 64;
  auto halvesOf = [=](Wide word) {
    return __builtin_bit_cast(V, word - (word >> 63 & tie));
  };
  if (shape.baseLog * shape.levels < 32)
    return forEachDifference<Isa>(
        size, source, shift, subtrahend, [=](size_t i, Wide *x) {
          storeDigits<Isa>(digits + i, size, shape,
                           unzip<1>(halvesOf(x[0]), halvesOf(x[1]), all));
        });
  forEachDifference<Isa>(
      size, source, shift, subtrahend, [=](size_t i, Wide *x) {
        V a = halvesOf(x[0]), b = halvesOf(x[1]);
        V low = unzip<0>(a, b, all), high = unzip<1>(a, b, all);
        for (size_t level = 0; level < shape.levels; ++level) {
          storeTopDigit<Isa>(digits + level * size + i, high, shape.baseLog);
          high = high << shape.baseLog | low >> (32 - shape.baseLog);
          low <<= shape.baseLog;
        }
      });
}

} // namespace
} // namespace lutsmith::simd
