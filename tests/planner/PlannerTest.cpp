// The planner's decisions, on the smallest graphs that call for them.
#include "runtime/ops/Network.h"
#include "tests/planner/Graphs.h"

namespace lutsmith::plan {
namespace {

using testing::HasSubstr;

Outcome planLookup(unsigned bits, const Options &options) {
  GraphBuilder g;
  return {g.returning({&g.lookup(g.argument(bits))}), options};
}

TEST(Planner, AddsFreshArgumentsWithoutARotation) {
  GraphBuilder g;
  const Site &sum = g.binary(Operator::Add, g.argument(8), g.argument(8));
  EXPECT_EQ(Outcome(g.returning({&sum}), {.threads = 1}).rotations, 0u);
}

TEST(Planner, PropagatesCarriesInAComposableSum) {
  GraphBuilder g;
  const Site &sum = g.binary(Operator::Add, g.argument(8), g.argument(8));
  EXPECT_GT(Outcome(g.returning({&sum}), composable()).rotations, 0u);
}

TEST(Planner, LooksANarrowTableUpInOneRotation) {
  Outcome outcome = planLookup(3, composable());
  EXPECT_EQ(outcome.rotations, 1u);
  EXPECT_EQ(outcome.demand.countOf(ops::Network::cmux), 0u);
}

TEST(Planner, ReadsAWideTableBySelectors) {
  EXPECT_GT(planLookup(10, composable()).demand.countOf(ops::Network::cmux),
            0u);
}

TEST(Planner, FusesAChainOfTablesIntoOne) {
  GraphBuilder g;
  const Site &last = g.lookup(g.lookup(g.lookup(g.argument(3), 1), 2), 3);
  Outcome outcome(g.returning({&last}), composable());
  EXPECT_EQ(outcome.fusedSites, 3u);
  EXPECT_EQ(outcome.rotations, 1u);
}

TEST(Planner, OffersALongChainAsOneTableOnlyAtItsEnd) {
  GraphBuilder g;
  const Site *last = &g.argument(3);
  for (unsigned turn = 0; turn < 100; ++turn)
    last = &g.lookup(*last, turn);
  const Graph &graph = g.returning({last});
  std::vector<std::vector<Table>> tables = findTables(graph);
  for (const Table &table : tables[last->id - 1])
    EXPECT_LT(table.cone.size(), 50u);
  Outcome outcome(graph, composable());
  EXPECT_EQ(outcome.fusedSites, 100u);
  EXPECT_EQ(outcome.rotations, 1u);
}

TEST(Planner, SharesARotationAmongTablesOfOneValue) {
  GraphBuilder g;
  const Site &x = g.argument(2);
  const Graph &graph =
      g.returning({&g.lookup(x, 1), &g.lookup(x, 2), &g.lookup(x, 5)});
  EXPECT_EQ(Outcome(graph, composable()).rotations, 1u);
}

TEST(Planner, LetsTheClientEncryptSelectorsIfTheBudgetAllows) {
  Options options{.threads = 1};
  EXPECT_EQ(planLookup(8, options).rotations, 0u);
  // Forged selectors could not be validated.
  options.limits.publicKey = true;
  EXPECT_GT(planLookup(8, options).rotations, 0u);
}

TEST(Planner, TakesAPreferredStrategyThoughItIsSlower) {
  Outcome free = planLookup(3, composable());
  Outcome bound = planLookup(3, composable({"wopbs"}));
  EXPECT_EQ(bound.strategy, "wopbs");
  EXPECT_GT(bound.time, free.time);
}

TEST(Planner, NeverTakesAForbiddenStrategy) {
  std::string best(planLookup(8, composable()).strategy);
  Outcome other = planLookup(8, composable({}, {best}));
  EXPECT_EQ(other.refusal, "");
  EXPECT_NE(other.strategy, best);
}

TEST(Planner, SaysWhatAPreferredStrategyLacks) {
  EXPECT_THAT(planLookup(3, composable({"long-division"})).refusal,
              HasSubstr("it needs a division"));
}

TEST(Planner, SaysHowLargeTheKeysWouldHaveToBe) {
  Options options = composable();
  options.limits.maxKeyBytes = {1000};
  EXPECT_THAT(planLookup(3, options).refusal,
              HasSubstr("bytes of evaluation keys"));
}

TEST(Planner, IsFasterWhereFailuresMayBeLikelier) {
  Options options = composable();
  options.limits.log2FailureProbability = -20;
  EXPECT_LT(planLookup(4, options).time, planLookup(4, composable()).time);
}

TEST(CandidateTable, MakesOneChoiceForSitesThatAreAlike) {
  GraphBuilder g;
  const Site &a = g.lookup(g.argument(4), 1), &b = g.lookup(g.argument(4), 2);
  const Site &wider = g.lookup(g.argument(6));
  Options options = composable();
  CandidateTable table(g.returning({&a, &b, &wider}), options);
  EXPECT_EQ(table.familyOf[a.id], table.familyOf[b.id]);
  EXPECT_NE(table.familyOf[a.id], table.familyOf[wider.id]);
}

} // namespace
} // namespace lutsmith::plan
