// An approximate shift in one rotation, which treats the low bits as noise.
#include "passes/plan/Strategy.h"

namespace lutsmith::plan {
namespace {

struct RoughRound final : Strategy {
  std::string_view name() const override { return "rough-round"; }

  bool appliesTo(const Site &site) const override {
    if (site.kind != Kind::ApproximateShift || site.clear)
      return false;
    const Range &range = site.operands[0]->range;
    return site.shifts[0] > 0 && site.shifts[0] < maxWordBits &&
           spanBits(range) <= maxWordBits &&
           shiftRight(range, site.shifts[0]).size() + 2 <= 1 << maxLookupBits;
  }

  Ref emit(const Site &site, Operands x) const override {
    Builder &builder = x[0]->builder;
    unsigned shift = site.shifts[0];
    const Integer &low = x[0]->range.low;
    Number result(shiftRight(low, shift));
    Wire word = x[0]->word() + int64_t(lowBits(low, shift));
    if (word.isConstant() || builder.isPlain(word))
      return unpack(x[0], shift);
    result.add(builder.roughShift(word, shift), 0);
    return fromNumber(builder, std::move(result), site.range, site.lanes);
  }
};

} // namespace

const Strategy &roughRoundStrategy() {
  static const RoughRound strategy;
  return strategy;
}

} // namespace lutsmith::plan
