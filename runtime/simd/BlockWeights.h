// The monomials of a block's bits, as weights of their matrices. A monomial is
// a root of unity at each point of a spectrum, so it needs no transform.
#pragma once

#include "runtime/simd/Kernels.h"
#include "runtime/simd/Vector.h"

namespace lutsmith::simd {
namespace {

/// The spectrum of X^exponent, one leaf at a time. The vectors of a leaf differ
/// only by a factor.
template <class Isa> class Monomial {
public:
  Monomial() = default;
  Monomial(const Roots &roots, size_t exponent)
      : halves(2 * exponent),
        places(reinterpret_cast<const Complex<Isa> *>(roots.ofPlaces) +
               halves % (2 * lanes * lanes) * lanes),
        factors(roots.ofVectors + exponent % lanes * 2 * lanes) {}

  LUTSMITH_INLINE void fetchLeaf(const Roots &roots, size_t leaf) const {
    __builtin_prefetch(firstPointOf(roots, leaf));
  }

  LUTSMITH_INLINE void enterLeaf(const Roots &roots, size_t leaf,
                                 double scale) {
    const double *point = firstPointOf(roots, leaf);
    assign(first, times<Isa>({broadcast<Isa>(point[0] * scale),
                              broadcast<Isa>(point[1] * scale)},
                             *places));
  }

  /// One vector of the leaf, plus a real number.
  LUTSMITH_INLINE Complex<Isa> at(size_t vector, double plus) const {
    return addProduct<Isa>({broadcast<Isa>(plus), Reals<Isa>{}},
                           {broadcast<Isa>(factors[2 * vector]),
                            broadcast<Isa>(factors[2 * vector + 1])},
                           first);
  }

private:
  static constexpr size_t lanes = Isa::lanes;

  LUTSMITH_INLINE const double *firstPointOf(const Roots &roots,
                                             size_t leaf) const {
    size_t power = roots.leafPowers[leaf] * halves;
    return roots.ofUnity + 2 * (power & (4 * roots.polynomialSize - 1));
  }

  Complex<Isa> first;
  /// The tables count in half powers.
  size_t halves;
  const Complex<Isa> *places;
  const double *factors;
};

/// What multiplies one entry of each bit's matrix.
template <class Isa, int Bits> struct BitWeights {
  LUTSMITH_INLINE void set(int bit, Complex<Isa> weight) {
    if constexpr (Isa::hasSpareAdders)
      weights[bit] = {weight.re, weight.im + weight.re, weight.im - weight.re};
    else
      weights[bit] = {weight.re, weight.im, Reals<Isa>{}};
  }

  /// start + Σ_b weight_b · entry_b.
  template <class Entries>
  LUTSMITH_INLINE Complex<Isa> sum(Complex<Isa> start,
                                   const Entries &held) const {
    Reals<Isa> entries[2 * Bits];
    held.read(entries);
    Reals<Isa> shared = {};
    LUTSMITH_UNROLL
    for (int bit = 0; bit < Bits; ++bit) {
      auto [first, second, third] = weights[bit];
      Complex<Isa> x{entries[2 * bit], entries[2 * bit + 1]};
      if constexpr (Isa::hasSpareAdders) {
        // Gauss's three products, in place of four.
        shared = Isa::fma(x.re + x.im, first, shared);
        start = {Isa::fnma(x.im, second, start.re),
                 Isa::fma(x.re, third, start.im)};
      } else {
        start = addProduct(start, {first, second}, x);
      }
    }
    if constexpr (Isa::hasSpareAdders)
      return {start.re + shared, start.im + shared};
    return start;
  }

  struct {
    Reals<Isa> first, second, third;
  } weights[Bits];
};

} // namespace
} // namespace lutsmith::simd
