// When calls run, and what they cost.
#include "passes/parameters/Demand.h"

#include <gtest/gtest.h>

namespace lutsmith::parameters {
namespace {

struct CallLevels : testing::Test {
  enum : uint32_t { Argument, Captured, Parameter, Body, Yield, First };

  CallLevels() {
    graph.addOp({});
    graph.addRotation({Argument}, /*key=*/0, /*lanes=*/1);
    graph.addToRoutine(0, {});
    graph.addRotation({Parameter, Captured}, 0, 1);
    graph.addToRoutine(0, {Body});
  }

  Dependences graph;
};

TEST_F(CallLevels, ACallWaitsForWhatItsRoutineReads) {
  graph.addCall(0, {Argument});
  std::vector<Level> levels = graph.levels(1);
  EXPECT_LT(levels[Captured].index, levels[First].index);
  EXPECT_EQ(levels[Captured].turns, 1u);
}

TEST_F(CallLevels, IndependentCallsShareAPass) {
  graph.addCall(0, {Argument});
  graph.addCall(0, {Captured});
  graph.addCall(0, {First, First + 1});
  Level body = graph.levels(1)[Body];
  EXPECT_EQ(body.turns, 3u);
  EXPECT_EQ(body.passes, 2u);

  DemandBuilder builder(/*threads=*/2);
  builder.add(body, {.lanes = 1, .rotation = RotationKind{.precision = 2}});
  EXPECT_EQ(builder.finish().groups[0].items, (Amount{.total = 3, .wall = 2}));
}

TEST_F(CallLevels, ACallInALoopCountsInEveryTurn) {
  graph.addEntry(Argument, /*loop=*/0, /*turns=*/7);
  graph.addCall(0, {First});
  graph.addExit(First, First + 1);
  graph.addCall(0, {First + 2});
  EXPECT_EQ(graph.levels(1)[Body].turns, 8u);
}

} // namespace
} // namespace lutsmith::parameters
