// With each bit in a ciphertext of its own, at half a turn, XOR is an addition.
#include "passes/plan/Strategy.h"

namespace lutsmith::plan {
namespace {

struct XorAdd final : Strategy {
  std::string_view name() const override { return "xor-add"; }

  bool appliesTo(const Site &site) const override {
    return site.is(Operator::Xor);
  }

  Ref emit(const Site &site, Operands x) const override {
    Builder &builder = x[0]->builder;
    auto bit = [&](Field field) {
      return builder.residue(x[0]->field(field) + x[1]->field(field), 1);
    };
    return fromBits(builder, 1, bit, site.range, site.lanes);
  }
};

} // namespace

const Strategy &xorAddStrategy() {
  static const XorAdd strategy;
  return strategy;
}

} // namespace lutsmith::plan
