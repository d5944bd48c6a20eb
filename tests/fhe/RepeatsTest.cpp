#include "passes/calls/Repeats.h"

#include <gmock/gmock.h>

namespace lutsmith::calls {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

/// A space is a separator, and it is cheapest to cut before an "a".
std::vector<Repeat> repeatsIn(std::string_view text, uint32_t leastLength) {
  std::vector<Token> tokens;
  std::vector<int64_t> cutCosts;
  for (char letter : text) {
    tokens.push_back(letter == ' ' ? separator : letter);
    cutCosts.push_back(letter != 'a');
  }
  return findRepeats(tokens, cutCosts, leastLength);
}

TEST(Repeats, GroupTheTurnsOfALoopFromItsCheapestCut) {
  EXPECT_THAT(repeatsIn("cabcabcabcabc", 4),
              ElementsAre(FieldsAre(ElementsAre(1, 7), 6)));
}

TEST(Repeats, GrowToAWholeFunctionBetweenOtherCode) {
  EXPECT_THAT(repeatsIn("1pqars23pqars4pqars", 2),
              ElementsAre(FieldsAre(ElementsAre(1, 8, 14), 5)));
}

TEST(Repeats, DropACopyThatDiffers) {
  EXPECT_THAT(repeatsIn("abcd1abcd2abX3abcd", 2),
              ElementsAre(FieldsAre(ElementsAre(0, 5, 14), 4)));
}

TEST(Repeats, NeverSpanASeparator) {
  EXPECT_THAT(repeatsIn("ab cab cab c", 4), testing::IsEmpty());
}

} // namespace
} // namespace lutsmith::calls
