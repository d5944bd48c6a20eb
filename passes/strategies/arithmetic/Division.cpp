#include "passes/strategies/arithmetic/Division.h"

namespace lutsmith::plan {
namespace {

using Divide =
    llvm::function_ref<Division(const EncodedRef &a, const EncodedRef &b)>;

/// For b > 0. If a < 0, then a // b = ~(~a // b) and a % b = b + ~(~a % b).
Division divideByPositive(const EncodedRef &a, const EncodedRef &b,
                          Divide divide) {
  if (a->range.low >= 0)
    return divide(a, b);
  auto invert = [](const EncodedRef &x) { return affine(x, -1, -1); };
  Wire negative = isNegative(a, usualCarry(a));
  Range magnitude{0, std::max(a->range.high, -a->range.low - 1)};
  auto [quotient, remainder] =
      divide(select(negative, invert(a), a, magnitude), b);
  return {select(negative, invert(quotient), quotient),
          select(negative, add(b, invert(remainder)), remainder,
                 Range{0, b->range.high - 1})};
}

/// For b != 0. If b < 0, then a // b = -a // -b and a % b = -(-a % -b).
Division divideByNonzero(const EncodedRef &a, const EncodedRef &b,
                         Divide divide) {
  Wire negative = isNegative(b, usualCarry(a));
  auto flip = [&](const EncodedRef &x) {
    EncodedRef negated = affine(x, -1);
    return negative.isConstant() ? negative.constant ? negated : x
                                 : select(negative, negated, x);
  };
  EncodedRef positive = flip(b);
  positive = narrow(positive, {std::max<Integer>(positive->range.low, 1),
                               std::max<Integer>(positive->range.high, 1)});
  auto [quotient, remainder] = divideByPositive(flip(a), positive, divide);
  return {quotient, flip(remainder)};
}

} // namespace

EncodedRef DivisionLowering::emit(const Site &site, Operands x) const {
  const EncodedRef &a = x[0], &b = x[1];
  EncodedRef zero = constantLike(a, 0);
  Wire byZero = isEqual(b, zero)->whole();
  auto [quotient, remainder] =
      divideByNonzero(a, add(b, fromBit(a, byZero)),
                      [&](const EncodedRef &n, const EncodedRef &d) {
                        return divide(site, n, d);
                      });
  return site.is(Operator::FloorDiv)
             ? select(byZero, zero, quotient, site.range)
             : select(byZero, a, remainder, site.range);
}

} // namespace lutsmith::plan
