// Long division by a very wide divisor takes a step, and a whole carry chain,
// for each bit of the quotient. This takes 32 bits a step instead, as in
// Knuth's Algorithm D ("The Art of Computer Programming", volume 2).
//
// Both operands are first shifted until the divisor's top bit is set. Each
// digit is then the remainder's top bits times the divisor's reciprocal. It is
// never too large, and at most 1 too small, which the next digit makes up for.
#include "passes/optimise/Rules.h"

using namespace mlir;
using namespace lutsmith::fhe;

namespace lutsmith {
namespace {

/// Measured: at 64 bits this is 1.7 times slower than long division, at 128 a
/// little faster, and at 256 over 3 times faster.
constexpr unsigned leastWideDivisorBits = 129;
constexpr unsigned quotientDigitBits = 32;
/// With 4 bits to spare, a digit's estimate is short by under 1.625: 1 from
/// rounding it, 1/4 from the remainder's low bits, and 3/8 from the reciprocal.
constexpr unsigned reciprocalBits = quotientDigitBits + 4;
constexpr unsigned remainderGuardBits = 3;

class DigitDivision {
public:
  /// For a >= 0 and b > 0.
  DigitDivision(RangedBuilder &build, Value a, Value b)
      : build(build), width(rangeOf(b).width()) {
    unsigned digits = llvm::divideCeil(rangeOf(a).width(), quotientDigitBits);
    normalise(a, b);
    Value top =
        build.binary(Operator::Add, above(b, width - reciprocalBits), 1);
    Value reciprocal =
        build.binary(Operator::FloorDiv,
                     build.constant(powerOfTwo(2 * reciprocalBits)), top);
    // This stays under 2b.
    rest = above(a, digits * quotientDigitBits);
    sum = build.constant(Integer(0));
    while (digits-- > 0) {
      unsigned place = digits * quotientDigitBits;
      rest = build.binary(Operator::Add, shifted(rest, quotientDigitBits),
                          build.unpack(a, place, quotientDigitBits));
      Value digit = build.unpack(
          build.binary(Operator::Mul, above(rest, width - remainderGuardBits),
                       reciprocal),
          reciprocalBits + remainderGuardBits, quotientDigitBits + 1);
      Value taken = build.binary(Operator::Mul, digit, b);
      rest =
          build.unpack(build.binary(Operator::Sub, rest, taken), 0, width + 1);
      sum = build.binary(Operator::Add, sum, shifted(digit, place));
    }
    divisor = b;
    isReduced = build.binary(Operator::Less, rest, b);
  }

  Value quotient() {
    return build.binary(Operator::Add, sum, build.logicalNot(isReduced));
  }

  Value remainder() {
    Value less = build.binary(Operator::Sub, rest, divisor);
    Value result =
        build.unpack(build.create<SelectOp>(isReduced, rest, less), 0, width);
    for (auto [wasShifted, count] : shifts)
      result = build.create<SelectOp>(wasShifted, above(result, count), result);
    return result;
  }

private:
  Value above(Value x, unsigned bits) {
    return build.unpack(x, bits, std::nullopt);
  }
  Value shifted(Value x, unsigned bits) {
    return build.binary(Operator::Mul, x, powerOfTwo(bits));
  }

  void normalise(Value &a, Value &b) {
    unsigned widest = rangeOf(a).width() + width - 1;
    for (unsigned count = llvm::bit_floor(width - 1); count; count /= 2) {
      Value hasRoom =
          build.binary(Operator::Equal, above(b, width - count), Integer(0));
      auto shiftWithin = [&](Value x, unsigned bits) {
        Value moved = shifted(build.unpack(x, 0, bits - count), count);
        return build.create<SelectOp>(hasRoom, moved, x);
      };
      a = shiftWithin(a, widest);
      b = shiftWithin(b, width);
      shifts.emplace_back(hasRoom, count);
    }
    // The ranges cannot tell that the top bit is now set.
    b = build.binary(Operator::Add, build.unpack(b, 0, width - 1),
                     powerOfTwo(width - 1));
  }

  RangedBuilder &build;
  const unsigned width;
  SmallVector<std::pair<Value, unsigned>> shifts;
  Value divisor, rest, sum, isReduced;
};

Value divideByWideDigits(BinaryOp op, RangedBuilder &build) {
  if (!isa<FloorDivOp, ModOp>(op) || op->hasAttr(preferAttrName))
    return nullptr;
  Value a = op.getLhs(), b = op.getRhs();
  const Range &x = rangeOf(a), &y = rangeOf(b);
  if (x.low < 0 || y.low < 0 || constantOf(b) ||
      std::min(x.width(), y.width()) < leastWideDivisorBits ||
      x.width() + y.width() + quotientDigitBits >= maxValueWidth)
    return nullptr;
  bool isQuotient = isa<FloorDivOp>(op);
  DigitDivision division(build, a, build.binary(Operator::Max, b, 1));
  Value result = isQuotient ? build.unpack(division.quotient(), 0, x.width())
                            : division.remainder();
  return build.create<SelectOp>(build.binary(Operator::Equal, b, Integer(0)),
                                isQuotient ? build.constant(Integer(0)) : a,
                                result);
}

} // namespace

void addWideDivisionRules(Rules &rules) { LUTSMITH_RULE(divideByWideDigits); }

} // namespace lutsmith
