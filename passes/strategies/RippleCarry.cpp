// Each column's sum is looked up twice, for its digit and for its carry.
#include "passes/strategies/Sums.h"

namespace lutsmith::plan {
namespace {

struct RippleCarry final : Adder {
  std::string_view name() const override { return "ripple-carry"; }
  std::optional<Carry> carry() const override { return Carry::Tables; }
};

} // namespace

const Strategy &rippleCarryStrategy() {
  static const RippleCarry strategy;
  return strategy;
}

} // namespace lutsmith::plan
