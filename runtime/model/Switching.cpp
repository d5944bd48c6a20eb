// Noise, time and size of the key switch into a small key.
#include "runtime/model/CostTerms.h"
#include "runtime/model/NoiseTerms.h"
#include "runtime/model/Security.h"

namespace lutsmith::model {

double keySwitchVariance(Ring ring, const SmallKey &key) {
  Gadget gadget = key.keySwitch;
  double keys =
      gadget.levels * digitMeanSquare(gadget) * noiseOf(key).variance();
  return ring.lweDimension() * (keys + roundingVariance(gadget.bits()) / 2) +
         roundingVariance(smallModulusLog);
}

Cost keySwitchCost(Ring ring, const SmallKey &key) {
  int64_t words =
      int64_t{ring.lweDimension()} * gadget.levels * (key.dimension + 1);
  // A digit of zero skips its row, which saves about half of the row's time.
  words -= words >> (gadget.baseLog + 1);
  return {words * 20 / 1000, words * 180 / 1000};
}

uint64_t keySwitchKeyBytes(Ring ring, const SmallKey &key) {
  return uint64_t{ring.lweDimension()} * key.keySwitch.levels *
         sizeof(uint64_t);
}

} // namespace lutsmith::model
