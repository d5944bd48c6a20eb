// Sums that only gather their operands' limbs. The carries wait for a reader
// that needs digits, so a run of sums propagates them once.
#include "passes/strategies/Sums.h"

namespace lutsmith::plan {
namespace {

struct DelayedCarry final : Strategy {
  std::string_view name() const override { return "delayed-carry"; }
  unsigned traits() const override { return LeadsPlans; }
  bool appliesTo(const Site &site) const override { return site.isLinear(); }

  Ref emit(const Site &site, Operands operands) const override {
    return sumByColumns(site, operands, usualCarry(operands[0]));
  }
};

} // namespace

const Strategy &delayedCarryStrategy() {
  static const DelayedCarry strategy;
  return strategy;
}

} // namespace lutsmith::plan
