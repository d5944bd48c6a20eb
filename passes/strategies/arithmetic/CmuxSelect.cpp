// A selection by one circuit bootstrap of its condition, and then a CMux for
// each digit. However wide the value is, it takes no further rotation.
#include "passes/strategies/Strategy.h"

namespace lutsmith::plan {
namespace {

/// Which factor of a product is 0 or 1.
std::optional<size_t> maskOf(const Site &site) {
  for (size_t i : {0, 1})
    if (site.is(Operator::Mul) && !site.isLinear() &&
        site.operands[i]->range == Range{0, 1})
      return i;
  return std::nullopt;
}

struct CmuxSelect final : OpLowering {
  bool appliesTo(const Site &site) const override {
    return !site.clear &&
           (site.kind == Kind::Select || site.is(Operator::Min) ||
            site.is(Operator::Max) || maskOf(site));
  }

  EncodedRef emit(const Site &site, Operands x) const override {
    if (site.kind == Kind::Select)
      return selectByCmux(x[0], x[1], x[2], site.range);
    if (std::optional<size_t> mask = maskOf(site))
      return selectByCmux(x[*mask], x[1 - *mask], constantLike(x[0], 0),
                          site.range);
    EncodedRef less =
        fromBit(x[0], isNegative(subtract(x[0], x[1]), usualCarry(x[0])));
    bool isMax = site.is(Operator::Max);
    return selectByCmux(less, x[isMax], x[!isMax], site.range);
  }
};

} // namespace

extern const Strategy cmuxSelectStrategy{
    .name = "cmux-select",
    .needs = "a selection, a minimum, a maximum or a product by a condition",
    .traits = LeadsPlans | ReadsSelectors,
    .ops = &instance<CmuxSelect>,
};

} // namespace lutsmith::plan
