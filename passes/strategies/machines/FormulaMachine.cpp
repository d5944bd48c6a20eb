#include "passes/strategies/machines/FormulaMachine.h"

#include "llvm/ADT/SetVector.h"

#include <ranges>

namespace lutsmith::plan {

/// With more, the CMuxes take seconds, and any other strategy is quicker.
static constexpr size_t maxPartialSums = 1 << 17;

SourceSelectors::SourceSelectors(Operands sources) {
  for (const EncodedRef &source : sources) {
    for (const SelectorDigit &digit : binarySelectors(*source)) {
      llvm::append_range(views, digit.selectors);
      coding.push_back(digit.selectors.size());
    }
    coding.push_back(0);
  }
}

MachineWriter::MachineWriter(const Gates &gates,
                             llvm::ArrayRef<uint64_t> coding)
    : gates(gates), bits(1) {
  for (uint32_t first = 0; unsigned width : coding) {
    if (width == 0)
      bits.emplace_back();
    // The code of a digit is linear over GF(2).
    for (unsigned bit = 0; bit < width; ++bit) {
      InputBit &input = bits.back().emplace_back(InputBit{{}, first});
      for (unsigned place = 0; place < width; ++place)
        if (digitOfCode(1u << place, width) >> bit & 1)
          input.selectors.push_back(first + place);
    }
    first += width;
  }
}

MachineWriter::Arc MachineWriter::test(const TruthTable &table,
                                       const Arc &ifFalse, const Arc &ifTrue) {
  if (table.variables.empty())
    return table.at(0) ? ifTrue : ifFalse;
  // First the input that leaves the fewest others to read.
  size_t place = *std::ranges::min_element(
      std::views::iota(size_t{0}, table.variables.size()), {}, [&](size_t i) {
        return table.cofactor(i, false).variables.size() +
               table.cofactor(i, true).variables.size();
      });
  Arc even = test(table.cofactor(place, false), ifFalse, ifTrue);
  Arc odd = test(table.cofactor(place, true), ifFalse, ifTrue);
  llvm::ArrayRef selectors = bitOf(table.variables[place]).selectors;
  for (uint32_t selector : selectors.drop_back())
    std::tie(even, odd) = std::pair{machine.branch(selector, even, odd),
                                    machine.branch(selector, odd, even)};
  return machine.branch(selectors.back(), even, odd);
}

MachineWriter::Arc MachineWriter::test(Literal literal, const Arc &ifFalse,
                                       const Arc &ifTrue) {
  if (literal.isInverted())
    return test(~literal, ifTrue, ifFalse);
  if (literal.isConstant() || ifFalse == ifTrue)
    return ifFalse;
  std::tuple key(literal.gate(), ifFalse, ifTrue);
  if (auto found = tested.find(key); found != tested.end())
    return found->second;

  // By value, since cases add gates.
  const Gate gate = gates[literal];
  if (gate.table)
    return tested[key] = test(*gate.table, ifFalse, ifTrue);
  if (gate.operands.empty())
    return tested[key] = testHeap(gate.kind, gate.heap, ifFalse, ifTrue);
  Arc ifSet = test(gate.operands[1].invertedIf(gate.kind == Gate::Xor), ifFalse,
                   ifTrue);
  Arc ifClear = gate.kind == Gate::And
                    ? ifFalse
                    : test(gate.operands.back(), ifFalse, ifTrue);
  return tested[key] = test(gate.operands[0], ifClear, ifSet);
}

MachineWriter::Arc MachineWriter::testHeap(Gate::Kind kind, const Heap &heap,
                                           const Arc &ifFalse,
                                           const Arc &ifTrue) {
  auto settle = [&](Integer &sum, const Integer &rest,
                    std::optional<unsigned>) -> std::variant<Integer, Arc> {
    Range final{sum, sum + rest};
    if (kind == Gate::IsNegative ? final.high < 0 : final == Range())
      return ifTrue;
    if (kind == Gate::IsNegative ? final.low >= 0 : !final.contains(0))
      return ifFalse;
    return Integer();
  };
  return byCases(heap, [&](Heap known) {
    // From the top, most comparisons are decided at once.
    std::ranges::reverse(known.terms);
    return addUp(known, 2, settle);
  });
}

MachineWriter::Arc MachineWriter::byCases(const Heap &heap,
                                          llvm::function_ref<Arc(Heap)> rest,
                                          unsigned depth) {
  constexpr unsigned maxDepth = 6;
  llvm::SmallVector<Literal> conditions = gates.sharedConditions(heap);
  if (conditions.empty() || depth == maxDepth)
    return rest(heap);
  auto given = [&](bool value) {
    Gates::Copier copier{gates, gates};
    copier.done[conditions.back().gate()] = Literal::ofConstant(value);
    Heap known = copier.copy(heap);
    known.mergeTerms();
    known.sortByColumn();
    return byCases(known, rest, depth + 1);
  };
  Arc ifFalse = given(false);
  return test(conditions.back(), ifFalse, given(true));
}

/// Terms that are read together: one of any kind, or inputs that share digits.
struct MachineWriter::Step {
  llvm::ArrayRef<WeightedBit> terms;
  /// Of several inputs, in the order in which they are read.
  llvm::SmallVector<uint32_t, 8> selectors;
  /// For each value of the selectors, the first being the top bit.
  std::vector<Integer> addends;
};

std::vector<MachineWriter::Step>
MachineWriter::stepsOf(llvm::ArrayRef<WeightedBit> terms,
                       size_t digitsAtOnce) const {
  std::vector<Step> steps;
  for (; !terms.empty(); terms = terms.drop_front(steps.back().terms.size())) {
    llvm::SmallSetVector<uint32_t, 4> digits;
    // By their place in the digit, so that two digits are interleaved.
    std::set<std::pair<uint32_t, uint32_t>, std::greater<>> selectors;
    size_t count = 0;
    for (; count < terms.size() && gates[terms[count].bit].kind == Gate::Input;
         ++count) {
      const InputBit &input = bitOf(terms[count].bit.gate());
      if (digits.insert(input.digit) && digits.size() > digitsAtOnce)
        break;
      for (uint32_t selector : input.selectors)
        selectors.emplace(selector - input.digit, selector);
    }
    Step &step =
        steps.emplace_back(terms.take_front(std::max<size_t>(count, 1)));
    if (count < 2) {
      step.addends = {0, terms[0].weight};
      continue;
    }
    llvm::append_range(step.selectors, llvm::make_second_range(selectors));
    step.addends.resize(1u << selectors.size());
    for (const auto &[bit, weight] : step.terms) {
      uint32_t mask = 0;
      for (uint32_t selector : step.selectors)
        mask = mask << 1 |
               llvm::is_contained(bitOf(bit.gate()).selectors, selector);
      for (auto [code, addend] : llvm::enumerate(step.addends))
        if (bool(std::popcount(code & mask) % 2) != bit.isInverted())
          addend += weight;
    }
  }
  return steps;
}

MachineWriter::Arc
MachineWriter::follow(const Step &step,
                      llvm::function_ref<Arc(const Integer &)> next) {
  std::vector<Arc> arcs;
  for (const Integer &addend : step.addends)
    arcs.push_back(next(addend));
  if (step.selectors.empty())
    return test(step.terms[0].bit, arcs[0], arcs[1]);
  for (uint32_t selector : llvm::reverse(step.selectors)) {
    for (size_t i = 0; i < arcs.size() / 2; ++i)
      arcs[i] = machine.branch(selector, arcs[2 * i], arcs[2 * i + 1]);
    arcs.resize(arcs.size() / 2);
  }
  return arcs[0];
}

/// A state is a partial sum. The states that can be reached are found forwards,
/// and their branches are made backwards.
MachineWriter::Arc MachineWriter::addUp(const Heap &heap, size_t digitsAtOnce,
                                        Settle settle) {
  std::vector<Step> steps = stepsOf(heap.terms, digitsAtOnce);
  struct Layer {
    Integer rest;
    std::optional<unsigned> column;
    std::map<Integer, Arc> states;
  };
  std::vector<Layer> layers(steps.size() + 1);
  for (size_t i = steps.size(); i-- > 0;) {
    layers[i] = layers[i + 1];
    for (const WeightedBit &term : steps[i].terms) {
      layers[i].rest += term.weight;
      layers[i].column =
          std::min(layers[i].column.value_or(UINT_MAX), term.column());
    }
  }
  auto enter = [&](Layer &layer, Integer sum) {
    auto outcome = settle(sum, layer.rest, layer.column);
    if (auto *end = std::get_if<Arc>(&outcome))
      return *end;
    Arc arc = layer.states[sum];
    arc.emitted += std::get<Integer>(outcome);
    return arc;
  };
  enter(layers[0], heap.constant);
  for (size_t states = 0; auto [i, step] : llvm::enumerate(steps)) {
    // Terms of many unlike weights may double the states at each step.
    if ((states += layers[i].states.size()) > maxPartialSums)
      throw Unsuitable("a decision diagram has too many nodes");
    for (const Integer &sum : llvm::make_first_range(layers[i].states))
      for (const Integer &addend : step.addends)
        enter(layers[i + 1], sum + addend);
  }
  for (size_t i = steps.size(); i-- > 0;)
    for (auto &[sum, arc] : layers[i].states)
      arc = follow(steps[i], [&](const Integer &addend) {
        return enter(layers[i + 1], sum + addend);
      });
  return enter(layers[0], heap.constant);
}

Machine MachineWriter::finish(Arc root) {
  machine.rereads = true;
  machine.finish(std::move(root));
  tested.clear();
  return std::exchange(machine, {});
}

MachineWriter::Arc MachineWriter::emitBits(const Heap &heap,
                                           unsigned wrapBits) {
  auto settle = [&](Integer &sum, const Integer &,
                    std::optional<unsigned> column) {
    if (wrapBits)
      sum = lowBits(sum, wrapBits);
    Integer low = column ? lowBits(sum, *column) : sum;
    sum -= low;
    return std::variant<Integer, Arc>(low);
  };
  return byCases(heap, [&](Heap known) { return addUp(known, 1, settle); });
}

Machine MachineWriter::writeWeights(Heap heap) {
  machine.addsInExponent = true;
  // Any order will do, so the bits of a digit come together.
  std::ranges::stable_sort(heap.terms, {}, [&](const WeightedBit &term) {
    return gates[term.bit].kind == Gate::Input ? bitOf(term.bit.gate()).digit
                                               : UINT32_MAX;
  });
  return finish(addUp(
      heap, 1, [](Integer &sum, const Integer &, std::optional<unsigned>) {
        return std::variant<Integer, Arc>(std::exchange(sum, 0));
      }));
}

} // namespace lutsmith::plan
