// Gates as they are simplified, and the rotations that cover them.
#include "passes/logic/Mapping.h"

#include <gmock/gmock.h>

namespace lutsmith::plan {
namespace {

class Logic : public testing::Test {
protected:
  static constexpr Literal no{0}, yes{1};

  Literal majority() {
    return gates.differ(gates.differ(gates.both(a, b), gates.both(a, c)),
                        gates.both(b, c));
  }

  static Heap sumOf(std::initializer_list<std::pair<Literal, int64_t>> terms,
                    int64_t constant = 0) {
    Heap heap(constant);
    for (auto [bit, weight] : terms)
      heap.add(bit, weight);
    return heap;
  }

  void cover(std::initializer_list<Literal> outputs,
             unsigned maxPrecision = 4) {
    covers =
        coverGates(gates, Heap(BitString{outputs, Literal()}), maxPrecision);
  }

  /// What the covers compute, where input i is bit i of `inputs`.
  bool valueOf(Literal literal, unsigned inputs) const {
    if (gates[literal].kind == Gate::Input)
      return (inputs >> gates[literal].bit & 1) != literal.isInverted();
    const GateCover &own = covers[literal.gate()];
    bool value = own.flips != literal.isInverted();
    for (uint32_t gate : own.xored)
      value ^= valueOf(Literal::ofGate(gate), inputs);
    if (!own.table)
      return value;
    int64_t sum = 0;
    for (auto [gate, weight] : llvm::zip(own.summed, own.table->weights))
      sum += weight * valueOf(Literal::ofGate(gate), inputs);
    return value ^
           (own.table->results >> (sum & ((1 << own.table->precision) - 1)) &
            1);
  }

  /// Counts a gate as often as it is read.
  unsigned rotationsOf(Literal literal) const {
    const GateCover &own = covers[literal.gate()];
    unsigned count = own.table.has_value();
    for (uint32_t gate : llvm::concat<const uint32_t>(own.xored, own.summed))
      count += rotationsOf(Literal::ofGate(gate));
    return count;
  }

  Gates gates;
  Literal a = gates.input(0, 0), b = gates.input(0, 1), c = gates.input(0, 2);
  std::vector<GateCover> covers;
};

TEST_F(Logic, FoldsConstantsAndOpposites) {
  EXPECT_EQ(gates.both(a, yes), a);
  EXPECT_EQ(gates.both(a, ~a), no);
  EXPECT_EQ(gates.either(a, ~a), yes);
  EXPECT_EQ(gates.differ(a, yes), ~a);
  EXPECT_EQ(gates.choose(~a, yes, no), ~a);
}

TEST_F(Logic, FindsAnInputBehindGates) {
  EXPECT_EQ(gates.differ(gates.both(a, b), gates.both(a, ~b)), a);
}

TEST_F(Logic, MakesOneGateOfTwoSpellingsOfAFunction) {
  EXPECT_EQ(gates.choose(a, b, c),
            gates.differ(c, gates.both(a, gates.differ(b, c))));
  EXPECT_EQ(majority(),
            gates.either(gates.both(a, b), gates.both(c, gates.either(a, b))));
}

TEST_F(Logic, MakesEqualGatesOnceHoweverManyInputsTheyHave) {
  Literal all = yes;
  for (uint32_t bit = 0; bit < 10; ++bit)
    all = gates.both(all, gates.input(1, bit));
  EXPECT_EQ(gates.differ(all, a), ~gates.differ(~a, all));
}

TEST_F(Logic, DecidesATestThatTheRangeOfASumDecides) {
  EXPECT_EQ(gates.isNegative(sumOf({{a, 1}, {b, 2}}, -4)), yes);
  EXPECT_EQ(gates.isZero(sumOf({{a, 1}, {b, 2}}, 1)), no);
}

TEST_F(Logic, CancelsOppositeTermsOfASum) {
  // a + b - a - 1 is negative just where b is 0.
  EXPECT_EQ(gates.isNegative(sumOf({{a, 1}, {b, 1}, {a, -1}}, -1)), ~b);
}

TEST_F(Logic, CoversXorsWithNoRotation) {
  Literal parity = gates.differ(gates.differ(a, ~b), c);
  cover({parity});
  EXPECT_EQ(rotationsOf(parity), 0u);
  for (unsigned x = 0; x < 8; ++x)
    EXPECT_EQ(valueOf(parity, x), std::popcount(x) % 2 == 0) << x;
}

TEST_F(Logic, CoversAnAndAndAnXorWithOneRotation) {
  Literal result = gates.differ(gates.both(a, b), c);
  // It is the top bit of a + b + 2c, which takes two bits.
  cover({result}, /*maxPrecision=*/2);
  EXPECT_EQ(rotationsOf(result), 1u);
  for (unsigned x = 0; x < 8; ++x)
    EXPECT_EQ(valueOf(result, x), (x % 4 == 3) != (x >= 4)) << x;
}

TEST_F(Logic, CoversAMajorityWithOneRotation) {
  Literal result = majority();
  cover({result});
  EXPECT_EQ(rotationsOf(result), 1u);
  for (unsigned x = 0; x < 8; ++x)
    EXPECT_EQ(valueOf(result, x), std::popcount(x) >= 2) << x;
}

TEST_F(Logic, CutsAWideAndToFitThePrecision) {
  Literal all = gates.both(gates.both(a, b), gates.both(c, gates.input(0, 3)));
  // A sum of four bits has five values, which take three bits to tell apart.
  for (auto [precision, rotations] : {std::pair{2u, 3u}, {3u, 1u}}) {
    cover({all}, precision);
    EXPECT_EQ(rotationsOf(all), rotations);
    for (unsigned x = 0; x < 16; ++x)
      EXPECT_EQ(valueOf(all, x), x == 15) << x;
  }
}

TEST_F(Logic, FindsNoCoverWhereNoSumFits) {
  cover({gates.both(a, b)}, /*maxPrecision=*/1);
  EXPECT_THAT(covers, testing::IsEmpty());
}

} // namespace
} // namespace lutsmith::plan
