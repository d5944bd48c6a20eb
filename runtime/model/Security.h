// The security curve: how much noise each dimension needs.
#pragma once

#include "runtime/model/Parameters.h"

namespace lutsmith::model {

/// The level that the curve was fitted to.
inline constexpr uint32_t securityBits = 132;
/// The curve says nothing about smaller dimensions.
inline constexpr uint32_t minSecureDimension = 450;

/// The variance of the noise of every encryption and key in `dimension`, with
/// a modulus of 2^`log2Modulus`.
double secureVariance(uint32_t dimension, uint32_t log2Modulus);

} // namespace lutsmith::model
