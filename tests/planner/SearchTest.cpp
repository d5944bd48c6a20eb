// How work is counted, and which parameters the search gives it.
#include "passes/parameters/Search.h"
#include "passes/parameters/Levels.h"
#include "runtime/model/Charges.h"
#include "runtime/model/Security.h"
#include "runtime/ops/Operations.h"

#include <gmock/gmock.h>

namespace lutsmith::parameters {
namespace {

/// Lookups of this precision, whose inputs are `gain` times as noisy as their
/// results.
Demand lookups(uint32_t precision, double gain, uint32_t lanes = 1) {
  DemandBuilder builder(1);
  RotationKind kind{.precision = precision};
  builder.add({}, ops::Bootstrap::work(lanes, kind, 1));
  builder.requireAtRotation(kind, Variance::ofRotation(0).times(gain), 0);
  return builder.finish();
}

Solution solve(const Demand &demand, const Limits &limits = {}) {
  return std::get<Solution>(search(demand, limits));
}

TEST(Search, FindsSecureParametersThatMeetTheBound) {
  for (uint32_t precision : {2, 5, 7}) {
    model::Parameters found = solve(lookups(precision, 25)).choice.parameters;
    const model::SmallKey &key = found.smallKeys[0];
    double variance = 25 * model::rotationVariance(found.ring, key).total() +
                      model::keySwitchVariance(found.ring, key) +
                      model::modulusSwitchVariance(
                          key, std::bit_width(found.ring.polynomialSize));
    EXPECT_TRUE(model::isSecure(found));
    EXPECT_LE(model::log2FailureProbability(variance, precision), -128);
  }
}

TEST(Search, PaysForPrecisionAndForNoisyInputs) {
  Time usual = solve(lookups(4, 1)).time;
  EXPECT_GT(solve(lookups(6, 1)).time, usual);
  EXPECT_GT(solve(lookups(4, 1e6)).time, usual);
}

TEST(Search, MakesOnlyTheKeysThatAreNeeded) {
  model::Parameters plain = solve(lookups(3, 1)).choice.parameters;
  EXPECT_FALSE(plain.trace || plain.selectors);
  DemandBuilder builder(1);
  builder.add({}, ops::TensorProduct::work(1));
  model::Parameters tensor = solve(builder.finish()).choice.parameters;
  EXPECT_TRUE(tensor.trace && tensor.switchesScheme());
  EXPECT_TRUE(tensor.smallKeys.empty());
}

TEST(Search, KeepsWhatIsPinned) {
  Limits limits;
  limits.pins.ring.polynomialSize = 4096;
  EXPECT_EQ(solve(lookups(2, 1), limits).choice.parameters.ring.polynomialSize,
            4096u);
}

TEST(Search, FailsWhereNoKeysAreQuietEnough) {
  auto outcome = parameters::search(lookups(4, 0x1p80), Limits());
  EXPECT_EQ(std::get<Failure>(outcome).cause, Failure::TooNoisy);
}

TEST(DemandBuilder, SharesALevelAmongThreadsButNotALaneOfANetwork) {
  DemandBuilder builder(4);
  builder.add({}, ops::Bootstrap::work(10, {.precision = 2}, 1));
  builder.add({}, ops::Network::work(/*lanes=*/2, /*cmuxes=*/100, 1));
  Demand demand = builder.finish();
  EXPECT_EQ(demand.groups[0].items, (Amount{10, 3}));
  EXPECT_EQ(demand.steps[&ops::Network::cmux], (Amount{200, 100}));
}

TEST(Dependences, PostponeARotationToALevelWithAnIdleThread) {
  Dependences graph;
  graph.addRotation({}, 0, 2);
  graph.addRotation({0}, 0, 1);
  graph.addRotation({}, 0, 1);
  graph.addOp({1, 2});
  auto indices = [&](unsigned threads) {
    std::vector<uint64_t> all;
    for (Level level : graph.levels(threads))
      all.push_back(level.index);
    return all;
  };
  EXPECT_THAT(indices(1), testing::ElementsAre(1, 2, 1, 2));
  EXPECT_THAT(indices(2), testing::ElementsAre(1, 2, 2, 2));
}

} // namespace
} // namespace lutsmith::parameters
