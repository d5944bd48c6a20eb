#include "passes/analysis/RangeArithmetic.h"
#include "passes/analysis/RangeRelations.h"
#include "passes/simplify/Rules.h"

using namespace mlir;
using namespace lutsmith::fhe;

namespace lutsmith {
namespace {

bool isBoolean(Value x) { return Range{0, 1}.contains(rangeOf(x)); }

bool isSame(Value a, Value b) {
  return a == b || (pointOf(a) && pointOf(a) == pointOf(b));
}

/// Whether `a op b` is always `a`.
bool leavesAlone(Operator op, Value a, Value b) {
  const Range &x = rangeOf(a), &y = rangeOf(b);
  switch (op) {
  case Operator::Add:
  case Operator::Sub:
  case Operator::Xor:
    return pointOf(b) == 0;
  case Operator::Mul:
    return pointOf(b) == 1 || (a == b && isBoolean(a));
  case Operator::FloorDiv:
    return pointOf(b) == 1;
  case Operator::Mod:
    return evaluate(Operator::FloorDiv, x, y) == Range{0, 0};
  case Operator::Shl:
  case Operator::Shr:
    return y.high <= 0;
  case Operator::And:
    return a == b || pointOf(b) == -1;
  case Operator::Or:
    return a == b || pointOf(b) == 0;
  case Operator::Min:
    return a == b || x.high <= y.low;
  case Operator::Max:
    return a == b || x.low >= y.high;
  default:
    return false;
  }
}

/// (x op c) op d is x op (c op d).
Value mergeConstants(BinaryOp op, RangedBuilder &build) {
  if (!isa<AddOp, MulOp, AndOp, OrOp, XorOp, MinOp, MaxOp>(op))
    return nullptr;
  auto inner = op.getLhs().getDefiningOp<BinaryOp>();
  if (!inner || inner->getName() != op->getName() || !inner->hasOneUse())
    return nullptr;
  std::optional<Integer> c = pointOf(inner.getRhs()), d = pointOf(op.getRhs());
  if (!c || !d)
    return nullptr;
  Integer merged = evaluate(op.getOperator(), *c, *d);
  if (bitLength(merged) >= maxValueWidth)
    return nullptr;
  return build.binary(op.getOperator(), inner.getLhs(), merged);
}

/// c - (c - x) is x: two negations, inversions or logical nots.
Value cancelReflections(SubOp op) {
  auto inner = op.getRhs().getDefiningOp<SubOp>();
  return inner && isSame(op.getLhs(), inner.getLhs()) ? inner.getRhs()
                                                      : Value();
}

/// x % m is x - q·m where the quotient is always q.
Value subtractMultiple(ModOp op, RangedBuilder &build) {
  std::optional<Integer> modulus = pointOf(op.getRhs());
  Range quotient =
      evaluate(Operator::FloorDiv, rangeOf(op.getLhs()), rangeOf(op.getRhs()));
  if (!modulus || !quotient.isPoint())
    return nullptr;
  return build.binary(Operator::Sub, op.getLhs(), quotient.low * *modulus);
}

/// Comparing a condition with a constant gives it back, or its opposite.
Value compareBoolean(BinaryOp op, RangedBuilder &build) {
  Value a = op.getLhs(), b = op.getRhs();
  Value x = pointOf(a) ? b : a;
  if (!(pointOf(a) || pointOf(b)) || !isBoolean(x))
    return nullptr;
  auto answerFor = [&](int value) {
    return evaluate(op.getOperator(), pointOf(a).value_or(value),
                    pointOf(b).value_or(value));
  };
  if (answerFor(0) == answerFor(1))
    return build.constant(answerFor(0));
  return answerFor(1) == 1 ? x : build.logicalNot(x);
}

/// Whether `a < b ? x : y` is min(x, y). Besides x = a and y = b, a constant
/// may be off by one: `v if v < 6 else 5` and `6 if 5 < v else v`.
bool ordersAlike(Value a, Value b, Value x, Value y) {
  auto isNext = [](Value low, Value high) {
    return pointOf(low) && pointOf(high) == *pointOf(low) + 1;
  };
  return (isSame(a, x) && (isSame(b, y) || isNext(y, b))) ||
         (isSame(b, y) && isNext(a, x));
}

Value selectByComparison(SelectOp op, RangedBuilder &build) {
  auto comparison = op.getCondition().getDefiningOp<BinaryOp>();
  if (!comparison)
    return nullptr;
  Value a = comparison.getLhs(), b = comparison.getRhs();
  Value x = op.getIfTrue(), y = op.getIfFalse();
  if (isa<EqualOp>(comparison) &&
      ((isSame(a, x) && isSame(b, y)) || (isSame(a, y) && isSame(b, x))))
    return y;
  if (!isa<LessOp>(comparison))
    return nullptr;
  if (ordersAlike(a, b, x, y))
    return build.binary(Operator::Min, x, y);
  if (ordersAlike(a, b, y, x))
    return build.binary(Operator::Max, x, y);
  return nullptr;
}

} // namespace

Value simplifyArithmetic(BinaryOp op, RangedBuilder &build) {
  Value a = op.getLhs(), b = op.getRhs();
  if (leavesAlone(op.getOperator(), a, b))
    return a;
  if (op->hasTrait<OpTrait::IsCommutative>() &&
      leavesAlone(op.getOperator(), b, a))
    return b;
  if (auto sub = dyn_cast<SubOp>(*op))
    return cancelReflections(sub);
  if (auto remainder = dyn_cast<ModOp>(*op))
    return subtractMultiple(remainder, build);
  if (isa<LessOp, EqualOp>(op))
    return compareBoolean(op, build);
  return mergeConstants(op, build);
}

Value simplifySelect(SelectOp op, RangedBuilder &build) {
  Value condition = op.getCondition(), x = op.getIfTrue(), y = op.getIfFalse();
  if (std::optional<Integer> known = pointOf(condition))
    return *known != 0 ? x : y;
  if (isSame(x, y))
    return x;
  if (Value opposite = subtractedFrom(1, condition);
      opposite && isBoolean(opposite))
    return build.create<SelectOp>(opposite, y, x);
  if (pointOf(x) == 1 && pointOf(y) == 0)
    return condition;
  if (pointOf(x) == 0 && pointOf(y) == 1)
    return build.logicalNot(condition);
  // Python's `and` and `or`, in the form whose chains can be balanced.
  if (isBoolean(x) && pointOf(y) == 0)
    return build.binary(Operator::And, condition, x);
  if (pointOf(x) == 1 && isBoolean(y))
    return build.binary(Operator::Or, condition, y);
  return selectByComparison(op, build);
}

} // namespace lutsmith
