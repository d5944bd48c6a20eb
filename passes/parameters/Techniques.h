// The strategies that are properties of keys. The search applies them, to
// whatever the other strategies emitted.
#pragma once

#include "passes/parameters/Demand.h"

#include "llvm/ADT/ArrayRef.h"

#include <bitset>
#include <string>

namespace lutsmith::parameters {

enum class Technique {
  BlockKey,
  Unfolded,
  Automorphism,
  RingKeySwitch,
  SeededKeySwitch,
  ClassicCircuitBootstrap,
};
inline constexpr std::array<std::string_view, 6> techniqueNames = {
    "block-key",       "unfolded",          "automorphism",
    "ring-key-switch", "seeded-key-switch", "classic-circuit-bootstrap"};

constexpr std::string_view nameOf(Technique technique) {
  return techniqueNames[size_t(technique)];
}
/// None for the plain ways.
std::optional<Technique> techniqueOf(model::Switching switching);
std::optional<Technique> techniqueOf(model::Rotating rotating);

/// Whether a key that rotates so can do rotations of this kind.
bool canRotate(model::Rotating rotating, const RotationKind &kind);

/// What the user prefers and forbids.
class Techniques {
public:
  Techniques() = default;
  /// Ignores the names of other strategies.
  Techniques(llvm::ArrayRef<std::string> preferred,
             llvm::ArrayRef<std::string> forbidden);

  bool prefers(std::optional<Technique> technique) const {
    return technique && preferred[size_t(*technique)];
  }
  bool forbids(std::optional<Technique> technique) const {
    return technique && forbidden[size_t(*technique)];
  }

  /// Why these preferences contradict each other; empty if they do not.
  std::string contradiction() const;
  /// "for 'name'" or "without 'name'", if the parameters go against a
  /// preference.
  std::string breachBy(const model::Parameters &parameters) const;

private:
  std::bitset<techniqueNames.size()> preferred, forbidden;
};

/// Whether keys that use the technique could do all of the demand's work that
/// it is meant for, and there is some.
bool appliesTo(Technique technique, const Demand &demand);

} // namespace lutsmith::parameters
