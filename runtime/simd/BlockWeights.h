// The monomials of a block's bits, as weights of their matrices. A monomial is
// a root of unity at each point of a spectrum, so it needs no transform.
#pragma once

#include "runtime/simd/Kernels.h"
#include "runtime/simd/Vector.h"

namespace lutsmith::simd {
namespace {

/// The spectrum of scale · X^exponent, one leaf at a time. The vectors of a
/// leaf differ only by a root of unity of low order, so all their real and
/// imaginary parts are among a few vectors, and are looked up.
template <class Isa> class Monomial {
  static constexpr size_t lanes = Isa::lanes, order = lanes < 4 ? 4 : lanes;

public:
  /// The real parts of a leaf's first vector, times each power of that root.
  using InLeaf = Reals<Isa>[order];

  Monomial() = default;
  Monomial(const Roots &roots, size_t exponent, double scale)
      : halves(2 * exponent) {
    auto [re, im] = reinterpret_cast<const Complex<Isa> *>(
        roots.ofPlaces)[halves % (2 * lanes * lanes) * lanes];
    assign(places, {re * scale, im * scale});
    for (size_t vector = 0; vector < lanes; ++vector) {
      size_t power = exponent * powerOfOutput(vector, lanes) * (order / lanes);
      offsets[vector] = {offsetOf(power), offsetOf(power - order / 4)};
    }
  }

  LUTSMITH_INLINE void fetchLeaf(const Roots &roots, size_t leaf) const {
    __builtin_prefetch(firstPointOf(roots, leaf));
  }

  LUTSMITH_INLINE void tabulate(InLeaf &table, const Roots &roots,
                                size_t leaf) const {
    const double *point = firstPointOf(roots, leaf);
    auto [re, im] = times<Isa>(
        {broadcast<Isa>(point[0]), broadcast<Isa>(point[1])}, places);
    auto setQuarters = [&](size_t first, Reals<Isa> re, Reals<Isa> im) {
      table[first] = re, table[first + order / 4] = -im;
      table[first + order / 2] = -re, table[first + 3 * order / 4] = im;
    };
    setQuarters(0, re, im);
    if constexpr (order == 8)
      setQuarters(1, (re - im) * rootOfHalf, (re + im) * rootOfHalf);
  }

  LUTSMITH_INLINE Complex<Isa> at(const InLeaf &table, size_t vector) const {
    auto *bytes = reinterpret_cast<const char *>(table);
    return {load<Reals<Isa>>(bytes + offsets[vector].re),
            load<Reals<Isa>>(bytes + offsets[vector].im)};
  }

private:
  static uint16_t offsetOf(size_t power) {
    return power % order * sizeof(Reals<Isa>);
  }

  LUTSMITH_INLINE const double *firstPointOf(const Roots &roots,
                                             size_t leaf) const {
    size_t power = roots.leafPowers[leaf] * halves;
    return roots.ofUnity + 2 * (power & (4 * roots.polynomialSize - 1));
  }

  Complex<Isa> places;
  /// The tables count in half powers.
  size_t halves;
  struct {
    uint16_t re, im;
  } offsets[lanes];
};

/// What multiplies one entry of each bit's matrix.
template <class Isa, int Bits> struct BitWeights {
  LUTSMITH_INLINE void set(int bit, Complex<Isa> weight) {
    if constexpr (Isa::saving == Saving::Gauss)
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
      if constexpr (Isa::saving == Saving::Gauss) {
        // Gauss's three products, in place of four.
        shared = Isa::fma(x.re + x.im, first, shared);
        start = {Isa::fnma(x.im, second, start.re),
                 Isa::fma(x.re, third, start.im)};
      } else {
        start = addProduct(start, {first, second}, x);
      }
    }
    if constexpr (Isa::saving == Saving::Gauss)
      return {start.re + shared, start.im + shared};
    return start;
  }

  struct {
    Reals<Isa> first, second, third;
  } weights[Bits];
};

} // namespace
} // namespace lutsmith::simd
