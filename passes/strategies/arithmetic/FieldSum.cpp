// Arithmetic on fields of one word that amounts to a weighted sum of bits; see
// `carve`. The bits are added up in one ciphertext.
#include "passes/strategies/Strategy.h"

namespace lutsmith::plan {
namespace {

struct FieldSum final : FormulaLowering {
  Reach reach() const override { return Reach::Arithmetic; }

  bool appliesTo(const Formula &formula) const override {
    const Circuit &circuit = *formula.circuit;
    return formula.isCarved && !formula.wrapBits &&
           spanBits(circuit.heap.range()) <= maxWordBits &&
           llvm::all_of(circuit.heap.terms, [&](const WeightedBit &term) {
             return circuit.gates[term.bit].kind == Gate::Input;
           });
  }

  EncodedRef emit(const Formula &formula, Operands inputs) const override {
    Builder &builder = inputs[0]->builder;
    std::vector<EncodedRef> sources = sourcesOf(formula, inputs);
    Wire sum;
    for (const auto &[literal, weight] : formula.circuit->heap.terms) {
      const Gate &gate = formula.circuit->gates[literal];
      Wire bit = sources[gate.source]->field({gate.bit, 1});
      sum = builder.compact(sum + (literal.isInverted() ? 1 - bit : bit) *
                                      int64_t(weight));
    }
    CarrySave total(formula.constant);
    total.add(sum, 0);
    const Site &site = *formula.site;
    return fromWord(builder, total.collapse(site.range), site.range,
                    site.lanes);
  }
};

} // namespace

extern const Strategy fieldSumStrategy{
    .name = "field-sum",
    .needs = "sums of fields that are masked out of one word",
    .traits = LeadsPlans,
    .formulas = &instance<FieldSum>,
};

} // namespace lutsmith::plan
