#include "passes/logic/Gates.h"

namespace lutsmith::plan {

bool Gate::operator<(const Gate &other) const {
  return identity() < other.identity();
}

Literal Gates::input(uint32_t source, uint32_t bit) {
  auto [entry, isNew] =
      inputs.try_emplace({source, bit}, Literal::ofGate(size()));
  if (isNew) {
    TruthTable table = TruthTable::ofVariable(size());
    small[table] = entry->second;
    all.push_back({Gate::Input, {}, source, bit, {}, table, 1});
  }
  return entry->second;
}

Literal Gates::add(Gate gate) {
  llvm::SmallVector<TruthTable, 3> tables;
  for (Literal operand : gate.operands)
    if (const std::optional<TruthTable> &table = (*this)[operand].table)
      tables.push_back(operand.isInverted() ? ~*table : *table);
  if (!tables.empty() && tables.size() == gate.operands.size())
    gate.table =
        TruthTable::compose(gate.function(), tables, TruthTable::maxVariables);

  Literal made = Literal::ofGate(size()), found;
  if (const auto &table = gate.table) {
    bool flips = table->at(0);
    found = small.try_emplace(flips ? ~*table : *table, made.invertedIf(flips))
                .first->second.invertedIf(flips);
  } else {
    found = large.try_emplace(gate, made).first->second;
  }
  if (found != made)
    return found;

  auto reads = [&](size_t i) { return (*this)[gate.operands[i]].reads; };
  gate.reads = gate.table              ? gate.table->variables.size()
               : gate.operands.empty() ? readsOf(gate.heap)
               : gate.kind == Gate::Choice
                   ? reads(0) + std::max(reads(1), reads(2))
                   : reads(0) + reads(1);
  all.push_back(std::move(gate));
  return made;
}

Literal Gates::both(Literal a, Literal b) {
  if (b < a)
    std::swap(a, b);
  if (a.isConstant())
    return a.isInverted() ? b : a;
  if (a.gate() == b.gate())
    return a == b ? a : Literal();
  return add({Gate::And, {a, b}});
}

Literal Gates::differ(Literal a, Literal b) {
  bool flips = a.isInverted() != b.isInverted();
  auto [low, high] = std::minmax({a.gate(), b.gate()});
  Literal result =
      low == high ? Literal()
      : low == 0
          ? Literal::ofGate(high)
          : add({Gate::Xor, {Literal::ofGate(low), Literal::ofGate(high)}});
  return result.invertedIf(flips);
}

Literal Gates::choose(Literal condition, Literal ifTrue, Literal ifFalse) {
  if (condition.isInverted())
    return choose(~condition, ifFalse, ifTrue);
  if (condition.isConstant() || ifTrue == ifFalse)
    return ifFalse;
  if (ifTrue.isConstant() && ifFalse.isConstant())
    return condition.invertedIf(ifFalse.isInverted());
  return add({Gate::Choice, {condition, ifTrue, ifFalse}});
}

Literal Gates::isNegative(Heap heap) {
  heap.mergeTerms();
  Range range = heap.range();
  if (range.high < 0 || range.low >= 0)
    return Literal::ofConstant(range.low < 0);
  if (heap.terms.size() == 1)
    return ~heap.terms[0].bit;
  heap.sortByColumn();
  return add({.kind = Gate::IsNegative, .heap = std::move(heap)});
}

Literal Gates::isZero(Heap heap) {
  heap.mergeTerms();
  Range range = heap.range();
  if (range.isPoint() || !range.contains(0))
    return Literal::ofConstant(range.contains(0));
  if (heap.terms.size() == 1)
    return choose(heap.terms[0].bit, Literal::ofConstant(range.high == 0),
                  Literal::ofConstant(range.low == 0));
  heap.sortByColumn();
  return add({.kind = Gate::IsZero, .heap = std::move(heap)});
}

llvm::SmallVector<Literal> Gates::sharedConditions(const Heap &heap) const {
  // Each one doubles the diagram.
  constexpr size_t most = 3;
  std::map<uint32_t, unsigned> counts;
  for (const WeightedBit &term : heap.terms) {
    const Gate &gate = (*this)[term.bit];
    ++counts[(gate.kind == Gate::Choice ? gate.operands[0] : term.bit).gate()];
  }
  llvm::SmallVector<Literal> conditions;
  for (auto [gate, count] : counts)
    if (count > 1 && (count > 2 || all[gate].kind != Gate::Input))
      conditions.push_back(Literal::ofGate(gate));
  if (conditions.size() > most)
    conditions.clear();
  return conditions;
}

uint32_t Gates::readsOf(const Heap &heap) const {
  llvm::SmallVector<Literal> conditions = sharedConditions(heap);
  uint32_t total = 0;
  for (Literal condition : conditions)
    total += (*this)[condition].reads;
  for (const WeightedBit &term : heap.terms) {
    const Gate &gate = (*this)[term.bit];
    if (gate.kind == Gate::Choice &&
        llvm::is_contained(conditions, gate.operands[0]))
      total += std::max((*this)[gate.operands[1]].reads,
                        (*this)[gate.operands[2]].reads);
    else if (!llvm::is_contained(conditions, Literal::ofGate(term.bit.gate())))
      total += gate.reads;
  }
  return total;
}

Literal Gates::Copier::copy(Literal literal) {
  if (auto found = done.find(literal.gate()); found != done.end())
    return found->second.invertedIf(literal.isInverted());
  // By value, since the target may be the source and move it.
  Gate gate = from[literal];
  llvm::SmallVector<Literal, 3> x;
  for (Literal operand : gate.operands)
    x.push_back(copy(operand));
  Literal result;
  if (gate.kind == Gate::Input)
    result = target.input(sourceFor(gate.source), gate.bit);
  else if (gate.kind == Gate::And)
    result = target.both(x[0], x[1]);
  else if (gate.kind == Gate::Xor)
    result = target.differ(x[0], x[1]);
  else if (gate.kind == Gate::Choice)
    result = target.choose(x[0], x[1], x[2]);
  else if (gate.kind == Gate::IsNegative)
    result = target.isNegative(copy(gate.heap));
  else if (gate.kind == Gate::IsZero)
    result = target.isZero(copy(gate.heap));
  done[literal.gate()] = result;
  return result.invertedIf(literal.isInverted());
}

Heap Gates::Copier::copy(const Heap &heap) {
  Heap result(heap.constant);
  for (const auto &[bit, weight] : heap.terms)
    result.add(copy(bit), weight);
  return result;
}

} // namespace lutsmith::plan
