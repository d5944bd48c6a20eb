// Division as on paper: a bit of the quotient at a time, or a digit at a time
// by a small constant.
#include "passes/strategies/Strategy.h"

namespace lutsmith::plan {
namespace {

struct Division {
  EncodedRef quotient, remainder;
};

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

/// For a >= 0 and b > 0.
using Divide = Division (*)(const EncodedRef &a, const EncodedRef &b);

Division divideUnsigned(const EncodedRef &a, const EncodedRef &b) {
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

struct LongDivision final : OpLowering {
  explicit constexpr LongDivision(Divide divide) : divide(divide) {}
  Divide divide;

  bool appliesTo(const Site &site) const override {
    return site.is(Operator::FloorDiv) || site.is(Operator::Mod);
  }

  EncodedRef emit(const Site &site, Operands x) const override {
    const EncodedRef &a = x[0], &b = x[1];
    EncodedRef zero = constantLike(a, 0);
    Wire byZero = isEqual(b, zero)->whole();
    auto [quotient, remainder] =
        divideByNonzero(a, add(b, fromBit(a, byZero)), divide);
    return site.is(Operator::FloorDiv)
               ? select(byZero, zero, quotient, site.range)
               : select(byZero, a, remainder, site.range);
  }
};

} // namespace

extern const Strategy longDivisionStrategy{
    .name = "long-division",
    .needs = "a division",
    .ops = &instance<LongDivision, divideUnsigned>,
};

extern const Strategy cmuxDivisionStrategy{
    .name = "cmux-division",
    .needs = "a division",
    .traits = ReadsSelectors,
    .ops = &instance<LongDivision, divideInPlace>,
};

} // namespace lutsmith::plan
