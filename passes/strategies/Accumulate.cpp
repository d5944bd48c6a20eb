// Sums in ciphertexts as wide as they grow. They take no bootstrap, but the
// terms must be encrypted finely, and a reader of digits has to peel them off.
#include "passes/strategies/Sums.h"

namespace lutsmith::plan {
namespace {

struct Accumulate final : Strategy {
  std::string_view name() const override { return "accumulate"; }
  unsigned traits() const override { return LeadsPlans | MakesWords; }
  bool appliesTo(const Site &site) const override { return site.isLinear(); }

  Ref emit(const Site &site, Operands operands) const override {
    Builder &builder = operands[0]->builder;
    bool isOneWord = spanBits(site.range) <= maxWordBits;
    auto limbsOf = [&](const Ref &operand) {
      if (!isOneWord || spanBits(operand->range) > maxWordBits)
        return operand->number();
      Number word(operand->range.low);
      word.add(operand->word(), 0);
      return word;
    };

    Number sum;
    if (site.kind == Kind::Linear)
      for (const Limb &limb : limbsOf(operands[0]).withoutConstant())
        sum.add(builder.map(site.matrix, limb.wire, operands[0]->lanes),
                limb.shift);
    else
      for (auto [i, operand] : llvm::enumerate(operands))
        addMultiple(sum, limbsOf(operand), weightOf(site, i), widest);

    if (isOneWord)
      return fromWord(builder, sum.collapse(site.range), site.range,
                      site.lanes);
    sum.merge(builder, widest, 1);
    return fromNumber(builder, std::move(sum), site.range, site.lanes);
  }

  static constexpr int64_t widest = int64_t{1} << maxWordBits;
};

} // namespace

const Strategy &accumulateStrategy() {
  static const Accumulate strategy;
  return strategy;
}

} // namespace lutsmith::plan
