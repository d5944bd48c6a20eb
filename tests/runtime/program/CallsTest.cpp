// Routines, their calls, and clear selectors.
#include "runtime/executor/Executor.h"
#include "runtime/model/Cost.h"
#include "tests/runtime/program/Builder.h"

namespace lutsmith::test {
namespace {

/// A program whose one routine is f(x) = 2x + k, for its first argument k.
class Calls : public testing::Test {
protected:
  void start(uint32_t lanes = 1) {
    b = Builder(linearParameters());
    k = b.argument(lanes, 0, 9, 10);
    x = b.argument(lanes, 0, 9, 10);
  }

  /// In the step of a copy of the argument, which nothing reads.
  uint32_t call(uint32_t argument) {
    b.combine({argument}, {1});
    uint32_t result = b.buffer(Kind::Lwe, b.lanesOf(argument));
    b.function().calls.push_back(std::make_unique<schema::CallT>(
        schema::CallT{{}, lastStep(), 0, {argument}, {result}}));
    return result;
  }

  void finish(const std::vector<uint32_t> &results) {
    for (uint32_t result : results)
      b.result(result, 10);
    // The parameters have a step of their own.
    b.combine({k}, {1});
    uint32_t first = lastStep();
    parameter = b.buffer(Kind::Lwe, b.lanesOf(k));
    doubled = b.combine({parameter}, {2});
    uint32_t sum = b.combine({doubled, k}, {1, 1});
    b.function().routines.push_back(std::make_unique<schema::RoutineT>(
        schema::RoutineT{{}, first, {parameter}, {sum}}));
  }

  void loopFrom(uint32_t first, uint32_t turns, schema::Carried carried) {
    b.function().loops.push_back(std::make_unique<schema::LoopT>(
        schema::LoopT{{}, first, lastStep(), turns, {carried}}));
  }

  void expectRefused(const char *cause, auto damage) {
    start();
    late = b.combine({call(x)}, {1});
    finish({call(late)});
    damage(*b.function().routines[0], *b.function().calls[0]);
    EXPECT_THAT([&] { b.program(); }, refusedWith<FormatError>(cause));
  }

  uint64_t peakLanes() {
    Program program = b.program();
    return executor::peakBufferBytes(
        program.function(0), program.client().function(0), 32,
        [](const format::BufferType &) { return 1; });
  }

  uint32_t lastStep() { return b.function().operations.back()->step; }

  Builder b;
  uint32_t k, x, parameter, doubled, late;
};

TEST_F(Calls, FollowOneAnother) {
  start();
  uint32_t once = call(x);
  finish({once, call(call(once))});
  expectResults(b, {{5}, {3}}, {{2 * 3 + 5}, {8 * 3 + 7 * 5}});
}

TEST_F(Calls, RunSideBySideBeyondTheirLimit) {
  start();
  std::vector<uint32_t> arguments{x}, results;
  std::vector<Numbers> expected;
  while (arguments.size() < 2 * model::callsAtOnce + 1)
    arguments.push_back(b.combine({arguments.back(), x}, {1, 1}));
  for (uint32_t argument : arguments) {
    if (!results.empty())
      b.sameStep();
    results.push_back(call(argument));
    expected.push_back({2 * 3 * int64_t(results.size()) + 5});
  }
  finish(results);
  expectResults(b, {{5}, {3}}, expected);
}

TEST_F(Calls, TakeMoreLanesThanATileHas) {
  ThreadSetting threads("1");
  start(200);
  finish({call(call(x))});
  Numbers ks = counting(200, 7), xs = counting(200, 10), expected;
  for (size_t lane = 0; lane < xs.size(); ++lane)
    expected.push_back(4 * xs[lane] + 3 * ks[lane]);
  expectResults(b, {ks, xs}, {expected});
}

TEST_F(Calls, RunInEveryTurnOfALoop) {
  start();
  uint32_t next = b.combine({call(x)}, {1});
  loopFrom(0, 4, {x, next});
  finish({call(next)});
  expectResults(b, {{5}, {3}}, {{32 * 3 + 31 * 5}});
}

TEST_F(Calls, TakeTheMemoryOfOne) {
  auto peakOfChain = [&](int length) {
    start();
    while (length-- > 0)
      x = call(x);
    finish({x});
    return peakLanes();
  };
  // The constant, the argument, and the routine's two buffers.
  EXPECT_EQ(peakOfChain(2), 4u);
  EXPECT_EQ(peakOfChain(50), 4u);
}

TEST_F(Calls, MustFitTheirRoutine) {
  using Routine = schema::RoutineT;
  using Call = schema::CallT;
  expectRefused("routine 1 is out of range",
                [](Routine &, Call &call) { call.routine = 1; });
  expectRefused("0 arguments",
                [](Routine &, Call &call) { call.arguments = {}; });
  expectRefused("0 results", [](Routine &, Call &call) { call.results = {}; });
  expectRefused("lanes in place of", [&](Routine &, Call &) {
    b.function().buffers[parameter] = {Kind::Lwe, 2};
  });
  expectRefused("cannot be Lwe", [&](Routine &, Call &) {
    b.function().buffers[parameter] = {Kind::Plain, 1};
  });
  expectRefused("not written in an earlier step",
                [&](Routine &, Call &call) { call.arguments = {late}; });
  expectRefused("inside a routine", [&](Routine &routine, Call &) {
    b.function().calls[1]->step = routine.first_step;
  });
}

TEST_F(Calls, KeepARoutinesBuffersToItself) {
  using Routine = schema::RoutineT;
  using Call = schema::CallT;
  expectRefused("belongs to a routine",
                [&](Routine &, Call &) { b.result(doubled, 10); });
  expectRefused("does not write buffer", [&](Routine &routine, Call &) {
    routine.results = {parameter};
  });
  expectRefused("not written before it is called", [&](Routine &, Call &) {
    b.action<schema::CombineT>(b.function().operations.size() - 1).operands[1] =
        late;
  });
  expectRefused("reaches into a routine",
                [&](Routine &, Call &) { loopFrom(0, 2, {x, late}); });
}

Builder choiceByClearValue(uint32_t precision = 2) {
  Builder b;
  uint32_t x = b.argument(4, 0, 7, 4), y = b.argument(4, 0, 7, 4);
  uint32_t known = b.argument(4, 0, 3, 2, /*clear=*/true);
  uint32_t selector = b.buffer(Kind::Ggsw, 4);
  b.add<schema::ClearSelectorT>() = {{}, known, precision, 0b0110, selector};
  schema::NetworkT &network = b.network({selector}, {x, y}, 1, 4);
  int32_t chosen = Builder::cmux(network, 0, nodeEdge(0), nodeEdge(1));
  b.result(b.readout(network, nodeEdge(chosen), 0, 4), 4);
  return b;
}

TEST(ClearSelector, IsTrueForTheMessagesThatItLists) {
  expectResults(choiceByClearValue(),
                {{0, 1, 2, 3}, {4, 5, 6, 7}, {0, 1, 2, 3}}, {{0, 5, 6, 3}});
}

TEST(ClearSelector, HasNoMoreMessagesThanItCanList) {
  EXPECT_THAT([] { choiceByClearValue(6).program(); },
              refusedWith<FormatError>("from 1 to 5"));
}

} // namespace
} // namespace lutsmith::test
