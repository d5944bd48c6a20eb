// Operations in which no digit affects another: a lookup for each.
#include "passes/strategies/Strategy.h"

namespace lutsmith::plan {
namespace {

EncodedRef bitwise(const Site &site, const EncodedRef &a, const EncodedRef &b) {
  Builder &builder = a->builder;
  // Beside a constant, or a bit, the other digit can be wider.
  unsigned narrower = std::min(a->range.isPoint() ? 0 : a->range.width(),
                               b->range.isPoint() ? 0 : b->range.width());
  unsigned width =
      builder.lookupBits() - std::min(narrower, (builder.lookupBits() + 1) / 2);
  if (narrower && (a->range.low < 0 || b->range.low < 0))
    width = builder.lookupBits() / 2;
  auto digit = [&](Field field) {
    return lookup(
        builder, a->field(field), b->field(field),
        [&](int64_t x, int64_t y) { return int64_t(evaluate(site.op, x, y)); });
  };
  return fromBits(builder, std::min(width, builder.digitBits()), digit,
                  site.range, site.lanes);
}

struct Digitwise final : OpLowering {
  bool appliesTo(const Site &site) const override {
    return site.kind == Kind::Select || site.is(Operator::Equal) ||
           site.is(Operator::And) || site.is(Operator::Or) ||
           site.is(Operator::Xor);
  }

  EncodedRef emit(const Site &site, Operands x) const override {
    if (site.kind == Kind::Select)
      return select(x[0]->whole(), x[1], x[2], site.range);
    if (site.is(Operator::Equal))
      return isEqual(x[0], x[1]);
    if (!site.is(Operator::Xor) && x[0]->range == Range{0, 1} &&
        x[1]->range == Range{0, 1})
      return joinTruths(x[0], x[1], site.is(Operator::And));
    return bitwise(site, x[0], x[1]);
  }
};

} // namespace

extern const Strategy digitwiseStrategy{
    .name = "digitwise",
    .needs = "a selection, an equality or a bitwise operation",
    .ops = &instance<Digitwise>,
};

} // namespace lutsmith::plan
