// For a given number of levels, the base with the least noise. Cost depends on
// the levels alone, so the search needs to try no other.
#pragma once

#include "runtime/model/Parameters.h"

#include <array>
#include <map>

namespace lutsmith::parameters {

inline constexpr uint32_t maxSearchedDimension = 1400;
inline constexpr uint32_t maxKeySwitchLevels = 16, maxLevels = 8;

/// Stands in for a small key whose dimension is not chosen yet.
inline constexpr uint32_t typicalDimension = 768;

class Gadgets {
public:
  explicit Gadgets(model::Ring ring);
  /// Computed once for each ring, and only as far as it is asked for.
  static Gadgets &of(model::Ring ring);

  struct KeySwitch {
    model::Gadget gadget;
    /// With the charge for an unlucky key.
    double variance = 0;
  };
  /// For a key whose noise follows the curve.
  const KeySwitch &keySwitch(const model::SmallKey &key, uint32_t levels) {
    std::vector<KeySwitch> &known =
        keySwitches[{key.switching, key.blockLength()}][levels - 1];
    size_t place = key.dimension / model::dimensionStep(key.switching);
    if (known.size() <= place)
      known.resize(place + 1);
    KeySwitch &entry = known[place];
    return entry.variance ? entry : entry = findKeySwitch(key, levels);
  }
  KeySwitch findKeySwitch(model::SmallKey key, uint32_t levels) const;
  KeySwitch keySwitchWith(model::SmallKey key, model::Gadget gadget) const;

  /// By rising cost and falling noise.
  std::array<std::vector<model::Gadget>, model::rotatingCount> rotations;
  std::vector<model::Gadget> traces, schemeSwitches, privateSwitches;

private:
  model::Ring ring;
  /// Indexed [switching, length of a block][levels - 1][steps of the
  /// dimension].
  std::map<std::pair<model::Switching, uint32_t>,
           std::array<std::vector<KeySwitch>, maxKeySwitchLevels>>
      keySwitches;
};

} // namespace lutsmith::parameters
