// Division as on paper: a bit of the quotient at a time, or a digit at a time
// by a small constant.
#include "passes/strategies/arithmetic/Division.h"

namespace lutsmith::plan {
namespace {

/// The remainder so far and the next digit fit one lookup.
Division divideShort(const EncodedRef &a, int64_t divisor) {
  Builder &builder = a->builder;
  CarrySave quotient;
  Wire remainder;
  for (unsigned shift = a->range.width(); shift > 0;) {
    unsigned width = std::min<unsigned>(
        shift, llvm::Log2_64(builder.capacity() / remainder.size()));
    shift -= width;
    Wire both = (remainder << width) + a->field({shift, width});
    quotient.add(builder.lookup(both, [&](int64_t x) { return x / divisor; }),
                 shift);
    remainder = builder.lookup(both, [&](int64_t x) { return x % divisor; });
  }
  return {fromCarrySave(builder, std::move(quotient),
                        {0, floorDiv(a->range.high, divisor)}, a->lanes),
          fromWord(builder, remainder, {0, divisor - 1}, a->lanes)};
}

/// For each k, whether b >= 2^k. A rotation gives a whole digit's answers.
std::vector<Wire> reachesPowers(const EncodedRef &b) {
  Builder &builder = b->builder;
  std::vector<Wire> reaches(b->range.width() + 1);
  std::vector<Field> digits =
      b->partition({0, b->range.width()},
                   std::min(builder.digitBits(), builder.lookupBits() - 1));
  for (auto [shift, width] : llvm::reverse(digits)) {
    Wire both = b->field({shift, width}) + (reaches[shift + width] << width);
    for (unsigned k = 0; k < width; ++k)
      reaches[shift + k] =
          builder.lookup(both, [&](int64_t x) { return x >> k != 0; });
  }
  return reaches;
}

/// The remainder stays where the dividend's digits are, and the divisor moves.
/// So each step is one rotation for each digit above its bit, and a CMux.
Division divideInPlace(const EncodedRef &a, const EncodedRef &b) {
  Builder &builder = a->builder;
  unsigned bits = a->range.width(), width = builder.digitBits();
  std::vector<Wire> reaches = reachesPowers(b), digits;
  for (unsigned shift = 0; shift < bits; shift += width)
    digits.push_back(a->field({shift, width}));
  auto digitOfDivisor = [&](unsigned offset, unsigned place) {
    Wire low = place && offset ? b->field({place * width - offset, offset}) : 0;
    return low + (b->field({place * width, width - offset}) << offset);
  };

  CarrySave quotient;
  for (unsigned bit = bits; bit-- > 0;) {
    std::span above = std::span(digits).subspan(bit / width);
    unsigned span = above.size() * width, offset = bit % width;
    CarrySave trial;
    for (auto [place, digit] : llvm::enumerate(above))
      trial.add(digit - digitOfDivisor(offset, place), place * width);
    Range range{-powerOfTwo(span), powerOfTwo(span) - 1};
    EncodedRef reduced =
        settle(fromCarrySave(builder, std::move(trial), range, a->lanes),
               usualCarry(a));
    // The divisor may also have bits above all those of the remainder.
    Wire obstacles =
        isNegative(reduced, usualCarry(a)) +
        reaches[std::min<size_t>(span - offset, reaches.size() - 1)];
    Wire fits = builder.lookup(obstacles, [](int64_t x) { return x == 0; });
    quotient.add(fits, bit);
    View selector = builder.selectorOfBit(fits, a->lanes);
    for (auto [place, digit] : llvm::enumerate(above))
      digit = builder.choose(selector,
                             reduced->field({unsigned(place) * width, width}),
                             digit, a->lanes);
  }
  return {fromCarrySave(builder, std::move(quotient),
                        {0, floorDiv(a->range.high, b->range.low)}, a->lanes),
          fromBits(
              builder, width,
              [&](Field field) {
                return digits[field.shift / width].within(
                    Interval::ofBits(field.width));
              },
              {0, std::min(a->range.high, b->range.high - 1)}, a->lanes)};
}

template <auto method> struct LongDivision final : DivisionLowering {
  Division divide(const Site &, const EncodedRef &a,
                  const EncodedRef &b) const override {
    return method(a, b);
  }
};

} // namespace

Division divideByLookups(const EncodedRef &a, const EncodedRef &b) {
  Builder &builder = a->builder;
  if (b->range.isPoint() && b->range.low * 2 <= builder.capacity())
    return divideShort(a, int64_t(b->range.low));
  CarrySave quotient;
  EncodedRef remainder = constantLike(a, 0);
  for (unsigned bit = a->range.width(); bit-- > 0;) {
    remainder = combine(remainder, 2, fromBit(a, a->field({bit, 1})), 1);
    if (remainder->range.high < b->range.low)
      continue;
    EncodedRef reduced = settle(subtract(remainder, b), usualCarry(a));
    Wire tooSmall = isNegative(reduced, usualCarry(a));
    quotient.add(1 - tooSmall, bit);
    remainder =
        select(tooSmall, remainder, reduced,
               Range{0, std::min(remainder->range.high, b->range.high - 1)});
  }
  return {fromCarrySave(builder, std::move(quotient),
                        {0, floorDiv(a->range.high, b->range.low)}, a->lanes),
          remainder};
}

extern const Strategy longDivisionStrategy{
    .name = "long-division",
    .needs = "a division",
    .ops = &instance<LongDivision<divideByLookups>>,
};

extern const Strategy cmuxDivisionStrategy{
    .name = "cmux-division",
    .needs = "a division",
    .traits = ReadsSelectors,
    .ops = &instance<LongDivision<divideInPlace>>,
};

} // namespace lutsmith::plan
