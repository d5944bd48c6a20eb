// Neighbouring ops as one decision diagram, with no bootstrap between them:
// a sum and then a comparison, a comparison and then a selection, or a search
// through all the windows of a text.
#include "passes/strategies/machines/FormulaMachine.h"

namespace lutsmith::plan {
namespace {

struct FusedAutomaton final : FormulaLowering {
  Reach reach() const override { return Reach::Arithmetic; }

  bool appliesTo(const Formula &formula) const override {
    // Each read takes a branch for every value of the carry.
    constexpr uint64_t maxBranches = 1 << 12;
    const Circuit &circuit = *formula.circuit;
    return uint64_t{circuit.reads} * circuit.largestCarry <= maxBranches;
  }

  EncodedRef emit(const Formula &formula, Operands inputs) const override {
    const Circuit &circuit = *formula.circuit;
    SourceSelectors selectors(formula, inputs);
    std::vector<uint64_t> key = selectors.coding;
    const llvm::APInt &constant = formula.constant.twosComplement();
    key.insert(key.end(), constant.getRawData(),
               constant.getRawData() + constant.getNumWords());
    key.insert(key.end(), {constant.getNumWords(), formula.wrapBits});
    MachineRef machine = circuit.remembered<Machine>(std::move(key), [&] {
      Heap heap = circuit.heap;
      heap.constant = formula.constant;
      return MachineWriter(circuit.gates, selectors.coding)
          .writeBits(heap, formula.wrapBits);
    });
    return runMachine(inputs[0]->builder, machine, std::move(selectors.views),
                      formula.site->range, formula.site->lanes);
  }
};

} // namespace

extern const Strategy fusedAutomatonStrategy{
    .name = "fused-automaton",
    .needs = "sums, comparisons, selections or bitwise operations",
    .traits = LeadsPlans | ReadsSelectors,
    .formulas = &instance<FusedAutomaton>,
};

} // namespace lutsmith::plan
