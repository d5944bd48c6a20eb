// For a given number of levels, the base with the least noise. Cost depends on
// the levels alone, so the search needs to try no other.
#pragma once

#include "runtime/model/Parameters.h"

#include <array>

namespace lutsmith::parameters {

inline constexpr uint32_t maxSmallDimension = 1400;
inline constexpr uint32_t maxKeySwitchLevels = 12, maxLevels = 8;

class Gadgets {
public:
  /// Computed once for each ring, and only as far as it is asked for.
  static Gadgets &of(model::Ring ring);

  struct KeySwitch {
    model::Gadget gadget;
    double variance = 0;
  };
  const KeySwitch &keySwitch(uint32_t dimension, uint32_t levels) {
    KeySwitch &entry = keySwitches[levels - 1][dimension];
    return entry.variance ? entry : entry = findKeySwitch(dimension, levels);
  }

  KeySwitch findKeySwitch(uint32_t dimension, uint32_t levels,
                          double log2Noise = 0) const;

  /// By rising cost and falling noise.
  std::vector<model::Gadget> rotations, traces, schemeSwitches;

private:
  explicit Gadgets(model::Ring ring);

  model::Ring ring;
  std::array<std::array<KeySwitch, maxSmallDimension + 2>, maxKeySwitchLevels>
      keySwitches;
};

} // namespace lutsmith::parameters
