// A product by a value that the server knows scales a ciphertext.
#include "passes/plan/Strategy.h"

namespace lutsmith::plan {
namespace {

struct ClearWeights final : Strategy {
  std::string_view name() const override { return "clear-weights"; }
  unsigned traits() const override { return MakesWords; }

  bool appliesTo(const Site &site) const override {
    if (!site.is(Operator::Mul) || site.isLinear())
      return false;
    const Site &a = *site.operands[0], &b = *site.operands[1];
    return (a.clear || b.clear) &&
           a.range.width() + b.range.width() <= maxWordBits;
  }

  Ref emit(const Site &site, Operands x) const override {
    Builder &builder = x[0]->builder;
    bool firstIsClear = site.operands[0]->clear;
    Wire product =
        builder.scale(x[firstIsClear]->whole(), x[!firstIsClear]->whole());
    return fromWord(builder, product - int64_t(site.range.low), site.range,
                    site.lanes);
  }
};

} // namespace

const Strategy &clearWeightsStrategy() {
  static const ClearWeights strategy;
  return strategy;
}

} // namespace lutsmith::plan
