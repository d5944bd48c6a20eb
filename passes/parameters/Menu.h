// What the search may choose from in one ring, once the pins are applied.
#pragma once

#include "passes/parameters/Gadgets.h"
#include "passes/parameters/Pins.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Sequence.h"

namespace lutsmith::parameters {

/// Lists are by rising cost. `key` is the index of a small key.
class Menu {
public:
  Menu(model::Ring ring, const Pins &pins);

  llvm::ArrayRef<model::Gadget> traces, schemeSwitches;
  llvm::ArrayRef<model::Gadget> rotations(size_t key) const;
  llvm::iota_range<uint32_t> selectorLevels() const;
  llvm::iota_range<uint32_t> dimensions(size_t key) const;
  llvm::iota_range<uint32_t> keySwitchLevels(size_t key) const;
  Gadgets::KeySwitch keySwitch(size_t key, uint32_t dimension,
                               uint32_t levels) const {
    return key < pins.smallKeys.size() ? pinnedKeySwitch(key, dimension, levels)
                                       : gadgets.keySwitch(dimension, levels);
  }
  /// The first of each list.
  model::SmallKey cheapest(size_t key) const;

private:
  Gadgets::KeySwitch pinnedKeySwitch(size_t key, uint32_t dimension,
                                     uint32_t levels) const;

  model::Ring ring;
  const Pins &pins;
  Gadgets &gadgets;
};

} // namespace lutsmith::parameters
