#include "runtime/model/Transport.h"

#include "runtime/model/Noise.h"

#include <bit>
#include <cmath>

namespace lutsmith::model {

// The noise is e·u + e' - e''·S, so a weighted sum of coefficients has at most
// its squared weights times the peak of that noise's spectrum. No binary S
// peaks above 2N/π, which gives 0.41 kN². The key's noise e peaks above 100 N
// with probability under 2^-128, and u has variance 1/2, which gives 50 kN.
double publicKeyVariance(Ring ring) {
  return freshVariance(ring) * ring.lweDimension() * ring.polynomialSize;
}

double argumentVariance(const Parameters &parameters) {
  return parameters.publicKey ? publicKeyVariance(parameters.ring)
                              : freshVariance(parameters.ring);
}

double compressionVariance(const Parameters &parameters,
                           Compression compression) {
  if (compression.bits == 0)
    return 0;
  Ring ring = parameters.ring;
  // The body takes the mean of what the mask's rounding would add, which
  // leaves half of each word's error whatever the key's bit.
  double rounding = std::ldexp((1 + ring.lweDimension() / 4.0) / 12,
                               -2 * static_cast<int>(compression.bits));
  if (!compression.packed)
    return rounding;
  return rounding + packingVariance(ring, *parameters.trace,
                                    std::countr_zero(ring.polynomialSize));
}

} // namespace lutsmith::model
