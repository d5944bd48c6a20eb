// Noise, before the parameters are known.
//
// The compiler tries thousands of parameter sets on one plan. So it keeps each
// variance as a linear form over a few sources, such as 4 · Fresh + 1 ·
// Packing, and a parameter set only has to say how large each source is.
#pragma once

#include "runtime/model/Noise.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace lutsmith::ops {

/// Independent kinds of noise. The operation that makes each gives its size.
enum Source : unsigned {
  /// Of an argument, and of a composable one.
  FreshNoise,
  BoundaryNoise,
  PackingNoise,
  /// Of a composable result that was packed and rounded, to be kept.
  RoundingNoise,
  /// What CMuxes add: the rotations behind their selectors, the trace and
  /// scheme-switch keys, and the rounding of the decomposition.
  SelectorWhite,
  SelectorColoured,
  SelectorKeys,
  CmuxRounding,
  /// What CMuxes add for the client's own noise in the selectors that it gives.
  DirectSelector,
  LiftedSelector,
  /// What an encrypted table gains from a rotated Ggsw.
  GgswRotation,
  /// What a tensor product adds: by its precision, and regardless of that.
  TensorPacking,
  Relinearisation,
  /// Of a sanitised ciphertext, scaled to precision 0.
  SanitizedNoise,
  /// What a sanitising rotation adds to its input.
  Rerandomization,
  /// Of each small key's rotations; see model::PolynomialVariance.
  RotationWhite,
  RotationColoured = RotationWhite + model::maxSmallKeys,
  SourceCount = RotationColoured + model::maxSmallKeys,
};

/// The variance of each source under some parameters, in turns squared.
struct SourceVariances : std::array<double, SourceCount> {
  SourceVariances() { fill(0); }

  void raise(unsigned source, double least) {
    (*this)[source] = std::max((*this)[source], least);
  }
};

/// How many times each source counts.
struct Variance : std::array<double, SourceCount> {
  Variance() { fill(0); }

  static Variance of(unsigned source, double coefficient = 1) {
    Variance variance;
    variance[source] = coefficient;
    return variance;
  }

  /// Of a sum of taps from the accumulator of a rotation by this small key.
  static Variance ofRotation(unsigned key, model::Gain gain = {1, 1}) {
    return Variance().addRotation(key, gain);
  }
  Variance &addRotation(unsigned key, model::Gain gain) {
    (*this)[RotationWhite + key] += gain.white;
    (*this)[RotationColoured + key] += gain.coloured;
    return *this;
  }

  Variance &add(const Variance &other, double factor = 1) {
    for (unsigned i = 0; i < SourceCount; ++i)
      (*this)[i] += other[i] * factor;
    return *this;
  }
  Variance times(double factor) const { return Variance().add(*this, factor); }

  /// Becomes a bound on either.
  void raiseTo(const Variance &other) {
    for (unsigned i = 0; i < SourceCount; ++i)
      (*this)[i] = std::max((*this)[i], other[i]);
  }
  bool covers(const Variance &other) const {
    return std::ranges::equal(*this, other, std::greater_equal());
  }

  double under(const SourceVariances &sources) const {
    return std::transform_reduce(begin(), end(), sources.begin(), 0.0);
  }
};

} // namespace lutsmith::ops
