// Loops, and Take, which reads an array at a loop's counter.
#include "runtime/executor/Executor.h"
#include "tests/runtime/program/Builder.h"

namespace lutsmith::test {
namespace {

/// Makes a loop of the operations from step `first` to the last so far.
schema::LoopT &repeatFrom(Builder &b, uint32_t first, uint32_t turns,
                          std::vector<schema::Carried> carried) {
  auto &loop =
      *b.function().loops.emplace_back(std::make_unique<schema::LoopT>());
  loop.first_step = first;
  loop.last_step = b.function().operations.back()->step;
  loop.turns = turns;
  loop.carried = std::move(carried);
  return loop;
}

uint32_t takeAt(Builder &b, uint32_t operand, uint32_t index,
                uint32_t precision, uint32_t size,
                std::vector<uint32_t> rows = {0}, int32_t low = 0) {
  auto &take = b.add<schema::TakeT>();
  take.operand = operand;
  take.index = index;
  take.precision = precision;
  take.low = low;
  take.size = size;
  take.rows = std::move(rows);
  return take.result = b.buffer(Kind::Lwe, b.lanesOf(index));
}

uint32_t successorOf(Builder &b, uint32_t counter, uint32_t precision) {
  uint32_t next = b.combine({counter}, {1}, phaseOf(1, precision));
  b.function().buffers[next] = {Kind::Plain, b.lanesOf(counter)};
  return next;
}

/// for _ in range(turns): x += k, by way of a buffer that lives for one turn.
Builder repeatedSum(uint32_t turns, uint32_t lanes = 1) {
  Builder b(linearParameters());
  uint32_t x = b.argument(lanes, 0, 9, 8), k = b.argument(lanes, 0, 9, 8);
  uint32_t next = b.combine({b.combine({x, k}, {1, 1})}, {1});
  repeatFrom(b, 0, turns, {{x, next}});
  b.result(next, 8);
  return b;
}

TEST(Loop, RunsItsStepsOnceForEachTurn) {
  for (int64_t turns : {1, 2, 25})
    expectResults(repeatedSum(turns), {{3}, {7}}, {{3 + 7 * turns}});
}

TEST(Loop, HandsAllItsValuesOnAtOnce) {
  Builder b(linearParameters());
  uint32_t x = b.argument(1, 0, 1, 8), y = b.argument(1, 0, 1, 8);
  uint32_t nextX = b.combine({y}, {1}), nextY = b.combine({x, y}, {1, 1});
  repeatFrom(b, 0, 10, {{x, nextX}, {y, nextY}});
  b.result(nextX, 8);
  b.result(nextY, 8);
  // The tenth and eleventh Fibonacci numbers.
  expectResults(b, {{0}, {1}}, {{55}, {89}});
}

TEST(Loop, RotatesInEveryTurn) {
  Builder b;
  uint32_t x = b.argument(1, 0, 4, 4);
  // Doubling, modulo 5.
  uint32_t next = b.lookUp(x, 4, {0, 2, 4, 1, 3, 0, 0, 0});
  repeatFrom(b, 0, 3, {{x, next}});
  b.result(next, 4);
  expectResults(b, {{3}}, {{3 * 8 % 5}});
}

TEST(Loop, StartsFromWhatAnEarlierLoopLeft) {
  Builder b(linearParameters());
  uint32_t x = b.argument(1, 0, 9, 8), k = b.argument(1, 0, 9, 8);
  uint32_t sum = b.combine({x, k}, {1, 1});
  repeatFrom(b, 0, 4, {{x, sum}});
  uint32_t y = b.combine({sum}, {1}), next = b.combine({y, sum}, {1, 1});
  repeatFrom(b, 2, 3, {{y, next}});
  b.result(b.combine({next, k}, {1, 1}), 8);
  expectResults(b, {{3}, {7}}, {{(1 + 3) * (3 + 4 * 7) + 7}});
}

TEST(Loop, CarriesMoreLanesThanATileHas) {
  ThreadSetting threads("1");
  constexpr uint32_t lanes = 200;
  Numbers x = counting(lanes, 10), k = counting(lanes, 7), expected;
  for (uint32_t lane = 0; lane < lanes; ++lane)
    expected.push_back(x[lane] + 3 * k[lane]);
  expectResults(repeatedSum(3, lanes), {x, k}, {expected});
}

TEST(Loop, LeavesACarriedArgumentAsItWas) {
  Program program = repeatedSum(5).program();
  const KeySet &keys = keysFor(linearParameters());
  Value x = keys.secret.encrypt(program.client(), 0, 0, integersOf({3}));
  Value k = keys.secret.encrypt(program.client(), 0, 1, integersOf({7}));
  std::vector<Argument> arguments{&x, &k};
  for (int call = 0; call < 2; ++call)
    EXPECT_THAT(
        keys.secret.decrypt(run(program, 0, arguments, keys.evaluation)[0])
            .data,
        testing::ElementsAre(3 + 5 * 7));
}

TEST(Loop, CanBeCancelledHoweverLongItIs) {
  Builder b;
  uint32_t x = b.argument(512, 0, 1, 2);
  uint32_t next = b.lookUp(x, 2, {0, 1});
  // In nanoseconds, this is more than 64 bits can count.
  repeatFrom(b, 0, UINT32_MAX, {{x, next}});
  b.result(next, 2);
  auto cancelOnceStarted = [](double fraction) {
    if (fraction != 0)
      throw std::runtime_error(fraction > 0 && fraction < 1e-6 ? "just begun"
                                                               : "far off");
  };
  EXPECT_THAT(
      [&] { encrypted(b.program(), {counting(512, 2)}, cancelOnceStarted); },
      refusedWith<std::runtime_error>("just begun"));
}

TEST(LoopMemory, IsChargedForOneTurn) {
  for (uint32_t turns : {2, 1'000'000}) {
    Program program = repeatedSum(turns, 10).program();
    // The two arguments, their sum and its copy, at one byte a lane.
    EXPECT_EQ(executor::peakBufferBytes(
                  program.function(0), program.client().function(0), 32,
                  [](const format::BufferType &) { return 1; }),
              4 * 10u);
  }
}

TEST(LoopMemory, IsHeldForOneTurn) {
  struct Counter final : executor::Backend {
    uint32_t tileLanes() const override { return 32; }
    uint64_t laneBytes(const format::BufferType &) const override { return 1; }
    void begin(std::span<const executor::Buffers>) override {}
    void run(std::span<const executor::Slice>) override {}
    std::shared_ptr<executor::Buffer> allocate(const format::BufferType &,
                                               executor::LaneRange) override {
      peak = std::max(peak, ++live);
      return std::make_shared<executor::Buffer>();
    }
    void release(std::shared_ptr<executor::Buffer> buffer) override {
      live -= bool(buffer);
    }
    int live = 0, peak = 0;
  } counter;
  Program program = repeatedSum(1000).program();
  executor::Buffers buffers{counter.allocate({}, {}), counter.allocate({}, {}),
                            nullptr, nullptr};
  execute(program.function(0), program.client().function(0).results,
          {&buffers, 1}, counter);
  EXPECT_EQ(counter.peak, 4);
  EXPECT_EQ(counter.live, 1) << "the result";
}

TEST(Take, ReadsEachLanesRowAtItsIndex) {
  Builder b(linearParameters());
  uint32_t rows = b.argument(6, 0, 99, 7), index = b.argument(3, 0, 2, 2, true);
  b.result(takeAt(b, rows, index, 2, 3, {1, 0, 1}), 7);
  expectResults(b, {{10, 11, 12, 20, 21, 22}, {2, 1, 0}}, {{22, 11, 20}});
}

TEST(Take, ClampsItsIndexToTheRow) {
  Builder b(linearParameters());
  uint32_t rows = b.argument(9, 0, 99, 7), index = b.argument(5, 0, 7, 3, true);
  b.result(takeAt(b, rows, index, 3, 3, {1}, /*low=*/-2), 7);
  expectResults(b, {{10, 11, 12, 20, 21, 22, 30, 31, 32}, {0, 2, 3, 4, 7}},
                {{20, 20, 21, 22, 22}});
}

TEST(Take, EncryptsAClearEntry) {
  Builder b(linearParameters());
  uint32_t row = b.argument(3, 0, 99, 7, true);
  b.result(takeAt(b, row, b.argument(1, 0, 2, 2, true), 2, 3), 7);
  expectResults(b, {{10, 11, 12}, {1}}, {{11}});
}

/// for i in range(4): total = 2 * total + digits[i]
class Horner : public testing::Test {
protected:
  enum : uint32_t { Digits, Total, Index, Digit, NextTotal, NextIndex, After };

