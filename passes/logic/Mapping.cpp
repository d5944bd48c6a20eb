// Technology mapping with priority cuts (Mishchenko, Cho, Chatterjee and
// Brayton, "Combinational and Sequential Mapping with Priority Cuts").
//
// A cut of a gate is a few earlier gates that decide it. Each gate keeps its
// cheapest cuts, and its readers combine those. A cut costs one rotation for
// the part of its function that is not an XOR, plus its share of the costs of
// its gates. So (a & b) ^ (a & c) ^ (b & c) takes one rotation, not three.
#include "passes/logic/Mapping.h"

namespace lutsmith::plan {
namespace {

constexpr size_t maxCutSize = 4, cutsKept = 8;
/// A finer sum is too noisy to pay.
constexpr unsigned maxSumPrecision = 4;
/// In rotations of precision 2, from the times of the keys that suffice.
constexpr double costPerFinerBit = 0.2;

std::optional<SumTable> tableWith(const TruthTable &function,
                                  llvm::ArrayRef<int64_t> weights,
                                  unsigned precision) {
  uint32_t half = 1u << (precision - 1), zeros = 0, ones = 0;
  for (unsigned row = 0; row < function.rows(); ++row) {
    int64_t sum = 0;
    for (auto [place, weight] : llvm::enumerate(weights))
      sum += row >> place & 1 ? weight : 0;
    (function.at(row) != bool(sum & half) ? ones : zeros) |=
        1u << (sum & (half - 1));
    if (zeros & ones)
      return std::nullopt;
  }
  uint32_t flipped = ~ones & ((1u << half) - 1);
  return SumTable{llvm::SmallVector<int64_t, 4>(weights), precision,
                  ones | flipped << half};
}

/// Of the least precision, and then the least noise.
std::optional<SumTable> searchSumTable(const TruthTable &function) {
  std::optional<SumTable> best;
  int64_t leastNorm = INT64_MAX;
  for (unsigned bits = 2; bits <= maxSumPrecision && !best; ++bits)
    for (uint32_t all = 0; all >> bits * function.variables.size() == 0;
         ++all) {
      llvm::SmallVector<int64_t, 4> weights;
      int64_t norm = 0;
      for (size_t i = 0; i < function.variables.size(); ++i) {
        weights.push_back(llvm::SignExtend64(all >> bits * i, bits));
        norm += weights.back() * weights.back();
      }
      if (norm < leastNorm)
        if (auto table = tableWith(function, weights, bits))
          std::tie(best, leastNorm) = std::pair(table, norm);
    }
  return best;
}

const std::optional<SumTable> &sumTableOf(const TruthTable &function) {
  static std::map<std::pair<size_t, uint64_t>, std::optional<SumTable>> known;
  auto [entry, isNew] =
      known.try_emplace({function.variables.size(), function.values});
  return isNew ? entry->second = searchSumTable(function) : entry->second;
}

class Mapper {
public:
  Mapper(const Gates &gates, const Heap &outputs, unsigned maxPrecision)
      : gates(gates), maxPrecision(maxPrecision), nodes(gates.size()) {
    for (const WeightedBit &term : outputs.terms)
      ++nodes[term.bit.gate()].readers;
    for (uint32_t gate = gates.size(); gate-- > 0;)
      if (nodes[gate].readers)
        for (Literal operand : gates[gate].operands)
          ++nodes[operand.gate()].readers;
  }

  std::vector<GateCover> run() {
    std::vector<GateCover> covers(gates.size());
    nodes[0].cuts = {TruthTable()};
    for (uint32_t gate = 1; gate < gates.size(); ++gate) {
      Node &node = nodes[gate];
      if (node.readers && gates[gate].kind != Gate::Input) {
        std::vector<Priced> cuts = pricedCuts(gates[gate]);
        if (cuts.empty() || std::isinf(cuts[0].cost))
          return {};
        node.cost = cuts[0].cost;
        node.endsInRotation = cuts[0].endsInRotation;
        covers[gate] = cuts[0].cover;
        covers[gate].isShared = node.readers > 1;
        for (const Priced &cut : llvm::ArrayRef(cuts).take_front(cutsKept))
          node.cuts.push_back(cut.function);
      }
      node.cuts.push_back(TruthTable::ofVariable(gate));
    }
    return covers;
  }

private:
  struct Node {
    unsigned readers = 0;
    std::vector<TruthTable> cuts;
    double cost = 0;
    /// If not, it is known only modulo 2, and a sum must refresh it.
    bool endsInRotation = true;
  };
  struct Priced {
    TruthTable function;
    GateCover cover;
    double cost = 0;
    bool endsInRotation = false;
  };

  std::vector<Priced> pricedCuts(const Gate &gate) const {
    std::set<TruthTable> functions;
    llvm::SmallVector<TruthTable, 3> chosen;
    auto combine = [&](auto &self) -> void {
      if (chosen.size() == gate.operands.size()) {
        if (auto all = TruthTable::compose(gate.function(), chosen, maxCutSize))
          functions.insert(*all);
        return;
      }
      Literal operand = gate.operands[chosen.size()];
      for (const TruthTable &cut : nodes[operand.gate()].cuts) {
        chosen.push_back(operand.isInverted() ? ~cut : cut);
        self(self);
        chosen.pop_back();
      }
    };
    combine(combine);
    std::vector<Priced> cuts;
    for (const TruthTable &function : functions)
      cuts.push_back(price(function));
    std::ranges::stable_sort(cuts, {}, [](const Priced &cut) {
      return std::pair(cut.cost, cut.function.variables.size());
    });
    return cuts;
  }

  Priced price(const TruthTable &function) const {
    Priced cut{function};
    TruthTable rest = function;
    for (size_t place = rest.variables.size(); place-- > 0;)
      if (rest.cofactor(place, true) == ~rest.cofactor(place, false)) {
        cut.cover.xored.push_back(rest.variables[place]);
        rest = rest.cofactor(place, false);
      }
    for (uint32_t gate : cut.cover.xored) {
      const Node &node = nodes[gate];
      cut.cost += node.cost / node.readers;
      cut.endsInRotation |= node.endsInRotation && node.readers == 1 &&
                            gates[gate].kind != Gate::Input;
    }
    if (rest.variables.empty()) {
      cut.cover.flips = rest.at(0);
      return cut;
    }
    const auto &table = cut.cover.table = sumTableOf(rest);
    cut.cover.summed.assign(rest.variables.begin(), rest.variables.end());
    cut.endsInRotation = true;
    cut.cost += table && table->precision <= maxPrecision
                    ? 1 + costPerFinerBit * (table->precision - 2)
                    : INFINITY;
    for (uint32_t gate : rest.variables) {
      const Node &node = nodes[gate];
      cut.cost += (node.cost + !node.endsInRotation) / node.readers;
    }
    return cut;
  }

  const Gates &gates;
  unsigned maxPrecision;
  std::vector<Node> nodes;
};

} // namespace

std::vector<GateCover> coverGates(const Gates &gates, const Heap &outputs,
                                  unsigned maxPrecision) {
  return Mapper(gates, outputs, maxPrecision).run();
}

} // namespace lutsmith::plan
