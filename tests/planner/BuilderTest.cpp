// Shortcuts that the netlist builder takes.
#include "passes/netlist/Builder.h"

#include <gmock/gmock.h>

namespace lutsmith::plan {
namespace {

/// For each x below 4, the selector of a table that steps at x = 2. Only where
/// the table is 0 or 1 does that mean anything.
std::vector<int64_t> selectorsOfStep(int64_t before, int64_t after) {
  Profile profile =
      Profile().with(Setting::LookupBits, 4).with(Setting::SelectorBits, 2);
  Builder builder(profile, /*allowsFullDomain=*/false);
  Wire x = builder.input({}, {0, 3}, 1, /*clear=*/false);
  Wire step =
      builder.lookup(x, [&](int64_t i) { return i < 2 ? before : after; });
  View selector = builder.selectorOfBit(step.within({0, 1}), 1);

  // It is the top bit of x plus a constant, with no rotation for the table.
  const Selectors &made = *builder[selector.node].as<Selectors>();
  const Sum *sum = builder[made.input].as<Sum>();
  EXPECT_EQ(sum ? sum->input.terms : Wire(made.input, x.range).terms, x.terms);
  std::vector<int64_t> bits;
  for (int64_t i = 0; i < 4; ++i)
    bits.push_back((i + (sum ? sum->input.constant : 0)) >> selector.output &
                   1);
  return bits;
}

TEST(SelectorOfBit, TakesThePlaceOfATableThatStepsOnce) {
  EXPECT_THAT(selectorsOfStep(0, 1), testing::ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(selectorsOfStep(1, 0), testing::ElementsAre(1, 1, 0, 0));
}

TEST(SelectorOfBit, IgnoresASideOfTheStepThatAFactRulesOut) {
  using testing::_;
  EXPECT_THAT(selectorsOfStep(-1, 1), testing::ElementsAre(_, _, 1, 1));
  EXPECT_THAT(selectorsOfStep(1, -1), testing::ElementsAre(1, 1, _, _));
}

} // namespace
} // namespace lutsmith::plan
