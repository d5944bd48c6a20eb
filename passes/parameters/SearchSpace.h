// What the search may choose from in one ring, once the pins and the user's
// preferences are applied.
#pragma once

#include "passes/parameters/Gadgets.h"
#include "passes/parameters/Search.h"
#include "runtime/model/Noise.h"
#include "runtime/model/Security.h"

namespace lutsmith::parameters {

/// Lists are by rising cost. `key` is the index of a small key.
class SearchSpace {
public:
  using List = llvm::ArrayRef<model::Gadget>;
  using Numbers = llvm::iota_range<uint32_t>;

  SearchSpace(model::Ring ring, const Limits &limits)
      : pins(limits.pins), techniques(limits.techniques),
        gadgets(Gadgets::of(ring)) {}

  List traces() const {
    return pins.trace ? List(*pins.trace) : List(gadgets.traces);
  }
  List schemeSwitches() const {
    return pins.switchesScheme() ? List(pins.selectors->schemeSwitch)
                                 : List(gadgets.schemeSwitches);
  }
  List privateSwitches() const {
    return pins.switchesPrivately() ? List(pins.selectors->privateSwitch)
                                    : List(gadgets.privateSwitches);
  }
  List rotations(size_t key, model::Rotating way) const {
    if (pins.smallKey(key).rotation.levels)
      return pins.smallKeys[key].rotation;
    return gadgets.rotations[size_t(way)];
  }
  Numbers selectorLevels() const {
    return pinnedOrUpTo(pins.selectorGadget().levels, maxLevels);
  }
  Numbers keySwitchLevels(size_t key) const {
    return pinnedOrUpTo(pins.smallKey(key).keySwitch.levels,
                        maxKeySwitchLevels);
  }

  llvm::SmallVector<model::Switching, 3> switchings(size_t key) const {
    using enum model::Switching;
    if (pins.fixesSwitching[key])
      return {pins.smallKeys[key].switching};
    llvm::SmallVector<model::Switching, 3> allowed;
    for (model::Switching way : {InRing, Expanded, Seeded})
      if (techniques.prefers(techniqueOf(way)))
        return {way};
      else if (!techniques.forbids(techniqueOf(way)))
        allowed.push_back(way);
    return allowed;
  }

  /// The dimensions, in multiples of model::dimensionStep.
  Numbers steps(size_t key, model::Switching switching,
                model::Rotating way) const {
    uint32_t step = model::dimensionStep(switching),
             pinned = pins.smallKey(key).dimension;
    uint32_t least = model::minSecureDimension, most = maxSearchedDimension;
    if (pinned)
      least = most = pinned;
    else if (model::blockLengthOf(way) > 1)
      least = model::minBlockKeyDimension, most = model::maxBlockKeyDimension;
    return llvm::seq((least + step - 1) / step, most / step + 1);
  }

  /// For the dimension and the switching of `trial`.
  Gadgets::KeySwitch keySwitch(size_t key, const model::SmallKey &trial,
                               uint32_t levels) const {
    if (key < pins.smallKeys.size() && pins.smallKeys[key].keySwitch.levels)
      return gadgets.keySwitchWith(trial, pins.smallKeys[key].keySwitch);
    return trial.log2Noise ? gadgets.findKeySwitch(trial, levels)
                           : gadgets.keySwitch(trial, levels);
  }

  /// No slower than any key that rotates so.
  model::SmallKey cheapest(size_t key, model::Rotating way) const {
    uint32_t dimension = *steps(key, model::Switching::Expanded, way).begin();
    return {dimension,
            {1, 1},
            rotations(key, way).front(),
            pins.smallKey(key).log2Noise,
            switchings(key).front(),
            way};
  }

private:
  static Numbers pinnedOrUpTo(uint32_t pinned, uint32_t most) {
    return pinned ? llvm::seq(pinned, pinned + 1) : llvm::seq(1u, most + 1);
  }

  const Pins &pins;
  const Techniques &techniques;
  Gadgets &gadgets;
};

/// The variance that the switches before a group of rotations may add.
struct NoiseBudget {
  const RotationGroup *group;
  double variance;
};

struct KeyFit {
  model::SmallKey key;
  /// For each budget.
  llvm::SmallVector<uint32_t, 8> extensionLogs;
  /// Never, if nothing fits.
  Time time = Time::never();
};

/// The fastest key switch, dimension and extensions for one key's rotations,
/// given all the other parameters.
KeyFit fitKey(const model::Parameters &parameters, size_t index,
              llvm::ArrayRef<NoiseBudget> budgets, const SearchSpace &space,
              const Calibration &speeds);

/// One way for each small key.
using RotationMethods = std::array<model::Rotating, maxSmallKeys>;

enum class KeyKind { InBlocks, Uniform };

/// Whether the options and the rotations leave any key free to be in blocks.
bool mayUseBlocks(const Demand &demand, const Limits &limits);

/// The ways of rotating that are worth a search, the likeliest first.
llvm::SmallVector<RotationMethods, 4> rotationMethodsFor(const Demand &demand,
                                                         model::Ring ring,
                                                         const Limits &limits,
                                                         KeyKind kind);

} // namespace lutsmith::parameters
