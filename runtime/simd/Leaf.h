// The last stages of the Fourier transform. A leaf is a square of as many
// vectors as lanes. One butterfly splits it into a polynomial for each lane,
// and a second splits those into points.
//
// That would need a transposition between them. Instead, the first butterfly's
// roots differ by lane, which leaves each polynomial on a diagonal, and turning
// each vector brings the diagonals into lanes. Lane m then starts at its
// coefficient m, so its points come out times X^-m. A product passes that
// factor on to the inverse transform, which takes it off. Only a matrix must be
// without it.
#pragma once

#include "runtime/simd/Butterflies.h"

namespace lutsmith::simd {
namespace {

/// Lane i of the result is lane i + By of x.
template <class Isa, int By, int... Lane>
LUTSMITH_INLINE Reals<Isa> turned(Reals<Isa> x,
                                  std::integer_sequence<int, Lane...>) {
  // GCC finds the one instruction for this only if the lanes are integers.
  auto words = __builtin_bit_cast(Words<Isa, uint64_t>, x);
  return __builtin_bit_cast(
      Reals<Isa>,
      __builtin_shufflevector(words, words, (Lane + By) % Isa::lanes...));
}

/// It never leaves the registers.
template <class Isa> class Leaf {
public:
  LUTSMITH_INLINE Leaf(const Roots &roots, size_t index)
      : toLanes(reinterpret_cast<const Complex<Isa> *>(roots.ofLanes) +
                index * 2 * (lanes - 1)),
        toPoints(toLanes + lanes - 1) {}

  LUTSMITH_INLINE void forward(Complex<Isa> *out,
                               const Complex<Isa> *in) const {
    Complex<Isa> x[lanes], y[lanes];
    copy(x, in);
    split<lanes>(x, toLanes);
    forEachDiagonal([&]<int At, int By>() { y[By] = turn<By>(x[At]); });
    split<lanes>(y, toPoints);
    copy(out, y);
  }

  LUTSMITH_INLINE void backward(Complex<Isa> *out,
                                const Complex<Isa> *in) const {
    Complex<Isa> x[lanes], y[lanes];
    copy(y, in);
    merge<lanes>(y, toPoints);
    forEachDiagonal([&]<int At, int By>() { x[At] = turn<lanes - By>(y[By]); });
    merge<lanes>(x, toLanes);
    copy(out, x);
  }

private:
  static constexpr int lanes = Isa::lanes;

  LUTSMITH_INLINE static void copy(Complex<Isa> *to, const Complex<Isa> *from) {
    LUTSMITH_UNROLL
    for (int i = 0; i < lanes; ++i)
      assign(to[i], from[i]);
  }

  template <int By> LUTSMITH_INLINE static Complex<Isa> turn(Complex<Isa> x) {
    constexpr auto all = std::make_integer_sequence<int, lanes>();
    return {turned<Isa, By>(x.re, all), turned<Isa, By>(x.im, all)};
  }

  /// With each output of a butterfly, and its root's power of ζ.
  template <class Body> LUTSMITH_INLINE static void forEachDiagonal(Body body) {
    [&]<int... At>(std::integer_sequence<int, At...>) LUTSMITH_FLATTEN {
      (body.template operator()<At, powerOfOutput(At, lanes)>(), ...);
    }(std::make_integer_sequence<int, lanes>());
  }

  const Complex<Isa> *toLanes, *toPoints;
};

} // namespace
} // namespace lutsmith::simd
