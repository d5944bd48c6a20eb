#include "tests/fhe/FormulaCheck.h"

#include "passes/strategies/machines/FormulaMachine.h"

#include <gtest/gtest.h>

namespace lutsmith::test {
namespace {

using namespace plan;

bool bitOf(const Integer &value, unsigned bit) {
  return shiftRight(value, bit).lowWord() & 1;
}

Integer byGates(const Circuit &circuit, const Tensor &sources) {
  std::vector<bool> outputs;
  auto isSet = [&](Literal x) { return outputs[x.gate()] != x.isInverted(); };
  auto sum = [&](const Heap &heap) {
    Integer total = heap.constant;
    for (const auto &[bit, weight] : heap.terms)
      total += isSet(bit) ? weight : 0;
    return total;
  };
  for (uint32_t index = 0; index < circuit.gates.size(); ++index) {
    const Gate &gate = circuit.gates[index];
    unsigned row = 0;
    for (auto [place, operand] : llvm::enumerate(gate.operands))
      row |= isSet(operand) << place;
    outputs.push_back(
        gate.kind == Gate::Input        ? bitOf(sources[gate.source], gate.bit)
        : gate.kind == Gate::IsNegative ? sum(gate.heap) < 0
        : gate.kind == Gate::IsZero     ? sum(gate.heap) == 0
                                        : row && gate.function() >> row & 1);
  }
  return sum(circuit.heap);
}

Integer byDiagram(const Formula &formula, const Tensor &sources,
                  unsigned digitBits) {
  std::vector<uint64_t> coding;
  std::vector<bool> selectors;
  for (auto [source, value] : llvm::zip(formula.sources, sources)) {
    unsigned bits = formula.inputs[source.input]->range.width();
    for (unsigned shift = 0; shift < bits; shift += digitBits) {
      unsigned width = coding.emplace_back(std::min(digitBits, bits - shift));
      unsigned digit = lowBits(shiftRight(value, shift), width).lowWord();
      for (unsigned place = 0; place < width; ++place)
        selectors.push_back(selectorCode(digit, width) >> place & 1);
    }
    coding.push_back(0);
  }
  selectors.push_back(false);
  auto machine = formula.circuit->remembered<Machine>(
      {uint64_t(&formula), digitBits}, [&] {
        Heap heap = formula.circuit->heap;
        heap.constant = formula.constant;
        return MachineWriter(formula.circuit->gates, coding)
            .writeBits(heap, formula.wrapBits);
      });
  // The arcs emit disjoint bits.
  Machine::Arc arc = machine->root;
  Integer total = arc.emitted;
  while (arc.branch >= 0) {
    const Machine::Branch &branch = machine->branches[arc.branch];
    arc = selectors[branch.selector] ? branch.ifTrue : branch.ifFalse;
    total = bitOr(total, arc.emitted);
  }
  return total;
}

} // namespace

FormulaCheck::FormulaCheck(mlir::ModuleOp module) {
  EXPECT_TRUE(mlir::succeeded(readModule(module, source)));
  mlir::Block &body = source.functions[0].front();
  llvm::append_range(values, body.getArguments());
  for (mlir::Operation &op : body.without_terminator())
    values.push_back(op.getResult(0));
  for (Reach reach : allReaches)
    for (auto &[site, formula] : findFormulas(source.graph, reach))
      formulas.push_back(std::move(formula));
}

void FormulaCheck::check(const Interpreter &run, unsigned digitBits) const {
  const FormulaLowering &diagrams = *findStrategy("fused-automaton")->formulas;
  for (const Formula &formula : formulas)
    for (auto [lane, expected] :
         llvm::enumerate(run[values[formula.site->id]])) {
      Tensor sources;
      for (const auto &[input, lanes] : formula.sources)
        sources.push_back(run[values[formula.inputs[input]->id]]
                             [lanes ? lanes->columns[lane] : lane]);
      Integer sum = formula.constant + byGates(*formula.circuit, sources);
      ASSERT_EQ(formula.wrapBits ? lowBits(sum, formula.wrapBits) : sum,
                expected)
          << "site " << formula.site->id;
      try {
        if (diagrams.appliesTo(formula) && !tooLarge.contains(&formula)) {
          ASSERT_EQ(byDiagram(formula, sources, digitBits), expected)
              << "site " << formula.site->id;
        }
      } catch (const Unsuitable &) {
        tooLarge.insert(&formula);
      }
    }
}

} // namespace lutsmith::test
