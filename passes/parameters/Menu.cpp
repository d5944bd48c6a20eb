#include "passes/parameters/Menu.h"

#include "runtime/model/Noise.h"
#include "runtime/model/Security.h"

namespace lutsmith::parameters {

using model::Gadget;
using Range = llvm::iota_range<uint32_t>;

static Range pinnedOr(uint32_t pinned, uint32_t low, uint32_t end) {
  return pinned ? llvm::seq(pinned, pinned + 1) : llvm::seq(low, end);
}

Menu::Menu(model::Ring ring, const Pins &pins)
    : ring(ring), pins(pins), gadgets(Gadgets::of(ring)) {
  traces = gadgets.traces;
  if (pins.trace)
    traces = *pins.trace;
  schemeSwitches = gadgets.schemeSwitches;
  if (pins.liftsSelectors())
    schemeSwitches = pins.selectors->schemeSwitch;
}

llvm::ArrayRef<Gadget> Menu::rotations(size_t key) const {
  if (pins.smallKey(key).rotation.levels)
    return pins.smallKeys[key].rotation;
  return gadgets.rotations;
}

Range Menu::selectorLevels() const {
  return pinnedOr(pins.selectorGadget().levels, 1, maxLevels + 1);
}

Range Menu::dimensions(size_t key) const {
  return pinnedOr(pins.smallKey(key).dimension, model::minSecureDimension,
                  maxSmallDimension);
}

Range Menu::keySwitchLevels(size_t key) const {
  return pinnedOr(pins.smallKey(key).keySwitch.levels, 1,
                  maxKeySwitchLevels + 1);
}

Gadgets::KeySwitch Menu::pinnedKeySwitch(size_t key, uint32_t dimension,
                                         uint32_t levels) const {
  const model::SmallKey &pinned = pins.smallKeys[key];
  if (pinned.keySwitch.levels)
    return {pinned.keySwitch,
            model::keySwitchVariance(
                ring, {dimension, pinned.keySwitch, {}, pinned.log2Noise})};
  return pinned.dimension
             ? gadgets.findKeySwitch(dimension, levels, pinned.log2Noise)
             : gadgets.keySwitch(dimension, levels);
}

model::SmallKey Menu::cheapest(size_t key) const {
  return {*dimensions(key).begin(),
          {1, 1},
          rotations(key).front(),
          pins.smallKey(key).log2Noise};
}

} // namespace lutsmith::parameters