  void build() {
    b = Builder(linearParameters());
    b.argument(4, 0, 1, 6);
    b.argument(1, 0, 1, 6);
    b.argument(1, 0, 3, 3, true);
    takeAt(b, Digits, Index, 3, 4);
    b.combine({Total, Digit}, {2, 1});
    successorOf(b, Index, 3);
    repeatFrom(b, 0, 4, {{Total, NextTotal}, {Index, NextIndex}});
    b.result(b.combine({NextTotal}, {1}), 6);
  }

  schema::LoopT &loop() { return *b.function().loops[0]; }
  schema::TakeT &take() { return b.action<schema::TakeT>(0); }

  template <class Break> void expectRefused(const char *cause, Break damage) {
    build();
    damage();
    EXPECT_THAT([&] { b.program(); }, refusedWith<FormatError>(cause));
  }
  void expectRefused(const char *cause, schema::Carried pair) {
    expectRefused(cause, [&] { loop().carried[0] = pair; });
  }

  Builder b;
};

TEST_F(Horner, ReadsAnArrayAtAClearCounter) {
  build();
  expectResults(b, {{1, 1, 0, 1}, {0}, {0}}, {{0b1101}});
}

TEST_F(Horner, IsRefusedWithNoTurnOrNoStep) {
  const char *cause = "loop 0: it has no step or no turn";
  expectRefused(cause, [&] { loop().turns = 0; });
  expectRefused(cause, [&] { loop().first_step = 3; });
  expectRefused(cause, [&] { loop().first_step = loop().last_step = 9; });
}

TEST_F(Horner, IsRefusedWithLoopsThatOverlapOrAreOutOfOrder) {
  const char *cause = "loop 1: it starts before the one before it ends";
  expectRefused(cause, [&] { repeatFrom(b, 2, 2, {}); });
  expectRefused(cause, [&] {
    repeatFrom(b, 3, 2, {});
    std::ranges::reverse(b.function().loops);
  });
}

TEST_F(Horner, IsRefusedWithCarriedBuffersThatDoNotMatch) {
  expectRefused("buffer 99 is out of range", schema::Carried{99, NextTotal});
  expectRefused("buffer 99 is out of range", schema::Carried{Total, 99});
  expectRefused("cannot be Plain", schema::Carried{Total, NextIndex});
  expectRefused("1 carried lanes in place of 4",
                schema::Carried{Digits, NextTotal});
}

TEST_F(Horner, IsRefusedWithCarriedBuffersOnTheWrongSideOfTheLoop) {
  const char *cause = "must be written before it";
  expectRefused(cause, schema::Carried{Digit, NextTotal});
  expectRefused(cause, schema::Carried{Total, Total});
  expectRefused(cause, schema::Carried{Total, After});
}

TEST_F(Horner, IsRefusedWithABufferCarriedTwice) {
  expectRefused("carried twice",
                [&] { loop().carried.emplace_back(Total, Digit); });
}

TEST_F(Horner, IsRefusedWithATakeOutsideItsOperand) {
  expectRefused("rows have 0 of 4 lanes", [&] { take().size = 0; });
  expectRefused("rows have 5 of 4 lanes", [&] { take().size = 5; });
  expectRefused("row 1 is out of range", [&] { take().rows = {1}; });
  expectRefused("row 1 is out of range", [&] {
    take().size = 3;
    take().rows = {1};
  });
  expectRefused("2 rows in place of 1", [&] { take().rows = {0, 0}; });
}

TEST_F(Horner, IsRefusedWithAnIndexThatTheServerCannotRead) {
  expectRefused("cannot be Lwe", [&] { take().index = Total; });
  expectRefused("precision", [&] { take().precision = 0; });
  expectRefused("precision", [&] { take().precision = 33; });
  expectRefused("not written in an earlier step",
                [&] { take().index = NextIndex; });
}

TEST(Loop, CannotCarryASelector) {
  Builder b;
  uint32_t bit = b.argument(1, 0, 1, 1);
  uint32_t first = b.selector(bit), next = b.selector(bit);
  repeatFrom(b, 1, 2, {{first, next}});
  EXPECT_THAT([&] { b.program(); }, refusedWith<FormatError>("cannot be Ggsw"));
}

} // namespace
} // namespace lutsmith::test
