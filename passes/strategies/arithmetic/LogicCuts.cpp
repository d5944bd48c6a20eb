// Bitwise ops as the rotations that cover their gates; see logic/Mapping.h.
// Each bit is a ciphertext of its own, so XOR is an addition.
#include "passes/logic/Mapping.h"
#include "passes/strategies/Strategy.h"

namespace lutsmith::plan {
namespace {

class GateEmitter {
public:
  GateEmitter(const Gates &gates, const std::vector<GateCover> &covers,
              std::vector<EncodedRef> sources)
      : gates(gates), covers(covers), sources(std::move(sources)),
        wires(gates.size()) {}

  Wire wireOf(Literal literal) {
    std::optional<Wire> &wire = wires[literal.gate()];
    if (!wire)
      wire = make(literal.gate());
    return literal.isInverted() ? 1 - *wire : *wire;
  }

private:
  /// An XOR of wires and of rotations that are yet to be made.
  struct Parity {
    Wire sum;
    std::vector<const GateCover *> rotations;
  };

  void collect(const GateCover &cover, Parity &parity) {
    parity.sum += cover.flips;
    if (cover.table)
      parity.rotations.push_back(&cover);
    for (uint32_t gate : cover.xored)
      if (gates[gate].kind == Gate::Input || covers[gate].isShared)
        parity.sum += wireOf(Literal::ofGate(gate));
      else
        collect(covers[gate], parity);
  }

  /// The cover's table, XORed with `flip` by the same rotation.
  Wire rotate(const GateCover &cover, const Wire &flip) {
    const SumTable &table = *cover.table;
    Wire sum = flip << (table.precision - 1);
    for (auto [gate, weight] : llvm::zip(cover.summed, table.weights))
      sum += wireOf(Literal::ofGate(gate)) * weight;
    return builder.lookup(builder.residue(sum, table.precision),
                          [&](int64_t x) { return table.results >> x & 1; });
  }

  Wire make(uint32_t gate) {
    if (gates[gate].kind == Gate::Input)
      return sources[gates[gate].source]->field({gates[gate].bit, 1});
    Parity parity;
    collect(covers[gate], parity);
    if (parity.rotations.empty())
      return builder.residue(parity.sum, 1);
    for (const GateCover *other : llvm::drop_begin(parity.rotations))
      parity.sum += rotate(*other, 0);
    return rotate(*parity.rotations.front(), parity.sum);
  }

  const Gates &gates;
  const std::vector<GateCover> &covers;
  std::vector<EncodedRef> sources;
  Builder &builder = sources.front()->builder;
  std::vector<std::optional<Wire>> wires;
};

struct LogicCuts final : FormulaLowering {
  Reach reach() const override { return Reach::Bitwise; }

  EncodedRef emit(const Formula &formula, Operands inputs) const override {
    Builder &builder = inputs[0]->builder;
    const Circuit &circuit = *formula.circuit;
    unsigned precision = builder.lookupBits() + 1;
    auto covers = circuit.remembered<std::vector<GateCover>>({precision}, [&] {
      return coverGates(circuit.gates, circuit.heap, precision);
    });
    Heap heap = circuit.heap;
    heap.constant = formula.constant;
    std::optional<BitString> bits = heap.asBits();
    if (covers->empty() || !bits)
      throw Unsuitable("a gate is too wide for one bootstrap");
    GateEmitter emitter(circuit.gates, *covers, sourcesOf(formula, inputs));
    return fromBits(
        builder, 1,
        [&](Field field) { return emitter.wireOf((*bits)[field.shift]); },
        formula.site->range, formula.site->lanes);
  }
};

} // namespace

extern const Strategy logicCutsStrategy{
    .name = "logic-cuts",
    .needs = "bitwise operations",
    .traits = LeadsPlans,
    .formulas = &instance<LogicCuts>,
};

} // namespace lutsmith::plan
