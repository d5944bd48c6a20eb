// The security curve: how much noise each dimension needs.
#pragma once

#include "runtime/model/Parameters.h"

namespace lutsmith::model {

/// The level that the curve was fitted to.
inline constexpr uint32_t securityBits = 132;
/// With fewer bits, parameters need their user's consent.
inline constexpr uint32_t minSecurityBits = 128;
/// The curve says nothing about smaller dimensions.
inline constexpr uint32_t minSecureDimension = 450;
/// Keys in blocks were estimated only between these.
inline constexpr uint32_t minBlockKeyDimension = 600,
                          maxBlockKeyDimension = 1080;

/// The variance of the noise of every encryption and key in `dimension`, with
/// a modulus of 2^`log2Modulus`.
double secureVariance(uint32_t dimension, uint32_t log2Modulus);

/// All that one key's security depends on.
struct KeyNoise {
  uint32_t dimension = 0;
  uint32_t log2Modulus = 0;
  /// Of the standard deviation; 0 follows the curve.
  double log2Noise = 0;
  uint32_t blockLength = 1;

  /// Whether the curves say anything of such a key.
  bool isEstimated() const;
  double variance() const;
  /// On the curve for minSecurityBits.
  double leastSecureLog2Noise() const;
  /// At most model::securityBits. Below minSecurityBits it is only a guess.
  double securityBits() const;
};

inline KeyNoise noiseOf(Ring ring) {
  return {ring.lweDimension(), modulusLog, ring.log2Noise};
}
inline KeyNoise noiseOf(const SmallKey &key) {
  return {key.dimension, smallModulusLog, key.log2Noise, key.blockLength()};
}

/// Of the weakest key.
double securityBitsOf(const Parameters &parameters);
inline bool isSecure(const Parameters &parameters) {
  return securityBitsOf(parameters) >= minSecurityBits;
}

} // namespace lutsmith::model
