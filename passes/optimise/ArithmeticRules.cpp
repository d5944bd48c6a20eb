#include "passes/optimise/Rules.h"

using namespace mlir;
using namespace lutsmith::fhe;

namespace lutsmith {
namespace {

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

Value dropNeutralOperand(BinaryOp op, RangedBuilder &) {
  Value a = op.getLhs(), b = op.getRhs();
  if (leavesAlone(op.getOperator(), a, b))
    return a;
  bool commutes = op->hasTrait<OpTrait::IsCommutative>();
  return commutes && leavesAlone(op.getOperator(), b, a) ? b : nullptr;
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

/// (x * 4) * y is (x * y) * 4, so that 2 * x * x is seen as a square.
Value shiftAfterProduct(MulOp op, RangedBuilder &build) {
  for (auto [scaled, other] :
       {std::pair<Value, Value>(op.getLhs(), op.getRhs()),
        {op.getRhs(), op.getLhs()}}) {
    auto inner = scaled.getDefiningOp<MulOp>();
    if (!inner || constantOf(other) || inner->hasAttr(preferAttrName))
      continue;
    if (auto factor = pointOf(inner.getRhs()); factor && exactLog2(*factor))
      return build.binary(Operator::Mul,
                          build.binary(Operator::Mul, inner.getLhs(), other),
                          *factor);
  }
  return nullptr;
}

/// c - (c - x) is x: two negations, inversions or logical nots.
Value cancelReflections(SubOp op, RangedBuilder &) {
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
  if (!isa<LessOp, EqualOp>(op) || !(pointOf(a) || pointOf(b)) || !isBoolean(x))
    return nullptr;
  auto answerFor = [&](int value) {
    return evaluate(op.getOperator(), pointOf(a).value_or(value),
                    pointOf(b).value_or(value));
  };
  if (answerFor(0) == answerFor(1))
    return build.constant(answerFor(0));
  return answerFor(1) == 1 ? x : build.logicalNot(x);
}

} // namespace

void addArithmeticRules(Rules &rules) {
  LUTSMITH_RULE(dropNeutralOperand);
  LUTSMITH_RULE(cancelReflections);
  LUTSMITH_RULE(subtractMultiple);
  LUTSMITH_RULE(compareBoolean);
  LUTSMITH_RULE(mergeConstants);
  LUTSMITH_RULE(shiftAfterProduct);
}

} // namespace lutsmith
