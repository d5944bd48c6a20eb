#include "dialects/fhe/Integer.h"

#include "llvm/ADT/StringExtras.h"

using llvm::APInt;

namespace lutsmith {
namespace {

unsigned storedWidth(const Integer &x) {
  return x.twosComplement().getBitWidth();
}

/// Both operands at one width, with `spare` bits more than either needs.
std::pair<APInt, APInt> widen(const Integer &a, const Integer &b,
                              unsigned spare = 0) {
  unsigned width = std::max(storedWidth(a), storedWidth(b)) + spare;
  return {a.twosComplement().sext(width), b.twosComplement().sext(width)};
}

template <typename Function>
Integer bitwise(const Integer &a, const Integer &b, Function function) {
  if (a.fitsInt64() && b.fitsInt64())
    return function(int64_t(a), int64_t(b));
  auto [x, y] = widen(a, b);
  return Integer(function(x, y));
}

} // namespace

Integer::Integer(const APInt &value)
    : bits(value.sextOrTrunc(llvm::alignTo(value.getSignificantBits(), 64))) {}

std::string Integer::str() const { return llvm::toString(bits, 10, true); }

std::strong_ordering Integer::wideCompare(const Integer &a, const Integer &b) {
  auto [x, y] = widen(a, b);
  return int(x.sgt(y)) <=> int(x.slt(y));
}

Integer Integer::wideAdd(const Integer &a, const Integer &b) {
  auto [x, y] = widen(a, b, 1);
  return Integer(x + y);
}

Integer Integer::wideSubtract(const Integer &a, const Integer &b) {
  auto [x, y] = widen(a, b, 1);
  return Integer(x - y);
}

Integer Integer::wideMultiply(const Integer &a, const Integer &b) {
  auto [x, y] = widen(a, b, std::min(storedWidth(a), storedWidth(b)));
  return Integer(x * y);
}

Integer abs(const Integer &x) { return x < 0 ? -x : x; }

Integer floorDiv(const Integer &a, const Integer &b) {
  assert(b != 0);
  if (a.fitsInt64() && b.fitsInt64() && b != -1)
    return llvm::divideFloorSigned(int64_t(a), int64_t(b));
  auto [x, y] = widen(a, b, 1);
  return Integer(llvm::APIntOps::RoundingSDiv(x, y, APInt::Rounding::DOWN));
}

Integer mod(const Integer &a, const Integer &b) {
  return a - floorDiv(a, b) * b;
}

Integer ceilDiv(const Integer &a, const Integer &b) { return -floorDiv(-a, b); }

Integer powerOfTwo(unsigned exponent) {
  if (exponent < 63)
    return int64_t{1} << exponent;
  return Integer(APInt::getOneBitSet(exponent + 2, exponent));
}

Integer shiftLeft(const Integer &x, unsigned count) {
  return x == 0 ? x : x * powerOfTwo(count);
}

Integer shiftRight(const Integer &x, unsigned count) {
  count = std::min(count, storedWidth(x) - 1);
  if (x.fitsInt64())
    return int64_t(x) >> count;
  return Integer(x.twosComplement().ashr(count));
}

Integer lowBits(const Integer &x, unsigned count) {
  return bitAnd(x, powerOfTwo(count) - 1);
}

Integer bitAnd(const Integer &a, const Integer &b) {
  return bitwise(a, b, std::bit_and());
}

Integer bitOr(const Integer &a, const Integer &b) {
  return bitwise(a, b, std::bit_or());
}

Integer bitXor(const Integer &a, const Integer &b) {
  return bitwise(a, b, std::bit_xor());
}

unsigned bitLength(const Integer &x) {
  return x.twosComplement().abs().getActiveBits();
}

std::optional<unsigned> exactLog2(const Integer &x) {
  if (x > 0 && x.twosComplement().isPowerOf2())
    return bitLength(x) - 1;
  return std::nullopt;
}

unsigned Range::width() const {
  if (low >= 0)
    return bitLength(high);
  return std::max(low.twosComplement().getSignificantBits(),
                  high.twosComplement().getSignificantBits());
}

std::string Range::str() const {
  return "[" + low.str() + ", " + high.str() + "]";
}

Range hull(const Range &a, const Range &b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

std::optional<Range> intersect(const Range &a, const Range &b) {
  if (a.high < b.low || b.high < a.low)
    return std::nullopt;
  return Range{std::max(a.low, b.low), std::min(a.high, b.high)};
}

} // namespace lutsmith
