#include "passes/optimise/Rules.h"

using namespace mlir;
using namespace lutsmith::fhe;

namespace lutsmith {
namespace {

Value dropNeedlessChoice(SelectOp op, RangedBuilder &) {
  Value x = op.getIfTrue(), y = op.getIfFalse();
  if (std::optional<Integer> known = pointOf(op.getCondition()))
    return *known != 0 ? x : y;
  return isSame(x, y) ? x : nullptr;
}

/// `x if not c else y` is `y if c else x`.
Value swapNegatedCondition(SelectOp op, RangedBuilder &build) {
  Value opposite = subtractedFrom(1, op.getCondition());
  if (!opposite || !isBoolean(opposite))
    return nullptr;
  return build.create<SelectOp>(opposite, op.getIfFalse(), op.getIfTrue());
}

/// Python's `not`, `and` and `or`, in the form whose chains can be balanced.
Value selectAsLogic(SelectOp op, RangedBuilder &build) {
  Value condition = op.getCondition(), x = op.getIfTrue(), y = op.getIfFalse();
  if (pointOf(x) == 1 && pointOf(y) == 0)
    return condition;
  if (pointOf(x) == 0 && pointOf(y) == 1)
    return build.logicalNot(condition);
  if (isBoolean(x) && pointOf(y) == 0)
    return build.binary(Operator::And, condition, x);
  if (pointOf(x) == 1 && isBoolean(y))
    return build.binary(Operator::Or, condition, y);
  return nullptr;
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

/// Whether `condition` compares these two, and so finds their difference too.
bool compares(Value condition, Value a, Value b) {
  auto less = condition.getDefiningOp<LessOp>();
  return less && llvm::is_contained(less->getOperands(), a) &&
         llvm::is_contained(less->getOperands(), b);
}

/// `x + y if c else x` is `x + (y if c else 0)`, also under a modulus. That
/// selects less, and lets the sums of many turns be one.
Value selectTheChange(SelectOp op, RangedBuilder &build) {
  for (bool changesIf : {true, false}) {
    Value x = changesIf ? op.getIfFalse() : op.getIfTrue();
    Value changed = changesIf ? op.getIfTrue() : op.getIfFalse();
    auto wrap = changed.getDefiningOp<UnpackOp>();
    if (!changed.hasOneUse() || pointOf(x) ||
        (wrap && (wrap.getShift() || !wrap.getWidth() || rangeOf(x).low < 0 ||
                  rangeOf(x).width() > *wrap.getWidth())))
      continue;
    auto sum = (wrap ? wrap.getInput() : changed).getDefiningOp<BinaryOp>();
    if (!isa_and_present<AddOp, SubOp>(sum.getOperation()) ||
        !sum->hasOneUse() || sum->hasAttr(preferAttrName))
      continue;
    bool isSecond = isa<AddOp>(sum) && sum.getRhs() == x;
    Value y = sum->getOperand(!isSecond);
    if (sum->getOperand(isSecond) != x || x == y ||
        (isa<SubOp>(sum) && compares(op.getCondition(), x, y)))
      continue;
    Value zero = build.constant(Integer(0));
    Value total = build.binary(sum.getOperator(), x,
                               build.create<SelectOp>(op.getCondition(),
                                                      changesIf ? y : zero,
                                                      changesIf ? zero : y));
    return wrap ? build.unpack(total, 0, *wrap.getWidth()) : total;
  }
  return nullptr;
}

} // namespace

void addSelectRules(Rules &rules) {
  LUTSMITH_RULE(dropNeedlessChoice);
  LUTSMITH_RULE(swapNegatedCondition);
  LUTSMITH_RULE(selectAsLogic);
  LUTSMITH_RULE(selectByComparison);
  LUTSMITH_RULE(selectTheChange);
}

} // namespace lutsmith
