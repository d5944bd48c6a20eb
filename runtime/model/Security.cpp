#include "runtime/model/Security.h"

#include <cmath>

namespace lutsmith::model {

double secureVariance(uint32_t dimension, uint32_t log2Modulus) {
  // TFHE-rs's fit to the lattice estimator, for uniform binary keys.
  constexpr double slope = -0.024891456582633045;
  constexpr double intercept = 2.65734593837534;
  double floor = std::ldexp(16.0, -2 * static_cast<int>(log2Modulus));
  return std::exp2(2 * (slope * dimension + intercept)) + floor;
}

} // namespace lutsmith::model
