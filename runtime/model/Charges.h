// Safety margins. The formulas of Noise.h are means over keys, and in part
// fitted. So a failure probability is worked out from a multiple of each, its
// "charge", which covers the error of the fit and keys that are worse than the
// mean.
#pragma once

#include "runtime/model/Security.h"

#include <algorithm>
#include <numbers>

namespace lutsmith::model {

/// These cover the upper confidence bounds that `make noise` measures.
inline constexpr double ciphertextFitMargin = 1.04, keySwitchFitMargin = 1.02;
/// For a compression, whose noise is alike for all keys.
inline constexpr double roundingCharge = 1.01;

/// For noise whose variance differs between keys, by this relative variance.
/// If one key's is 1 + x times the mean, it fails e^(Lx) times as often at the
/// bound e^-L. Over a normal x that averages to what 1 + L·spread/2 gives.
inline double unluckyKeyCharge(double spread) {
  return 1 + 128 * std::numbers::ln2 * spread / 2;
}

/// A key in blocks has more zeros than ones, so the noise follows their number.
inline double modulusSwitchCharge(const SmallKey &key) {
  double excess = 1 - 1.0 / key.blockLength();
  return roundingCharge *
         unluckyKeyCharge(excess * excess / minBlockKeyDimension);
}

/// For all the noise that a ciphertext of this ring has gathered. A rotation's
/// rounding follows the number of ones in the small key, and at worst the ring
/// key's energy at its lowest frequency.
inline double ciphertextCharge(Ring ring) {
  constexpr double peak = std::numbers::pi * std::numbers::pi / 2;
  return ciphertextFitMargin * unluckyKeyCharge(1.0 / minSecureDimension +
                                                peak / ring.lweDimension());
}

/// Its noise follows the energy of kN or more noises, or the ones in either
/// key.
inline double keySwitchCharge(Ring ring, const SmallKey &key) {
  return keySwitchFitMargin *
         unluckyKeyCharge(2.0 /
                          std::min(ring.lweDimension(), 2 * key.dimension));
}

} // namespace lutsmith::model
