#include "runtime/model/Security.h"

#include <algorithm>
#include <cmath>

namespace lutsmith::model {
namespace {

/// A fit to the lattice estimator, for uniform binary keys.
struct Curve {
  double slope, intercept;

  double log2Noise(uint32_t dimension) const {
    return slope * dimension + intercept;
  }
};
/// TFHE-rs's for 132 bits, which keys follow, and Concrete's for 128.
constexpr Curve curve132{-0.024891456582633045, 2.65734593837534};
constexpr Curve curve128{-0.025696778711484593, 2.675931372549016};

/// The curves do not hold for noise below 4 / q.
double log2Floor(uint32_t log2Modulus) { return 2.0 - log2Modulus; }

/// What a key in blocks needs on top of either curve, in log2 of the deviation,
/// since it has less entropy. See docs/internals/noise.md.
double surchargeOf(uint32_t blockLength) {
  constexpr double byLength[] = {0, 0.5, 0.85, 1.1};
  return byLength[blockLength - 1];
}

} // namespace

bool KeyNoise::isEstimated() const {
  return blockLength == 1 ? dimension >= minSecureDimension
                          : dimension >= minBlockKeyDimension &&
                                dimension <= maxBlockKeyDimension;
}

double secureVariance(uint32_t dimension, uint32_t log2Modulus) {
  return std::exp2(2 * curve132.log2Noise(dimension)) +
         std::exp2(2 * log2Floor(log2Modulus));
}

double KeyNoise::variance() const {
  return log2Noise ? std::exp2(2 * log2Noise)
                   : secureVariance(dimension, log2Modulus) *
                         std::exp2(2 * surchargeOf(blockLength));
}

double KeyNoise::leastSecureLog2Noise() const {
  return std::max(curve128.log2Noise(dimension), log2Floor(log2Modulus)) +
         surchargeOf(blockLength);
}

double KeyNoise::securityBits() const {
  double own = std::log2(variance()) / 2;
  double noise = own - surchargeOf(blockLength);
  double low = curve128.log2Noise(dimension),
         high = curve132.log2Noise(dimension);
  if (!isEstimated() || own < leastSecureLog2Noise())
    // The curves' slopes are inversely proportional to their bits.
    return std::min(minSecurityBits * (curve128.intercept - low) /
                        (curve128.intercept - noise),
                    minSecurityBits - 1.0);
  double way = log2Noise ? std::min((noise - low) / (high - low), 1.0) : 1;
  return std::lerp(minSecurityBits, model::securityBits, way);
}

double securityBitsOf(const Parameters &parameters) {
  double bits = noiseOf(parameters.ring).securityBits();
  for (const SmallKey &key : parameters.smallKeys)
    bits = std::min(bits, noiseOf(key).securityBits());
  return bits;
}

} // namespace lutsmith::model
