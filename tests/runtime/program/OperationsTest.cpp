// Each operation means what program.fbs says, encrypted and simulated.
#include "tests/runtime/program/Builder.h"

namespace lutsmith::test {
namespace {

TEST(Combine, MixesPlainAndEncryptedOperandsWithABiasForEachLane) {
  Builder b(linearParameters());
  uint32_t x = b.argument(3, -8, 7, 8), y = b.argument(3, 0, 15, 8);
  uint32_t clear = b.argument(3, 0, 15, 8, true);
  b.result(b.combine({clear, x, y}, {2, 1, -3}), 8, -128);
  b.action<schema::CombineT>(0).bias = phasesOf({0, 10, -20}, 8);
  expectResults(b, {{-8, 0, 7}, {15, 1, 0}, {1, 2, 3}}, {{-51, 11, -7}});
}

TEST(Combine, MakesAConstantOfNoOperands) {
  Builder b(linearParameters());
  auto &combine = b.add<schema::CombineT>();
  combine.bias = phasesOf({5}, 4);
  b.result(combine.result = b.buffer(Kind::Lwe, 2), 4);
  expectResults(b, {}, {{5, 5}});
}

TEST(Map, MultipliesConcatenatedOperandsBySparseRows) {
  Builder b(linearParameters());
  auto &map = b.add<schema::MapT>();
  map.operands = {b.argument(2, 0, 9, 8), b.argument(1, 0, 9, 8, true),
                  b.argument(2, 0, 9, 8)};
  map.row_starts = {0, 3, 3, 5};
  map.columns = {0, 2, 4, 1, 3};
  map.weights = {1, 10, -1, 7, 2};
  b.result(map.result = b.buffer(Kind::Lwe, 3), 8);
  b.result(b.gather(map.result, {2, 2, 0, 1}), 8);
  expectResults(b, {{1, 2}, {3}, {4, 5}}, {{26, 0, 22}, {22, 22, 26, 0}});
}

TEST(Scale, ReadsTheFactorInItsWindow) {
  Builder b(linearParameters());
  auto &scale = b.add<schema::ScaleT>();
  scale.operand = b.argument(3, -4, 4, 8);
  scale.factor = b.argument(3, -3, 12, 4, true);
  scale.precision = 4;
  scale.low = -3;
  b.result(scale.result = b.buffer(Kind::Lwe, 3), 8, -128);
  expectResults(b, {{4, -4, 3}, {-3, 12, 0}}, {{-12, -48, 0}});
}

TEST(Bootstrap, ContinuesItsTableNegacyclically) {
  Builder b;
  b.result(b.lookUp(b.argument(8, 0, 7, 3), 3, {1, 3, 0, 2}), 3, -4);
  expectResults(b, {counting(8, 8)}, {{1, 3, 0, 2, -1, -3, 0, -2}});
}

/// Two tables of 4 boxes of 2 slots, read through three extractions.
void addTappedTables(Builder &b, bool clear) {
  Kind kind = clear ? Kind::Plain : Kind::Lwe;
  auto &bootstrap = b.bootstrap(
      b.argument(3, 0, 7, 3, clear), 3,
      phasesOf({1, 2, 3, 4, 5, 6, 7, 8, 11, 12, 13, 14, 15, 16, 17, 18}, 8));
  bootstrap.interleave_log = 1;
  bootstrap.table_of_lane = {0, 1, 0};
  for (Taps taps : {Taps{{0, 0, 1}}, Taps{{0, 1, 1}},
                    Taps{{1, 0, 2}, {3, 1, -1}, {6, 0, 1}}})
    b.result(b.combine({b.extract(bootstrap, taps, kind)}, {1}), 8, -128);
}

TEST(Bootstrap, SumsTapsOfTheTableOfEachLane) {
  for (bool clear : {false, true}) {
    Builder b;
    addTappedTables(b, clear);
    expectResults(b, {{0, 2, 7}},
                  {{1, 15, -7},
                   {2, 16, -8},
                   {2 * 3 - 8 - 5, 2 * 17 + 14 + 11, 2 * 1 - 6 - 3}});
  }
}

TEST(Bootstrap, RoundsAnApproximateOperandToItsNearestBox) {
  for (bool clear : {false, true}) {
    Builder b;
    auto &bootstrap = b.bootstrap(b.argument(3, 0, 15, 5, clear), 3,
                                  phasesOf({3, 0, 2, 1}, 3));
    bootstrap.approximate = true;
    uint32_t result =
        b.extract(bootstrap, {{0, 0, 1}}, clear ? Kind::Plain : Kind::Lwe);
    b.result(b.combine({result}, {1}), 3);
    expectResults(b, {{1, 3, 9}}, {{3, 0, 2}});
  }
}

TEST(Bootstrap, ReadsAWideTableInAnExtendedRing) {
  Builder b;
  Numbers table;
  for (int64_t m = 0; m < 64; ++m)
    table.push_back(m * m % 61);
  auto &bootstrap = b.bootstrap(b.argument(4, 0, 63, 7), 7, phasesOf(table, 7));
  bootstrap.extension_log = 2;
  b.result(b.extract(bootstrap, {{0, 0, 1}}), 7);
  b.result(b.extract(bootstrap, {{1, 0, 1}}), 7);
  expectResults(b, {{0, 9, 62, 63}}, {{0, 20, 1, 4}, {1, 39, 4, 0}});
}

TEST(Bootstrap, PoolsOperationsOfDifferentKeysAndShapesInOneStep) {
  Builder b;
  uint32_t x = b.argument(3, 0, 3, 3), y = b.argument(2, 0, 1, 2);
  b.result(b.lookUp(x, 3, {3, 2, 1, 0}), 3);
  b.result(b.sameStep().lookUp(y, 2, {1, 0}), 2);
  b.result(b.sameStep().lookUp(x, 3, {1, 1, 2, 2}), 3);
  b.action<schema::BootstrapT>(2).key = 0;
  expectResults(b, {{0, 1, 3}, {0, 1}}, {{3, 2, 0}, {1, 0}, {1, 1, 2}});
}

TEST(Packing, MakesATableForABootstrap) {
  Builder b;
  uint32_t entries = b.argument(4, 0, 15, 5), index = b.argument(5, 0, 7, 3);
  uint32_t tables = b.buffer(Kind::Glwe, 2);
  auto &packing = b.add<schema::PackingT>();
  packing.operands = {entries};
  packing.count_log = 2;
  packing.columns = {0, 1, 2, 3, 3, -1, 0, 0};
  packing.fill = true;
  packing.result = tables;
  auto &bootstrap = b.bootstrap(index, 3, {});
  bootstrap.encrypted_table = view(tables, {0, 0, 1, 1, 1});
  b.result(b.extract(bootstrap, {{0, 0, 1}}), 5, -16);
  expectResults(b, {{5, 9, 12, 15}, {1, 3, 0, 1, 6}}, {{9, 15, 15, 0, -5}});
}

TEST(CircuitBootstrap, MakesSeveralSelectorsInOneRotation) {
  Builder b;
  auto &bootstrap = b.add<schema::CircuitBootstrapT>();
  bootstrap.operand = b.argument(4, 0, 3, 3);
  bootstrap.precision = 3;
  uint32_t high = b.extract(bootstrap, {{2, 0, -1}}, Kind::Ggsw);
  uint32_t low =
      b.extract(bootstrap, {{1, 0, -1}, {2, 0, 1}, {3, 0, -1}}, Kind::Ggsw);
  auto &network = b.network({low, high}, {}, 1, 4);
  network.values = {7, 2, 13, 4};
  int32_t first = b.cmux(network, 0, clearEdge(0, 1), clearEdge(1, 1));
  int32_t second = b.cmux(network, 0, clearEdge(2, 1), clearEdge(3, 1));
  int32_t root = b.cmux(network, 1, nodeEdge(first), nodeEdge(second));
  b.result(b.readout(network, nodeEdge(root), 0, 4), 4);
  expectResults(b, {{0, 1, 2, 3}}, {{7, 2, 13, 4}});
}

TEST(Network, RotatesLeavesAndAddsClearPolynomials) {
  Builder b;
  uint32_t x = b.argument(2, 0, 9, 6), y = b.argument(2, 0, 9, 6);
  uint32_t selector = b.selector(b.argument(2, 0, 1, 1));
  uint32_t leaf = b.sameStep().pack({x, y}, 2, false);
  // The leaf is x + y Y^2, in 8 slots.
  auto &network = b.network({selector}, {leaf}, 8, 6);
  network.values = {1, 2, 3, 4, 5};
  network.begin_of_lane = {0, 2};
  int32_t node = b.cmux(network, 0, nodeEdge(0), {0, 7, 7, 1, 2});
  for (uint32_t position : {0, 1, 2, 7})
    b.result(b.readout(network, nodeEdge(node), position, 2), 6, -32);
  b.result(b.readout(network, {node, 9, 0, 0, 1}, 0, 2), 6, -32);
  b.result(b.readout(network, clearEdge(0, 2), 1, 2), 6, -32);
  // Lane 0 is 6 + 8 Y^2, and lane 1 is -5 - 9 Y + (7 + 4) Y^7.
  expectResults(b, {{6, 7}, {8, 9}, {0, 1}},
                {{6, -5}, {0, -9}, {8, 0}, {0, 11}, {1, 14}, {2, 4}});
}

/// Their selectors are many enough, and shared enough, for a sweep.
TEST(Network, ManyOnTheSameSelectorsAdvanceTogether) {
  constexpr uint32_t bits = 128, networks = 40, depth = 30;
  Builder b;
  uint32_t selectors = b.selector(b.argument(bits, 0, 1, 1));
  Numbers given;
  for (uint32_t bit = 0; bit < bits; ++bit)
    given.push_back(bit * bit % 5 % 2);
  std::vector<Numbers> expected;
  for (uint32_t n = 0; n < networks; ++n) {
    auto &network = (n ? b.sameStep() : b).network({}, {}, 1, 3);
    network.values = {1, 3};
    // Each CMux adds 1 or 3 to the one before.
    int32_t node = -1;
    int64_t sum = 0;
    for (uint32_t i = 0; i < depth; ++i) {
      uint32_t bit = (n * 29 + i * (2 * n + 1)) % bits;
      network.selectors.push_back(view(selectors, {bit}));
      node = b.cmux(network, i, {node, 0, 0, 0, 1}, {node, 0, 0, 1, 1});
      sum += given[bit] ? 3 : 1;
    }
    b.result(b.readout(network, nodeEdge(node), 0, 1), 3);
    expected.push_back({sum % 8});
  }
  for (const char *threads : {"1", "3"}) {
    ThreadSetting setting(threads);
    EXPECT_EQ(encrypted(b.program(), {given}), expected);
  }
}

TEST(Network, SharesOneLargeTreeAmongThreads) {
  constexpr uint32_t treeBits = 9, slotBits = 2, bits = treeBits + slotBits;
  Builder b;
  uint32_t selectors = b.selector(b.argument(bits, 0, 1, 1));
  auto &network = b.network({}, {}, 1 << slotBits, 5);
  for (uint32_t bit = 0; bit < bits; ++bit)
    network.selectors.push_back(view(selectors, {bit}));
  for (uint32_t i = 0; i < 1 << bits; ++i)
    network.values.push_back(i * i % 31);
  auto tree = [&](auto &tree, uint32_t level, uint32_t begin) {
    if (level == slotBits)
      return clearEdge(begin, 1 << slotBits);
    schema::Edge low = tree(tree, level - 1, begin);
    schema::Edge high = tree(tree, level - 1, begin + (1 << (level - 1)));
    return nodeEdge(b.cmux(network, level - 1, low, high));
  };
  int32_t node = tree(tree, bits, 0).node();
  for (uint32_t bit = 0; bit < slotBits; ++bit)
    node = b.cmux(network, bit, nodeEdge(node),
                  nodeEdge(node, 2 * network.slots - (1 << bit)));
  b.result(b.readout(network, nodeEdge(node), 0, 1), 5);

  for (auto [threads, index] : {std::pair{"1", 1234}, {"3", 2047}, {"3", 77}}) {
    ThreadSetting setting(threads);
    Numbers indexBits;
    for (uint32_t bit = 0; bit < bits; ++bit)
      indexBits.push_back(index >> bit & 1);
    expectResults(b, {indexBits}, {{index * index % 31}});
  }
}

} // namespace
} // namespace lutsmith::test
