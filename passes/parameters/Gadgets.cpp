#include "passes/parameters/Gadgets.h"

#include "runtime/model/Charges.h"
#include "runtime/model/Noise.h"
#include "runtime/model/Rotating.h"

namespace lutsmith::parameters {

using model::Gadget;

/// Of the gadgets with these levels and at most `maxBits` bits.
template <class Variance>
static Gadget quietest(uint32_t levels, uint32_t maxBits, Variance variance) {
  Gadget best{1, levels};
  double least = variance(best);
  for (uint32_t base = 2; base <= model::maxBaseLog && base * levels <= maxBits;
       ++base)
    if (double next = variance({base, levels}); next < least) {
      least = next;
      best.baseLog = base;
    }
  return best;
}

/// One gadget for each number of levels, and each limit on its bits, for as
/// long as the noise keeps falling.
template <class Variance>
static std::vector<Gadget> usefulGadgets(const std::vector<uint32_t> &maxBits,
                                         Variance variance) {
  // A costlier gadget is tried only if it leaves under this share of the noise.
  constexpr double worthwhile = 0.7;
  std::vector<Gadget> result;
  for (uint32_t levels = 1; levels <= maxLevels; ++levels)
    for (uint32_t bits : maxBits)
      if (Gadget next = quietest(levels, bits, variance);
          result.empty() ||
          variance(next) < worthwhile * variance(result.back()))
        result.push_back(next);
  return result;
}

/// Past each of these bits, a rotation is slower with the same levels.
static std::vector<uint32_t> bitsWhereSlowing(model::Rotating way) {
  if (way == model::Rotating::InCompactBlocksOf4)
    return {model::maxBitsForNarrowMasks, 63};
  // A key that is not in blocks is faster if its accumulator fits 32 bits.
  return model::blockLengthOf(way) > 1 ? std::vector{63u}
                                       : std::vector{32u, 63u};
}

Gadgets::Gadgets(model::Ring ring) : ring(ring) {
  constexpr Gadget anyGadget{4, 4};
  for (size_t way = 0; way < rotations.size(); ++way)
    rotations[way] = usefulGadgets(
        bitsWhereSlowing(model::Rotating(way)), [&](Gadget gadget) {
          model::SmallKey key{.dimension = typicalDimension,
                              .rotation = gadget,
                              .rotating = model::Rotating(way)};
          return model::rotationVariance(ring, key).total();
        });
  constexpr Gadget fine{6, 8};
  traces = usefulGadgets({63}, [&](Gadget gadget) {
    return model::cmuxVariance(ring, gadget, {anyGadget, fine}).keys;
  });
  schemeSwitches = usefulGadgets({63}, [&](Gadget gadget) {
    return model::cmuxVariance(ring, traces.back(), {anyGadget, gadget}).keys;
  });
  privateSwitches = usefulGadgets({63}, [&](Gadget gadget) {
    return model::cmuxVariance(ring, {}, {anyGadget, {}, gadget}).keys;
  });
}

Gadgets &Gadgets::of(model::Ring ring) {
  thread_local std::map<model::Ring, Gadgets> cache;
  return cache.try_emplace(ring, ring).first->second;
}

Gadgets::KeySwitch Gadgets::keySwitchWith(model::SmallKey key,
                                          Gadget gadget) const {
  key.keySwitch = gadget;
  return {gadget, model::keySwitchCharge(ring, key) *
                      model::keySwitchVariance(ring, key)};
}

Gadgets::KeySwitch Gadgets::findKeySwitch(model::SmallKey key,
                                          uint32_t levels) const {
  auto variance = [&](Gadget gadget) {
    key.keySwitch = gadget;
    return model::keySwitchVariance(ring, key);
  };
  // The variance has one minimum.
  Gadget gadget{1, levels};
  while (gadget.bits() + levels <= model::smallModulusLog &&
         variance({gadget.baseLog + 1, levels}) < variance(gadget))
    ++gadget.baseLog;
  return keySwitchWith(key, gadget);
}

} // namespace lutsmith::parameters
