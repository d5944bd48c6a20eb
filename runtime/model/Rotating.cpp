// Noise, time and size of a blind rotation.
#include "runtime/model/CostTerms.h"
#include "runtime/model/NoiseTerms.h"

#include <algorithm>

namespace lutsmith::model {

double modulusSwitchVariance(const SmallKey &key, uint32_t resolutionLog) {
  return key.dimension * roundingVariance(resolutionLog) / 4;
}

bool hasNarrowAccumulator(Gadget rotation) {
  return rotation.bits() <= 32 && rotation.baseLog >= 8;
}

PolynomialVariance rotationVariance(Ring ring, const SmallKey &key) {
  Gadget gadget = key.rotation;
  // Only the key bits that are one pass the decomposition's rounding on.
  double rounding = roundingVariance(gadget.bits()) / 2;
  if (hasNarrowAccumulator(gadget)) {
    // Every product is rounded to 32 bits. Rounding those words again meets
    // ties, or is exact.
    double word = roundingVariance(32);
    rounding = gadget.bits() == 32 ? word : rounding + 2 * word;
  }
  PolynomialVariance product =
      productVariance(ring, gadget, ring.glweDimension + 1);
  PolynomialVariance rounded = throughSecret(ring, rounding);
  return {key.dimension * (product.white + rounded.white),
          key.dimension * (product.coloured + rounded.coloured)};
}

Cost rotationCost(Ring ring, const SmallKey &key, uint32_t extensionLog) {
  Gadget gadget = key.rotation;
  int64_t plain = key.dimension * productCost(ring, gadget, columnsOf(ring),
                                              !hasNarrowAccumulator(gadget));
  // Sorting leaves 2/3 + 1/(3η²) of the η products for each key bit.
  int64_t extension = int64_t{1} << extensionLog;
  int64_t arithmetic =
      plain * (2 * extension * extension + 1) / (3 * extension);
  // The key streams in behind the arithmetic, and slows it a little.
  int64_t streaming =
      key.dimension * matrixSize(ring, gadget, columnsOf(ring)) * 480 / 1000;
  int64_t stalls = std::max(streaming - arithmetic, streaming / 10);
  return extensionLog == 0 ? Cost{arithmetic, stalls}
                           : Cost{arithmetic + stalls, 0};
}

uint64_t rotationKeyBytes(Ring ring, const SmallKey &key) {
  return key.dimension * directSelectorBytes(ring, key.rotation);
}

} // namespace lutsmith::model
