#include "passes/analysis/ranges/RangeAnalysis.h"

using namespace mlir;
using namespace lutsmith::fhe;

namespace lutsmith {
namespace {

/// The meaning of `op` in the execution that the analysis follows. A guard on a
/// value that is not 0 does not choose 0 either.
ElementFunction meaningOf(Operation *op, OperandFacts operands) {
  if (isa<NonzeroOp>(op))
    return [substitute = operands[0]->hull().high > 0 ? 1 : -1](
               ArrayRef<Integer> x) { return x[0] == 0 ? substitute : x[0]; };
  ElementFunction function = elementFunction(op);
  if (!isa<NarrowOp, AssumeOp>(op) || !operands[0]->nonzero)
    return function;
  Integer above = function(Integer(1));
  return [=, substitute = above > 0 ? above : function(Integer(-1))](
             ArrayRef<Integer> x) {
    Integer nearest = function(x);
    return nearest == 0 ? substitute : nearest;
  };
}

/// Whether `op` avoids 0 because its operands do.
bool keepsNonzero(Operation *op, OperandFacts x) {
  auto nonzero = std::mem_fn(&RangeFacts::nonzero);
  if (isa<MulOp, MinOp, MaxOp, GatherOp, ConcatOp, AssumeOp, NarrowOp,
          SettleOp>(op))
    return llvm::all_of(x, nonzero);
  if (isa<SelectOp>(op))
    return x[1]->nonzero && x[2]->nonzero;
  if (isa<OrOp>(op))
    return llvm::any_of(x, nonzero);
  if (isa<PickOp, ShlOp>(op))
    return x[0]->nonzero;
  if (subtractedFrom(0, op->getResult(0)))
    return x[1]->nonzero;
  return isa<NonzeroOp>(op);
}

bool isDead(Operation *op, OperandFacts x, const ElementRanges &result) {
  if (isa<SettleOp, CarriedOp, LoopOp>(op))
    return false;
  // A guard that changes every value of its input cannot have been passed.
  if (isa<NarrowOp, NonzeroOp>(op) && !intersect(x[0]->hull(), result.hull()))
    return true;
  // Values leave a branch by a select, and conditions by logic with another.
  if (isa<SelectOp>(op))
    return x[0]->dead || (x[1]->dead && x[2]->dead);
  if (isa<BinaryOp>(op) && llvm::all_of(x, [](const RangeFacts *operand) {
        return Range{0, 1}.contains(operand->hull());
      }))
    return x[0]->dead && x[1]->dead;
  return llvm::any_of(x, std::mem_fn(&RangeFacts::dead));
}

void confineRanges(RangeFacts &facts, const Range &bound) {
  if (!bound.contains(facts.hull()))
    facts.ranges = facts.ranges.map(
        [&](const Range &range) { return confine(range, bound); });
}

/// Lets the ranges and the truth table each tighten the other.
void reconcileCases(RangeFacts &facts) {
  std::vector<Integer> &values = facts.cases->values;
  auto [low, high] = std::ranges::minmax(values);
  confineRanges(facts, {low, high});
  if (facts.hull() != Range{low, high})
    for (Integer &value : values)
      value = facts.hull().clamp(value);
  facts.nonzero |= !llvm::is_contained(values, 0);
  if (facts.hull().isPoint())
    facts.cases.reset();
}

void reconcileNonzero(RangeFacts &facts) {
  if (!facts.nonzero) {
    facts.nonzero =
        !facts.ranges.anyOf([](const Range &x) { return x.contains(0); });
    return;
  }
  Range all = facts.hull();
  if (all == Range{0, 0})
    facts.nonzero = false;
  else if (all.low == 0)
    confineRanges(facts, {1, all.high});
  else if (all.high == 0)
    confineRanges(facts, {all.low, -1});
}

} // namespace

RangeFacts RangeAnalysis::infer(Operation *op,
                                const std::optional<Range> &known) {
  SmallVector<const RangeFacts *> operands = ofOperands(op);
  ElementFunction function = meaningOf(op, operands);
  auto lookup = dyn_cast<LookupOp>(op);

  RangeFacts facts;
  facts.ranges = lookup ? tables.of(lookup, operands)
                        : intervalsOf(op, operands, function);
  facts.dead = isDead(op, operands, facts.ranges);
  facts.nonzero = keepsNonzero(op, operands);
  if (known && !isa<ConstantOp>(op))
    confineRanges(facts, *known);
  if (function && (facts.cases = tabulate(operands, function)))
    reconcileCases(facts);
  reconcileNonzero(facts);
  return facts;
}

void RangeAnalysis::record(Operation *op, RangeFacts facts) {
  setRange(op->getResult(0), facts.hull());
  store(op->getResult(0), std::move(facts));
  for (Value operand : op->getOperands()) {
    auto entry = entries.find(operand);
    if (entry != entries.end() && --entry->second->usesLeft == 0)
      entries.erase(entry);
  }
}

const RangeFacts &RangeAnalysis::store(Value value, RangeFacts facts) {
  facts.id = nextId++;
  std::unique_ptr<Entry> &entry = entries[value];
  entry = std::make_unique<Entry>(std::move(facts), value.getNumUses());
  return entry->facts;
}

const RangeFacts &RangeAnalysis::of(Value value) {
  if (auto entry = entries.find(value); entry != entries.end())
    return entry->second->facts;
  RangeFacts facts;
  facts.ranges = rangeOf(value);
  reconcileNonzero(facts);
  return store(value, std::move(facts));
}

SmallVector<const RangeFacts *> RangeAnalysis::ofOperands(Operation *op) {
  return llvm::map_to_vector(op->getOperands(),
                             [&](Value operand) { return &of(operand); });
}

} // namespace lutsmith
