// An approximate shift that drops the low limbs, carries and all, as long as
// together they are worth less than 1 in the result.
#include "passes/plan/Strategy.h"

namespace lutsmith::plan {
namespace {

struct Truncate final : Strategy {
  std::string_view name() const override { return "truncate"; }

  bool appliesTo(const Site &site) const override {
    return site.kind == Kind::ApproximateShift;
  }

  Ref emit(const Site &site, Operands x) const override {
    unsigned shift = site.shifts[0];
    if (x[0]->isSliced())
      return unpack(x[0], shift);
    std::vector<Limb> limbs = x[0]->number().limbs;
    std::ranges::stable_sort(limbs, {}, &Limb::shift);
    Number kept(x[0]->number().constant);
    Integer dropped;
    for (const Limb &limb : limbs) {
      Integer worth = shiftLeft(limb.wire.range.high, limb.shift);
      if (dropped + worth < powerOfTwo(shift))
        dropped += worth;
      else
        kept.add(limb.wire, limb.shift);
    }
    Range range{x[0]->range.low - dropped, x[0]->range.high};
    return unpack(fromNumber(x[0]->builder, kept, range, site.lanes), shift);
  }
};

} // namespace

const Strategy &truncateStrategy() {
  static const Truncate strategy;
  return strategy;
}

} // namespace lutsmith::plan
