// A loop's body is lowered once, so what it carries from turn to turn has one
// form: digits of the profile's width and headroom. Each new digit comes from a
// rotation, or from values outside the loop, so noise cannot build up.
#include "passes/plan/Lowering.h"

namespace lutsmith::plan {

static unsigned carriedPrecision(const Builder &builder) {
  return builder.profile[Setting::DigitBits] +
         builder.profile[Setting::Headroom];
}

/// The digits of `value`, counted as a member of `range`. The last is the top.
static std::vector<Wire> carriedDigits(Encoded &value, const Range &range) {
  Builder &builder = value.builder;
  unsigned width = builder.profile[Setting::DigitBits], shift = 0;
  std::vector<Wire> digits;
  for (; spanBits(shiftRight(range, shift)) > width; shift += width)
    digits.push_back(value.field({shift, width}));
  Integer offset =
      shiftRight(value.range.low, shift) - shiftRight(range.low, shift);
  digits.push_back(value.field({shift, 0}) + int64_t(offset));
  return digits;
}

static EncodedRef fromCarriedDigits(Builder &builder,
                                    llvm::ArrayRef<Wire> wires,
                                    const Site &site) {
  Digits digits;
  unsigned width = builder.profile[Setting::DigitBits];
  bool refreshes = builder.isCautious() && !site.clear;
  for (const Wire &wire : wires.drop_back())
    if (refreshes)
      appendRefreshed(builder, digits, wire, width);
    else
      digits.append(wire, width);
  digits.base = shiftRight(site.range.low, digits.topShift());
  digits.top = refreshes ? builder.refreshAlone(wires.back()) : wires.back();
  return fromDigits(builder, std::move(digits), site.range, site.lanes);
}

static EncodedRef within(const EncodedRef &value, const Range &range) {
  return narrow(value, confine(value->range, range));
}

EncodedRef LoopLowering::enter(const Site &site, const EncodedRef &initial) {
  unsigned width = builder.profile[Setting::DigitBits];
  std::vector<Wire> &digits = digitsOf[&site] =
      carriedDigits(*within(initial, site.range), site.range);
  for (auto [place, digit] : llvm::enumerate(digits)) {
    Field field{unsigned(place) * width, place + 1 < digits.size() ? width : 0};
    digit = builder.carried(digit, site.loop, field.rangeIn(site.range),
                            carriedPrecision(builder), site.lanes, site.clear);
  }
  return fromCarriedDigits(builder, digits, site);
}

void LoopLowering::repeat(const Site &loop,
                          llvm::ArrayRef<EncodedRef> operands) {
  size_t count = operands.size() / 2;
  for (auto [carried, next] :
       llvm::zip(loop.operands, operands.drop_front(count))) {
    // A value that has turned out constant is carried no longer.
    if (!digitsOf.contains(carried))
      continue;
    for (auto [digit, value] : llvm::zip(
             digitsOf[carried],
             carriedDigits(*within(next, carried->range), carried->range)))
      digit = builder.nextTurn(digit, value);
  }
}

EncodedRef LoopLowering::leave(const Site &site) {
  const Site &carried = *site.operands[1];
  return fromCarriedDigits(builder, digitsOf.at(&carried), carried);
}

} // namespace lutsmith::plan
