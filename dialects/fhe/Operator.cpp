#include "dialects/fhe/Operator.h"

#include "llvm/Support/ErrorHandling.h"

namespace lutsmith {

static unsigned shiftCount(const Integer &count, unsigned limit) {
  return int64_t(Range{0, limit}.clamp(count));
}

Integer evaluate(Operator op, const Integer &a, const Integer &b) {
  switch (op) {
  case Operator::Add:
    return a + b;
  case Operator::Sub:
    return a - b;
  case Operator::Mul:
    return a * b;
  case Operator::FloorDiv:
    return b == 0 ? b : floorDiv(a, b);
  case Operator::Mod:
    return b == 0 ? a : mod(a, b);
  case Operator::Shl:
    return shiftLeft(a, shiftCount(b, maxValueWidth + 1));
  case Operator::Shr:
    return shiftRight(a, shiftCount(b, bitLength(a)));
  case Operator::And:
    return bitAnd(a, b);
  case Operator::Or:
    return bitOr(a, b);
  case Operator::Xor:
    return bitXor(a, b);
  case Operator::Min:
    return std::min(a, b);
  case Operator::Max:
    return std::max(a, b);
  case Operator::Less:
    return a < b;
  case Operator::Equal:
    return a == b;
  }
  llvm_unreachable("unknown operator");
}

} // namespace lutsmith
