#include "passes/values/Arithmetic.h"

namespace lutsmith::plan {

Wire isNegative(const EncodedRef &value, Carry carry) {
  if (value->range.low >= 0 || value->range.high < 0)
    return value->range.high < 0;
  Builder &builder = value->builder;
  unsigned joined =
      builder.profile[Setting::ComparisonBits] / builder.digitBits();
  bool isWide = joined > 1 && carry != Carry::Prefix;
  // Only the carries are read, so only they are computed.
  Digits digits =
      propagateCarries(builder, value->carrySave(), value->range, carry,
                       isWide ? joined * builder.digitBits() : 0);
  return builder.lookup(digits.top,
                        [&](int64_t top) { return digits.base + top < 0; });
}

namespace {

class Tested final : public Encoded {
public:
  Tested(const EncodedRef &like, ZeroTest test)
      : Encoded(like->builder, {0, 1}, like->lanes,
                CarrySave(like->builder.lookup(test.count,
                                               [&](int64_t count) {
                                                 return (count == 0) ==
                                                        test.holdsAtZero;
                                               }),
                          0)),
        test(std::move(test)) {}

  std::optional<ZeroTest> zeroTest() override { return test; }

private:
  ZeroTest test;
};

} // namespace

/// A count that one lookup can test, and that is zero if all these are.
static Wire joinCounts(Builder &builder, std::vector<Wire> counts) {
  // Of the values from 0 to the capacity, only the ends are half a turn apart,
  // so a test for zero is negacyclic and takes one value more than other
  // tables.
  for (size_t next = 0;;) {
    Wire sum = next < counts.size() ? counts[next++] : Wire();
    while (next < counts.size() &&
           sum.range.high + counts[next].range.high <= builder.capacity())
      sum += counts[next++];
    if (next == counts.size())
      return sum;
    counts.push_back(builder.lookup(sum, [](int64_t x) { return x != 0; }));
  }
}

EncodedRef joinTruths(const EncodedRef &a, const EncodedRef &b, bool isAnd) {
  Builder &builder = a->builder;
  std::vector<Wire> counts;
  for (const EncodedRef &x : {a, b}) {
    std::optional<ZeroTest> test = x->zeroTest();
    // A count that had to be refreshed first would save nothing.
    bool serves = test && test->holdsAtZero == isAnd &&
                  builder.limit(test->count) > builder.lookupBits();
    counts.push_back(serves ? test->count : isAnd ? 1 - x->word() : x->word());
  }
  // The larger count is tested alone if it must be, and then the other.
  std::ranges::stable_sort(counts, std::greater(), &Wire::size);
  return std::make_shared<Tested>(a,
                                  ZeroTest{joinCounts(builder, counts), isAnd});
}

EncodedRef isEqual(const EncodedRef &a, const EncodedRef &b) {
  Builder &builder = a->builder;
  if (!intersect(a->range, b->range))
    return constantLike(a, 0);
  // Values this close are equal if their low bits are.
  unsigned bits = bitLength(
      std::max(a->range.high - b->range.low, b->range.high - a->range.low));
  unsigned width = a->range.isPoint() || b->range.isPoint()
                       ? builder.lookupBits()
                       : std::max(builder.profile[Setting::ComparisonBits],
                                  builder.lookupBits() - 1);
  std::vector<Wire> differences;
  for (Field field :
       (a->range.isPoint() ? b : a)->partition({0, bits}, width)) {
    Wire difference = a->field(field) - b->field(field);
    if (difference.range.high <= 0)
      difference = difference * -1;
    differences.push_back(
        difference.range.low >= 0
            ? difference
            : builder.lookup(difference, [](int64_t x) { return x != 0; }));
  }
  return std::make_shared<Tested>(
      a, ZeroTest{joinCounts(builder, std::move(differences)), true});
}

} // namespace lutsmith::plan
