// The widths of the random draws that sanitise a ciphertext, and the noise and
// time that they add. runtime/core/rotation/Sanitization.cpp explains the
// method.
#pragma once

#include "runtime/model/Parameters.h"
#include "runtime/model/Quantities.h"

#include <span>

namespace lutsmith::model {

/// A Gaussian of this variance hides, to within 2^-128, which coset of the
/// integers it is on, in up to 2^17 dimensions at once: ln(2^146) / 2π², after
/// Micciancio and Regev, "Worst-case to Average-case Reductions Based on
/// Gaussian Measures".
inline constexpr double smoothingVariance = 5.13;

/// Of the integers that mix an accumulator's coefficients. With a flood as
/// large as the noise that they make, the two together are just smooth.
inline constexpr double mixingVariance = 2 * smoothingVariance;

/// The least precision at which every entry of a table is a message.
uint32_t precisionOf(std::span<const uint64_t> table);

/// Of the noise that floods the mixture, where the table holds multiples of
/// 2^-`precision`.
double mixingFloodVariance(Ring ring, const SmallKey &key, uint32_t precision);

/// The variances of the draws for a fresh encryption of zero.
struct RerandomizationDraws {
  /// Of the integers that multiply the key's encryptions of zero.
  double factors;
  /// In turns: what is added to each word of the mask, and to the body.
  double mask, body;
};
RerandomizationDraws rerandomizationDraws(Ring ring, const SmallKey &key);

/// A bound on the noise of that encryption.
double rerandomizationVariance(Ring ring, const SmallKey &key);

/// A bound on the noise of a sanitised ciphertext.
double sanitizedVariance(Ring ring, const SmallKey &key, uint32_t precision);

/// Of all that sanitising adds to a bootstrap.
Duration sanitizationCost(Ring ring);

} // namespace lutsmith::model
