// What a rolled loop costs.
#include "tests/planner/Graphs.h"

namespace lutsmith::plan {
namespace {

/// for _ in range(turns): x = table[x]
Outcome planRepeatedLookup(uint32_t turns) {
  GraphBuilder g;
  const Site &last = g.loop(g.argument(2), turns, [&](const Site &x) -> auto & {
    return g.lookup(x, 1);
  });
  return {g.returning({&last}), composable()};
}

TEST(LoopPrice, CountsARotationInEveryTurn) {
  for (uint32_t turns : {2, 100})
    EXPECT_EQ(planRepeatedLookup(turns).rotations, turns);
}

TEST(LoopPrice, GrowsInProportionToTheTurns) {
  EXPECT_NEAR(planRepeatedLookup(10'000).time.wallSeconds() /
                  planRepeatedLookup(1'000).time.wallSeconds(),
              10, 0.5);
}

TEST(LoopPrice, CountsOnceWhatIsTheSameInEveryTurn) {
  parameters::Dependences graph;
  enum : uint32_t { Argument, Entry, Invariant, Body, Exit, After };
  graph.addOp({});
  graph.addEntry(Argument, /*loop=*/0, /*turns=*/7);
  graph.addRotation({Argument}, /*key=*/0, /*lanes=*/1);
  graph.addRotation({Entry, Invariant}, 0, 1);
  graph.addExit(Entry, Body);
  graph.addRotation({Exit}, 0, 1);
  std::vector<parameters::Level> levels = graph.levels(/*threads=*/2);
  EXPECT_LT(levels[Invariant].index, levels[Entry].index);
  EXPECT_EQ(levels[Invariant].turns, 1u);
  EXPECT_EQ(levels[Body].turns, 7u);
  EXPECT_EQ(levels[After].turns, 1u);
}

} // namespace
} // namespace lutsmith::plan
