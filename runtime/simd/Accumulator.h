// The accumulator of a rotation in blocks. Its monomials are applied to
// spectra, so its coefficients are needed only to be cut into digits. They are
// therefore never stored: between blocks, each polynomial waits as a spectrum
// whose leaves are not yet split, with room after it for its other levels.
//
// What the gadget rounds off is dropped. It would otherwise meet X^e - 1, which
// doubles its variance.
#pragma once

#include "runtime/simd/Fourier.h"

namespace lutsmith::simd {
namespace {

template <class Isa>
void openPolynomial(const Roots &roots, double *spectrum,
                    const uint64_t *words) {
  Walk<Isa> walk{roots, 1, 0, spectrum};
  walk.enterPhases(0, words, Isa::lanes * Isa::lanes);
}

template <class Isa>
void closePolynomial(const Roots &roots, uint64_t *words, double *spectrum) {
  Walk<Isa> walk{roots, 0, 1, spectrum};
  walk.leave(0, [=, half = roots.polynomialSize / 2](size_t i, Complex<Isa> x) {
    store(words + i * Isa::lanes, Isa::toWide(Isa::fraction(x.re)));
    store(words + half + i * Isa::lanes, Isa::toWide(Isa::fraction(x.im)));
  });
}

/// Takes the next digit off a fraction. Ties go to even, so there is no bias.
template <class Isa>
LUTSMITH_INLINE Reals<Isa> takeDigit(Reals<Isa> &rest, Reals<Isa> base) {
  Reals<Isa> large = broadcast<Isa>(0x1.8p52);
  Reals<Isa> digit = Isa::fma(rest, base, large) - large;
  rest = Isa::fma(rest, base, -digit);
  return digit;
}

/// The last pass of one polynomial, and the first of each level of its digits.
template <class Isa, int Radix>
LUTSMITH_INLINE void cutAtRoot(Walk<Isa> &walk, size_t first,
                               uint32_t baseLog) {
  NodeRoots<Isa, Radix> w(walk.roots, 1);
  Prefetcher<Isa> prefetcher = walk.prefetcher;
  Reals<Isa> base = broadcast<Isa>(uint32_t{1} << baseLog);
  size_t stride = walk.vectors() / Radix, levels = walk.rows;
  size_t levelStride = walk.stride();
  Complex<Isa> *column = walk.spectrum(first), *end = column + stride;
  for (; column != end; ++column) {
    Complex<Isa> rest[Radix], digits[Radix];
    LUTSMITH_UNROLL
    for (int i = 0; i < Radix; ++i)
      assign(rest[i], column[i * stride]);
    merge<Radix>(rest, w.powers);
    LUTSMITH_UNROLL
    for (Complex<Isa> &x : rest)
      x = {Isa::fraction(x.re), Isa::fraction(x.im)};
    Complex<Isa> *out = column;
    auto cutLevel = [&]() LUTSMITH_FLATTEN {
      LUTSMITH_UNROLL
      for (int i = 0; i < Radix; ++i)
        digits[i] = {takeDigit<Isa>(rest[i].re, base),
                     takeDigit<Isa>(rest[i].im, base)};
      split<Radix>(digits, w.powers);
      LUTSMITH_UNROLL
      for (int i = 0; i < Radix; ++i)
        assign(out[i * stride], digits[i]);
      out += levelStride;
      prefetcher.template fetch<1>();
    };
    for (size_t level = 1; level < levels; ++level)
      cutLevel();
    // The last level stands apart, because it need not leave a rest.
    cutLevel();
  }
  walk.prefetcher = prefetcher;
}

/// How often the prefetcher fetches in `cutIntoDigits`.
template <class Isa> size_t fetchesOfCut(const Walk<Isa> &walk) {
  return walk.rows * walk.vectors() / radixFor<Isa>(walk.vectors()) +
         (walk.rows + 1) * walk.nodesBelowRoot();
}

/// Replaces spectrum `first` by those of its digits, one for each of the walk's
/// rows.
template <class Isa>
[[gnu::noinline]] void cutIntoDigits(Walk<Isa> &walk, size_t first,
                                     uint32_t baseLog) {
  walk.template passToLeaves<false>(first);
  withRadix<Isa>(walk.vectors(), [&]<int Radix>() {
    cutAtRoot<Isa, Radix>(walk, first, baseLog);
  });
  for (size_t level = 0; level < walk.rows; ++level)
    walk.template passToLeaves<true>(first + level);
}

} // namespace
} // namespace lutsmith::simd
