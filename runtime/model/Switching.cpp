// Noise, time and size of the key switch into a small key.
#include "runtime/model/CostTerms.h"
#include "runtime/model/NoiseTerms.h"
#include "runtime/model/Security.h"

namespace lutsmith::model {

double keySwitchVariance(Ring ring, const SmallKey &key) {
  Gadget gadget = key.keySwitch;
  double row = noiseOf(key).variance();
  double word = roundingVariance(smallModulusLog), result = word;
  if (key.switching == Switching::InRing) {
    // The secret meets two more roundings: of the result's mask, and of the
    // key's spectra, which are held in steps of M words.
    double throughKey = word * key.dimension / 2;
    result += throughKey;
    row += 2 * smallRingSize * throughKey;
  }
  double keys = gadget.levels * digitMeanSquare(gadget) * row;
  return ring.lweDimension() * (keys + roundingVariance(gadget.bits()) / 2) +
         result;
}

Cost keySwitchCost(Ring ring, const SmallKey &key) {
  Gadget gadget = key.keySwitch;
  int64_t rows = int64_t{ring.lweDimension()} * gadget.levels;
  int64_t words = rows * (key.dimension + 1);
  struct Rates {
    Picoseconds perItem, perPass;
  };
  // For each word of the key.
  constexpr Rates inRing{Picoseconds(5), Picoseconds(9)},
      seeded{Picoseconds(34), Picoseconds(235)},
      expanded{Picoseconds(20), Picoseconds(180)};
  // In the ring, the transforms of the digits and of the result come on top.
  constexpr Duration perRow = 1ns, perResultWord = 7ns;
  if (key.switching == Switching::InRing)
    return {rounded(words * inRing.perItem) + rows * perRow +
                key.dimension * perResultWord,
            rounded(words * inRing.perPass)};
  // A digit of zero skips its row, which saves about half of the row's time.
  int64_t used = words - (words >> (gadget.baseLog + 1));
  if (key.switching == Switching::Seeded)
    return {rounded(used * seeded.perItem), rounded(words * seeded.perPass)};
  return {rounded(used * expanded.perItem), rounded(used * expanded.perPass)};
}

ByteCount keySwitchKeyBytes(Ring ring, const SmallKey &key) {
  // In the ring too, a mask word has one body for each level.
  return ByteCount::ofWords(uint64_t{ring.lweDimension()} *
                            key.keySwitch.levels);
}

} // namespace lutsmith::model
