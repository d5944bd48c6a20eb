// The names of what the parameter search decides, so that users can prefer and
// forbid them like any strategy.
#include "passes/plan/Strategy.h"

namespace lutsmith::plan {
namespace {

using parameters::Technique;

struct OfKeys final : Strategy {
  explicit OfKeys(Technique own) : own(own) {}
  Technique own;

  std::string_view name() const override { return nameOf(own); }
  std::optional<Technique> technique() const override { return own; }
};

} // namespace

const Strategy &unfoldedStrategy() {
  static const OfKeys strategy(Technique::Unfolded);
  return strategy;
}

const Strategy &automorphismStrategy() {
  static const OfKeys strategy(Technique::Automorphism);
  return strategy;
}

const Strategy &ringKeySwitchStrategy() {
  static const OfKeys strategy(Technique::RingKeySwitch);
  return strategy;
}

const Strategy &seededKeySwitchStrategy() {
  static const OfKeys strategy(Technique::SeededKeySwitch);
  return strategy;
}

const Strategy &classicCircuitBootstrapStrategy() {
  static const OfKeys strategy(Technique::ClassicCircuitBootstrap);
  return strategy;
}

} // namespace lutsmith::plan
