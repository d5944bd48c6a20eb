// A step of a blind rotation on a block of key bits, of which at most one is 1.
// With a matrix G_b for each bit, it adds Σ_b G_b · (X^e_b - 1) · digits.
//
// The digits are transformed only once for the whole block. A monomial is a
// root of unity at each point of a spectrum, so the rows of every bit follow
// from them without a transform, and are multiplied as the rows of one matrix.
#pragma once

#include "runtime/simd/Fourier.h"

namespace lutsmith::simd {
namespace {

/// One leaf of the spectrum of X^exponent.
template <class Isa>
LUTSMITH_INLINE void monomialAt(Complex<Isa> *out, const Roots &roots,
                                size_t leaf, size_t exponent) {
  constexpr int lanes = Isa::lanes;
  // The tables count in half powers.
  size_t halves = 2 * exponent, power = roots.leafPowers[leaf] * halves;
  const double *root =
      roots.ofUnity + 2 * (power & (4 * roots.polynomialSize - 1));
  Complex<Isa> first = {broadcast<Isa>(root[0]), broadcast<Isa>(root[1])};
  auto *places = reinterpret_cast<const Complex<Isa> *>(roots.ofPlaces) +
                 halves % (2 * lanes * lanes) * lanes;
  LUTSMITH_UNROLL
  for (int i = 0; i < lanes; ++i)
    out[i] = times(first, places[i]);
}

/// Writes one leaf of the rows that the block's matrices multiply, to give one
/// part of the accumulator. `factors` has `rows` rows for each part.
template <class Isa>
LUTSMITH_INLINE void turnRows(Complex<Isa> *out, const Complex<Isa> *factors,
                              size_t rows, const Roots &roots, size_t leaf,
                              Block block, size_t part,
                              Prefetcher<Isa> &prefetcher) {
  constexpr int lanes = Isa::lanes;
  size_t lastPart = (size_t{1} << block.partsLog) - 1;
  for (uint32_t bit = 0; bit < block.bits; ++bit) {
    size_t exponent = block.exponents[bit], from = (part - exponent) & lastPart;
    Complex<Isa> monomial[lanes];
    monomialAt(monomial, roots, leaf, (from + exponent) >> block.partsLog);
    const Complex<Isa> *turned = factors + from * rows * lanes;
    const Complex<Isa> *own = factors + part * rows * lanes;
    for (size_t at = 0; at < rows * lanes; at += lanes, out += lanes) {
      LUTSMITH_UNROLL
      for (int i = 0; i < lanes; ++i) {
        Complex<Isa> x = addProduct({-own[at + i].re, -own[at + i].im},
                                    turned[at + i], monomial[i]);
        out[i].re = x.re, out[i].im = x.im;
      }
      prefetcher.template advance<lanes / 2>();
    }
  }
}

} // namespace
} // namespace lutsmith::simd
