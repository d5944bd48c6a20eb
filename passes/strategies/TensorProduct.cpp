// A product of two ciphertexts as BFV takes it, with no rotation (Chillotti,
// Ligier, Orfila and Tap, "Improved Programmable Bootstrapping with Larger
// Precision and Efficient Arithmetic Circuits for TFHE").
#include "passes/plan/Strategy.h"

namespace lutsmith::plan {
namespace {

struct Tensor final : Strategy {
  std::string_view name() const override { return "tensor-product"; }
  unsigned traits() const override { return MakesWords | Speculative; }
  bool showsIn(const Node &node) const override {
    return node.as<TensorProduct>();
  }

  bool appliesTo(const Site &site) const override {
    return site.is(Operator::Mul) && !site.isLinear() &&
           !site.operands[0]->clear && !site.operands[1]->clear &&
           site.operands[0]->range.width() + site.operands[1]->range.width() <
               maxTensorPrecision;
  }

  Ref emit(const Site &site, Operands x) const override {
    Builder &builder = x[0]->builder;
    Wire a = x[0]->whole(), b = x[1]->whole();
    Wire product = builder.multiply(a, b);
    return fromWord(builder, product - int64_t(site.range.low), site.range,
                    site.lanes);
  }
};

} // namespace

const Strategy &tensorProductStrategy() {
  static const Tensor strategy;
  return strategy;
}

} // namespace lutsmith::plan
