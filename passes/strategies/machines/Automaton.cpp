// Decision diagrams and weighted automata as networks of CMuxes (Chillotti,
// Gama, Georgieva and Izabachène, "Faster Packed Homomorphic Operations and
// Efficient Circuit Bootstrapping for TFHE"). Once a value's bits are
// selectors, each further operation on it costs a fraction of a rotation.
#include "passes/strategies/machines/Automaton.h"
#include "passes/strategies/tables/PackedTable.h"

namespace lutsmith::plan {
namespace {

/// The pairs of blocks grow with the square of this.
constexpr unsigned maxFactorBits = 256;
/// A smaller table takes few CMuxes however it is packed, and a diagram is
/// built by visiting every entry.
constexpr unsigned leastDiagramBits = 14, maxDiagramBits = 20;

/// Branches on the highest digits first, with the inputs interleaved.
Machine diagramOf(const Table &table, llvm::ArrayRef<Address> addresses) {
  struct Level {
    size_t input;
    unsigned shift, width;
    uint32_t firstSelector;
  };
  std::vector<Level> levels;
  uint32_t selector = 0;
  for (auto [input, address] : llvm::enumerate(addresses))
    for (unsigned shift = 0; unsigned width : address.widths) {
      levels.push_back({input, shift, width, selector});
      shift += width;
      selector += width;
    }
  std::ranges::stable_sort(levels, {}, &Level::shift);

  Machine machine;
  llvm::SmallVector<uint64_t> bits(addresses.size());
  auto below = [&](auto &self, size_t count) -> Machine::Arc {
    if (count == 0)
      return {-1, table.at(0, table.indexOfBits(bits))};
    const Level &level = levels[count - 1];
    uint64_t &own = bits[level.input], above = own;
    Machine::Arc arc = machine.branchOnCode(
        level.firstSelector, level.width, [&](uint32_t code) {
          own = above | digitOfCode(code, level.width) << level.shift;
          return self(self, count - 1);
        });
    own = above;
    return arc;
  };
  machine.finish(below(below, levels.size()));
  return machine;
}

struct Automaton final : OpLowering, TableLowering {
  bool appliesTo(const Site &site) const override {
    if (site.is(Operator::Mul) && !site.isLinear())
      return site.operands[0]->range.width() *
                 site.operands[1]->range.width() <=
             maxFactorBits * maxFactorBits;
    return site.kind == Kind::Automaton || site.kind == Kind::Forest ||
           hasTransducer(site);
  }

  EncodedRef emit(const Site &site, Operands x) const override {
    if (site.kind == Kind::Automaton)
      return runWeightedAutomaton(site, x[0]);
    if (site.kind == Kind::Forest)
      return runForest(site, x[0]);
    return hasTransducer(site) ? runTransducer(site, x)
                               : multiplyByTables(site, *x[0], *x[1]);
  }

  bool appliesTo(const Table &table) const override {
    return table.variants.count == 1 && table.bits() <= maxDiagramBits;
  }

  bool suits(const Table &table) const override { return table.isWritten(); }

  bool competesFor(const Table &table) const override {
    return suits(table) && table.bits() >= leastDiagramBits &&
           table.isRepetitive();
  }

  EncodedRef emit(const Table &table, Operands inputs) const override {
    const Site &site = table.site();
    std::vector<Address> addresses;
    std::vector<View> selectors;
    std::vector<uint64_t> coding{uint64_t(&table)};
    for (const EncodedRef &input : inputs) {
      const Address &address = addresses.emplace_back(*input);
      llvm::append_range(selectors, address.selectors);
      llvm::append_range(coding, address.widths);
    }
    MachineRef machine = site.remembered<Machine>(
        coding, [&] { return diagramOf(table, addresses); });
    return runMachine(inputs[0]->builder, machine, std::move(selectors),
                      site.range, site.lanes);
  }
};

} // namespace

extern const Strategy automatonStrategy{
    .name = "automaton",
    .needs = "an automaton, integer arithmetic or a table of up to 20 bits",
    .traits = LeadsPlans | ReadsSelectors,
    .ops = &instance<Automaton>,
    .tables = &instance<Automaton>,
};

} // namespace lutsmith::plan
