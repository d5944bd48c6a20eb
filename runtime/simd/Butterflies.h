// A real polynomial modulo X^N + 1 is a complex one modulo X^(N/2) - i, with
// its upper half as the imaginary part. A butterfly of radix R takes the R
// parts of a polynomial modulo X^(Rm) - w^R to its remainders modulo the
// factors X^m - w·ζ. The factors stay in the order of their tree: there is no
// twist and no bit reversal.
#pragma once

#include "runtime/simd/Kernels.h"
#include "runtime/simd/Vector.h"

namespace lutsmith::simd {
namespace {

/// (a + b, a - b).
template <class Isa>
LUTSMITH_INLINE void cross(Complex<Isa> &a, Complex<Isa> &b) {
  Complex<Isa> sum = {a.re + b.re, a.im + b.im};
  b = {a.re - b.re, a.im - b.im};
  a = sum;
}

/// (a + ib, a - ib).
template <class Isa>
LUTSMITH_INLINE void splitQuarter(Complex<Isa> &a, Complex<Isa> &b) {
  Complex<Isa> sum = {a.re - b.im, a.im + b.re};
  b = {a.re + b.im, a.im - b.re};
  a = sum;
}

/// (a + b, (a - b) / i).
template <class Isa>
LUTSMITH_INLINE void mergeQuarter(Complex<Isa> &a, Complex<Isa> &b) {
  Complex<Isa> sum = {a.re + b.re, a.im + b.im};
  b = {a.im - b.im, b.re - a.re};
  a = sum;
}

/// (a + c / √2, a - c / √2).
template <class Isa>
LUTSMITH_INLINE void crossScaled(Complex<Isa> &a, Complex<Isa> &b,
                                 Complex<Isa> c) {
  Reals<Isa> scale = broadcast<Isa>(rootOfHalf);
  b = {Isa::fnma(scale, c.re, a.re), Isa::fnma(scale, c.im, a.im)};
  a = {Isa::fma(scale, c.re, a.re), Isa::fma(scale, c.im, a.im)};
}

/// The powers 1 to Radix - 1 of w for a node of the tree, alike in every lane.
template <class Isa, int Radix> struct NodeRoots {
  Complex<Isa> powers[Radix - 1];

  LUTSMITH_INLINE NodeRoots(const Roots &roots, size_t node) {
    LUTSMITH_UNROLL
    for (int power = 1; power < Radix; ++power) {
      const double *root = roots.ofNodes + 16 * node + 16 / Radix * power;
      powers[power - 1] = {broadcast<Isa>(root[0]), broadcast<Isa>(root[1])};
    }
  }
};

template <int Radix, class Isa>
LUTSMITH_INLINE void split(Complex<Isa> *x, const Complex<Isa> *powers) {
  LUTSMITH_UNROLL
  for (int i = 0; i < Radix / 2; ++i) {
    if (i > 0)
      x[i] = times(x[i], powers[i - 1]);
    x[i + Radix / 2] = times(x[i + Radix / 2], powers[i + Radix / 2 - 1]);
    cross(x[i], x[i + Radix / 2]);
  }
  if constexpr (Radix == 4) {
    cross(x[0], x[1]), splitQuarter(x[2], x[3]);
  } else if constexpr (Radix == 8) {
    cross(x[0], x[2]), cross(x[1], x[3]);
    splitQuarter(x[4], x[6]), splitQuarter(x[5], x[7]);
    cross(x[0], x[1]), splitQuarter(x[2], x[3]);
    crossScaled(x[4], x[5], {x[5].re - x[5].im, x[5].re + x[5].im});
    // The last root is the negative of e^(-iπ/4), so its results trade places.
    Complex<Isa> last = {x[7].re + x[7].im, x[7].im - x[7].re};
    x[7] = x[6];
    crossScaled(x[7], x[6], last);
  }
}

/// The inverse of split, times the radix.
template <int Radix, class Isa>
LUTSMITH_INLINE void merge(Complex<Isa> *x, const Complex<Isa> *powers) {
  if constexpr (Radix == 2) {
    cross(x[0], x[1]);
  } else if constexpr (Radix == 4) {
    cross(x[0], x[1]), mergeQuarter(x[2], x[3]);
    cross(x[0], x[2]), cross(x[1], x[3]);
  } else {
    cross(x[0], x[1]), mergeQuarter(x[2], x[3]);
    cross(x[0], x[2]), cross(x[1], x[3]);
    cross(x[4], x[5]), mergeQuarter(x[6], x[7]);
    mergeQuarter(x[4], x[6]), mergeQuarter(x[5], x[7]);
    // Both of these still owe a division by e^(iπ/4).
    cross(x[0], x[4]), cross(x[2], x[6]);
    crossScaled(x[1], x[5], {x[5].re + x[5].im, x[5].im - x[5].re});
    crossScaled(x[3], x[7], {x[7].re + x[7].im, x[7].im - x[7].re});
  }
  LUTSMITH_UNROLL
  for (int i = 1; i < Radix; ++i)
    x[i] = timesConjugate(x[i], powers[i - 1]);
}

} // namespace
} // namespace lutsmith::simd
