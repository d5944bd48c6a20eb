// Both sides of a branch run, so a range that holds only on the taken side must
// not reach the planner. In `t[i] if i < 4 else 0`, a guard says that i is
// below 4, but the lookup runs for any byte. This pass drops the guards, and
// cuts i down to two bits, which changes nothing where the branch is taken.
#include "passes/optimise/Passes.h"
#include "passes/optimise/RangedBuilder.h"

using namespace mlir;
using namespace lutsmith::fhe;

namespace lutsmith {

#define GEN_PASS_DEF_RELAXGUARDS
#include "passes/optimise/Passes.h.inc"

namespace {

/// How a guarded value is brought back near the range that it has when its
/// branch is taken. Neither way changes a value inside that range.
enum class Repair { None, KeepLowBits, Clamp };

/// `free` is the range of the operand without its guards, `taken` with them.
Repair repairFor(OpOperand &use, const Range &free, const Range &taken) {
  Operation *op = use.getOwner();
  unsigned position = use.getOperandNumber();
  if (isa<func::ReturnOp>(op) ||
      (isa<ShlOp>(op) && position == 1 && free.high > taken.high))
    return Repair::Clamp;
  // The cost of an index or a count can double with each bit, and that of a
  // product or a quotient grows with the square of the width.
  bool isIndex = isa<LookupOp, AutomatonOp, ForestOp>(op) ||
                 (isa<PickOp, ShlOp, ShrOp>(op) && position == 1);
  unsigned needed = taken.width();
  if ((isIndex && free.width() > needed + 1) ||
      (isa<MulOp, FloorDivOp, ModOp>(op) &&
       free.width() > needed + std::max(2u, needed / 2)))
    return Repair::KeepLowBits;
  return Repair::None;
}

/// Wraps `x` into the smallest integer type that holds `range`.
Value keepLowBits(Value x, const Range &range, RangedBuilder &build) {
  unsigned width = std::max(1u, range.width());
  if (range.low >= 0)
    return build.unpack(x, 0, width);
  Integer half = powerOfTwo(width - 1);
  Value raised = build.binary(Operator::Add, x, half);
  return build.binary(Operator::Sub, build.unpack(raised, 0, width), half);
}

Value clamp(Value x, const Range &range, RangedBuilder &build) {
  if (rangeOf(x).width() > range.width())
    x = keepLowBits(x, range, build);
  if (rangeOf(x).low < range.low)
    x = build.binary(Operator::Max, x, range.low);
  if (rangeOf(x).high > range.high)
    x = build.binary(Operator::Min, x, range.high);
  return x;
}

bool isAlwaysMet(NarrowOp guard) {
  const Range &input = rangeOf(guard.getInput());
  return guard.getLow().value_or(input.low) <= input.low &&
         guard.getHigh().value_or(input.high) >= input.high;
}

/// Sweeps a function with each guard taken as the identity.
class Relaxation {
public:
  explicit Relaxation(MLIRContext *context) : builder(context) {}

  LogicalResult run(Block &body) {
    for (Operation &op : body.without_terminator())
      if (failed(visit(&op)))
        return failure();
    repairOperands(body.getTerminator());
    for (Operation *op : obsolete) {
      if (!op->use_empty())
        op->getResult(0).replaceAllUsesWith(replacementFor(op));
      op->erase();
    }
    return success();
  }

private:
  bool isGuarded(Operation *op) const {
    // A loop stands outside all branches.
    if (isa<SettleOp, CarriedOp, LoopOp>(op))
      return false;
    return llvm::any_of(op->getOperands(),
                        [&](Value x) { return whenTaken.contains(x); }) ||
           isa<NonzeroOp>(op) ||
           (isa<NarrowOp>(op) && !isAlwaysMet(cast<NarrowOp>(op)));
  }

  /// Repairs change what a branch computes when it is not taken, which could
  /// falsify an assumption about a guarded value. So those go with the guards.
  bool isDropped(Operation *op) const {
    return isa<NarrowOp, NonzeroOp>(op) ||
           (isa<AssumeOp>(op) && whenTaken.contains(op->getResult(0)));
  }

  LogicalResult visit(Operation *op) {
    Range proven = rangeOf(op->getResult(0));
    bool guarded = isGuarded(op);
    if (guarded && proven.isPoint()) {
      // At once, or later ranges would rest on what the op used to compute.
      Value constant = RangedBuilder(builder, op).constant(proven.low);
      op->getResult(0).replaceAllUsesWith(constant);
      whenTaken[constant] = proven;
      obsolete.push_back(op);
      return success();
    }
    if (guarded)
      whenTaken[op->getResult(0)] = proven;
    RangeFacts facts = guarded ? relax(op) : analysis.infer(op, proven);
    if (isDropped(op) || isa<SettleOp>(op))
      obsolete.push_back(op);
    if (failed(checkWidth(op, facts.hull())))
      return failure();
    analysis.record(op, std::move(facts));
    return success();
  }

  RangeFacts relax(Operation *op) {
    if (isDropped(op))
      return analysis.of(op->getOperand(0));
    repairOperands(op);
    RangeFacts facts = analysis.infer(op);
    if (facts.hull().width() <= maxValueWidth)
      return facts;
    repairOperands(op, Repair::Clamp);
    return analysis.infer(op);
  }

  void repairOperands(Operation *op, std::optional<Repair> forced = {}) {
    for (OpOperand &use : op->getOpOperands()) {
      Value x = use.get();
      auto entry = whenTaken.find(x);
      if (entry == whenTaken.end())
        continue;
      Range taken = entry->second;
      Repair repair = forced.value_or(repairFor(use, rangeOf(x), taken));
      if (isa<SelectOp>(op) && use.getOperandNumber() == 0 &&
          !Range{0, 1}.contains(rangeOf(x))) {
        taken = {0, 1};
        repair = Repair::KeepLowBits;
      }
      if (repair == Repair::None)
        continue;
      RangedBuilder build(builder, op, countOf(x));
      use.set(repair == Repair::Clamp ? clamp(x, taken, build)
                                      : keepLowBits(x, taken, build));
      whenTaken[use.get()] = taken;
    }
  }

  Value replacementFor(Operation *guard) {
    auto settle = dyn_cast<SettleOp>(guard);
    if (!settle)
      return guard->getOperand(0);
    MLIRContext *context = guard->getContext();
    return RangedBuilder(builder, guard)
        .create<AssumeOp>(settle.getInput(),
                          boundAttr(context, rangeOf(settle).low),
                          boundAttr(context, rangeOf(settle).high));
  }

  OpBuilder builder;
  RangeAnalysis analysis;
  /// The values that depend on an open guard, with the ranges proven under it.
  DenseMap<Value, Range> whenTaken;
  SmallVector<Operation *> obsolete;
};

struct RelaxGuardsPass final : impl::RelaxGuardsBase<RelaxGuardsPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (failed(checkForm(function)))
      return signalPassFailure();
    bool hasGuards = false;
    for (Operation &op : function.front().without_terminator()) {
      if (!knownRange(op.getResult(0))) {
        op.emitOpError("has no range: run --prove-ranges first");
        return signalPassFailure();
      }
      hasGuards |= isa<NarrowOp, NonzeroOp, SettleOp>(op);
      // Only a branch that is not taken can still read an undefined entry.
      if (auto lookup = dyn_cast<LookupOp>(op)) {
        lookup.removeUndefinedAttr();
        lookup.removeReasonAttr();
      }
    }
    if (hasGuards && failed(Relaxation(&getContext()).run(function.front())))
      return signalPassFailure();
    updateResultTypes(function);
  }
};

} // namespace
} // namespace lutsmith
