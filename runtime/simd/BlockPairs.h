// The sum of a block's matrices with half the products, by Winograd's inner
// product. For the monomials x and the entries g of two bits,
//   (x0 - 1)·g0 + (x1 - 1)·g1
//     = (x0 + g1)·(x1 + g0) - (g0·g1 + g0 + g1) - x0·x1.
// A whole chunk of accumulators shares the second term, and all entries share
// the third. The monomials and the entries must be of like size, or their sums
// lose precision.
#pragma once

#include "runtime/simd/Kernels.h"
#include "runtime/simd/Vector.h"

namespace lutsmith::simd {
namespace {

/// On a Zen 3 core, fewer do not pay for the term that they share.
inline constexpr size_t leastAccumulatorsForPairs = 6;

static_assert(maxBlockBits == 4, "a block is taken as two pairs");

/// start + the first term of both pairs.
template <class Isa, class Entries>
LUTSMITH_INLINE Complex<Isa> addCrossedTerms(Complex<Isa> start,
                                             const Complex<Isa> *x,
                                             const Entries &held) {
  Reals<Isa> g[2 * maxBlockBits];
  held.read(g);
  auto crossed = [&](int bit) LUTSMITH_FLATTEN {
    return Complex<Isa>{x[bit].re + g[2 * (bit ^ 1)],
                        x[bit].im + g[2 * (bit ^ 1) + 1]};
  };
  start = addProduct(start, crossed(0), crossed(1));
  return addProduct(start, crossed(2), crossed(3));
}

/// start - the second term of both pairs.
template <class Isa, class Entries>
LUTSMITH_INLINE Complex<Isa> subtractTermsOfEntries(Complex<Isa> start,
                                                    Reals<Isa> minusOne,
                                                    const Entries &held) {
  Reals<Isa> g[2 * maxBlockBits];
  held.read(g);
  start = addProduct<Isa>(start, {minusOne - g[0], -g[1]}, {g[2], g[3]});
  start = addProduct<Isa>(start, {minusOne - g[4], -g[5]}, {g[6], g[7]});
  return {Isa::fma(g[0] + g[4], minusOne, start.re),
          Isa::fma(g[1] + g[5], minusOne, start.im)};
}

/// The third term of both pairs.
template <class Isa>
LUTSMITH_INLINE Complex<Isa> termsOfMonomials(const Complex<Isa> *x) {
  return addProduct(times(x[0], x[1]), x[2], x[3]);
}

} // namespace
} // namespace lutsmith::simd
