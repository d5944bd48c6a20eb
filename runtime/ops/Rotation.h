// What the operations that rotate have in common. Each lane takes a key switch,
// a modulus switch and a blind rotation.
#pragma once

#include "runtime/model/Cost.h"
#include "runtime/ops/Variance.h"

namespace lutsmith::ops {

/// How several encrypted tables share the rotation by one input.
enum class Sharing : uint8_t { None, Ggsw, Unfolded };

/// All that decides the time and the noise of a rotation.
struct RotationKind {
  uint32_t key = 0;
  uint32_t precision = 0;
  uint32_t interleaveLog = 0;
  /// The parameter search picks one extension between these.
  uint32_t minExtensionLog = 0, maxExtensionLog = 0;
  /// A circuit bootstrap, whose interleave follows from the selectors' gadget.
  bool makesSelectors = false;
  Sharing sharing = Sharing::None;
  bool sanitizes = false;

  uint32_t boxes() const { return 1u << (precision - 1); }
  /// The noise that the input gains before it is switched.
  Variance addedToInput() const {
    return Variance::of(Rerandomization, sanitizes);
  }
  auto operator<=>(const RotationKind &) const = default;
};

/// How many accumulators one lane rotates, if it has so many encrypted tables.
uint32_t accumulatorsOf(const RotationKind &kind,
                        const model::Parameters &parameters, uint32_t tables);

/// For one lane.
struct RotationCost {
  model::Cost switching, rotating;
  /// How many times `rotating.perItem` counts.
  uint32_t rows = 1;
  /// Of sanitising the result, or of making a Ggsw of the rotated rows.
  model::Duration finishing{};
  /// Of the product of each table by that Ggsw.
  model::Duration perTable{};
  /// Of each table after the first, on an unfolded key.
  model::Duration perFurtherTable{};
};

/// On `key`, in place of the one that the parameters have.
RotationCost costOf(const RotationKind &kind,
                    const model::Parameters &parameters,
                    const model::SmallKey &key, uint32_t extensionLog);

/// log2 of the steps a turn that the modulus switch rounds the input to.
uint32_t resolutionLog(const RotationKind &kind,
                       const model::Parameters &parameters,
                       uint32_t extensionLog);

/// What the two switches add to the input's variance.
struct SwitchingNoise {
  double keySwitch, modulusSwitch;
  /// Their sum, with the safety margins of model/Charges.h.
  double charged;

  double total() const { return keySwitch + modulusSwitch; }
};
SwitchingNoise switchingNoise(const RotationKind &kind,
                              const model::Parameters &parameters,
                              uint32_t extensionLog);

} // namespace lutsmith::ops
