// Tensor products, shared bootstraps and sums of selectors, and the keys that
// each of them and each way of rotating needs.
#include "runtime/backends/Run.h"
#include "runtime/format/Parameters.h"
#include "tests/runtime/program/Builder.h"

#include <bit>

namespace lutsmith::test {
namespace {

using model::Rotating;

model::Parameters multiplying(model::Ring ring = {1, 2048}) {
  return {ring, {}, model::Gadget{7, 7}, model::Selectors{{4, 4}, {12, 4}}, {}};
}

model::Parameters rotating(Rotating way) {
  model::Parameters parameters = fullParameters();
  parameters.smallKeys = {{720, {2, 7}, {15, 2}}};
  parameters.smallKeys[0].rotating = way;
  return parameters;
}

uint32_t multiply(Builder &b, uint32_t left, uint32_t right,
                  uint32_t precision) {
  auto &product = b.add<schema::TensorProductT>();
  product.left = left;
  product.right = right;
  product.precision = precision;
  return product.result = b.buffer(Kind::Lwe, b.lanesOf(left));
}

schema::SharedBootstrapT &share(Builder &b, uint32_t operand,
                                const std::vector<uint32_t> &tables,
                                bool byGgsw) {
  auto &bootstrap = b.add<schema::SharedBootstrapT>();
  bootstrap.operand = operand;
  bootstrap.precision = 2;
  bootstrap.by_ggsw = byGgsw;
  for (uint32_t table : tables) {
    bootstrap.tables.push_back(view(table));
    bootstrap.results.push_back(b.buffer(Kind::Lwe, b.lanesOf(operand)));
  }
  return bootstrap;
}

uint32_t sum(Builder &b, const std::vector<uint32_t> &selectors) {
  auto &sum = b.add<schema::SelectorSumT>();
  for (uint32_t selector : selectors)
    sum.operands.push_back(view(selector));
  return sum.result = b.buffer(Kind::Ggsw, b.lanesOf(selectors.at(0)));
}

void expectRefused(const Builder &b, const char *cause) {
  EXPECT_THAT([&] { b.program(); }, refusedWith<FormatError>(cause));
}

TEST(TensorProduct, MultipliesAnyMessagesModuloThePrecision) {
  for (model::Ring ring : {model::Ring{1, 2048}, {2, 1024}, {4, 512}}) {
    Builder b(multiplying(ring));
    uint32_t x = b.argument(5, 0, 63, 6), y = b.argument(5, -32, 31, 6);
    b.result(multiply(b, x, y, 6), 6);
    b.result(multiply(b, x, x, 6), 6);
    expectResults(b, {{0, 7, 63, 32, 45}, {9, 9, -1, -32, 31}},
                  {{0, 63, 1, 0, 45 * 31 % 64}, {0, 49, 1, 0, 45 * 45 % 64}});
  }
}

TEST(TensorProduct, TakesAConstantWithoutAMask) {
  Builder b(multiplying());
  uint32_t x = b.argument(3, 0, 15, 4);
  uint32_t five = b.combine({x}, {0}, phaseOf(5, 4));
  b.result(multiply(b, five, x, 4), 4);
  b.result(multiply(b, x, five, 4), 4);
  expectResults(b, {{1, 3, 15}}, {{5, 15, 11}, {5, 15, 11}});
}

TEST(TensorProduct, FailsInSimulationWhereItFailsEncrypted) {
  Builder b(multiplying());
  uint32_t x = b.argument(8, 0, 15, 20);
  b.result(multiply(b, x, x, 20), 20);
  Numbers squares{0, 1, 4, 9, 16, 25, 36, 49};
  EXPECT_EQ(simulated(b.program(), {counting(8, 8)})[0], squares);
  EXPECT_NE(simulated(b.program(), {counting(8, 8)}, 1)[0], squares);
  EXPECT_NE(encrypted(b.program(), {counting(8, 8)})[0], squares);
}

TEST(TensorProduct, NeedsItsKeysAndASmallRing) {
  auto squaring = [](const model::Parameters &parameters, uint32_t precision) {
    Builder b(parameters);
    uint32_t x = b.argument(1, 0, 1, 4);
    multiply(b, x, x, precision);
    return b;
  };
  model::Parameters direct = multiplying();
  direct.selectors->schemeSwitch = {};
  expectRefused(squaring(direct, 4), "needs the trace and scheme-switch keys");
  expectRefused(squaring(linearParameters(), 4), "needs the trace");
  expectRefused(squaring(multiplying({1, 8192}), 4), "allows 4096");
  expectRefused(squaring(multiplying(), 33), "the precision is 33");
}

/// Table t holds t + y and t + 2y.
void expectSharedLookups(Rotating way, bool byGgsw, int64_t tables,
                         const Numbers &indices) {
  constexpr uint32_t precision = 6;
  Builder b(rotating(way));
  uint32_t x = b.argument(indices.size(), 0, 3, 2);
  uint32_t y = b.argument(indices.size(), 0, 3, precision);
  Numbers ys = counting(indices.size(), 4);
  std::vector<uint32_t> packed;
  std::vector<Numbers> expected(tables);
  for (int64_t t = 0; t < tables; ++t) {
    packed.push_back(b.pack({b.combine({y}, {1}, phaseOf(t, precision)),
                             b.combine({y}, {2}, phaseOf(t, precision))},
                            1, true));
    for (size_t lane = 0; lane < indices.size(); ++lane)
      expected[t].push_back((t + ys[lane] * (1 + indices[lane] % 2)) *
                            (indices[lane] < 2 ? 1 : -1));
  }
  for (uint32_t result : share(b, x, packed, byGgsw).results)
    b.result(result, precision, -32);
  expectResults(b, {indices, ys}, expected);
}

TEST(SharedBootstrap, ReadsEveryTableByOneGgsw) {
  expectSharedLookups(Rotating::Singly, true, 3, {3, 0, 1, 2, 1});
  expectSharedLookups(Rotating::InPairs, true, 2, {2, 1});
  expectSharedLookups(Rotating::ByAutomorphisms, true, 2, {2, 1});
}

TEST(SharedBootstrap, ReadsMoreTablesThanAChunkOnAnUnfoldedKey) {
  expectSharedLookups(Rotating::InPairs, false, 3, {3, 0, 1, 2, 1, 0, 3});
  expectSharedLookups(Rotating::InPairs, false, 18, {2, 1});
}

TEST(SharedBootstrap, SpreadsOneLaneOverThreads) {
  ThreadSetting threads("3");
  expectSharedLookups(Rotating::Singly, true, 4, {3});
  for (int64_t tables : {1, 2, 18})
    expectSharedLookups(Rotating::InPairs, false, tables, {1});
}

TEST(SharedBootstrap, ShowsTheProbeOneInputForEachLane) {
  for (Rotating way : {Rotating::Singly, Rotating::ByAutomorphisms}) {
    Builder b(rotating(way));
    uint32_t x = b.argument(2, 0, 3, 2), table = b.pack({x, x}, 1, true);
    share(b, x, {table, table}, true);
    Program program = b.program();
    const KeySet &keys = keysFor(program.client().parameters);
    Value value =
        keys.secret.encrypt(program.client(), 0, 0, integersOf({0, 3}));
    Argument argument = &value;
    NoiseSums sums =
        measureNoise(program, 0, {&argument, 1}, keys.evaluation, keys.secret)
            .at(1);
    EXPECT_EQ(sums.count, 2u);
    EXPECT_LT(sums.squares, 0x1p-80);
    EXPECT_GT(sums.switchedSquares, 0x1p-40);
    EXPECT_LT(sums.switchedSquares, 0x1p-9);
  }
}

TEST(SharedBootstrap, IsRefusedWithoutItsKeysOrTables) {
  Builder b(rotating(Rotating::Singly));
  uint32_t x = b.argument(1, 0, 3, 2), table = b.pack({x, x}, 1, true);
  auto &bootstrap = share(b, x, {table}, false);
  expectRefused(b, "only by a Ggsw or on an unfolded key");
  bootstrap.by_ggsw = true;
  b.stored.parameters->selectors.reset();
  expectRefused(b, "no gadget for its Ggsw");
  bootstrap.key = 1;
  expectRefused(b, "key 1 is out of range");
  b.action<schema::PackingT>(0).fill = false;
  expectRefused(b, "does not fill its boxes");
  bootstrap.tables.clear();
  expectRefused(b, "0 tables in place of 1");
}

/// Reads `table` at the index whose two bits are these sums.
schema::NetworkT &lookUpBySums(Builder &b, uint32_t low, uint32_t high,
                               std::vector<uint16_t> table) {
  auto &network = b.network({low, high}, {}, 2, 1);
  network.values = std::move(table);
  int32_t half = b.cmux(network, 1, clearEdge(0, 2), clearEdge(2, 2));
  int32_t entry = b.cmux(network, 0, nodeEdge(half), nodeEdge(half, 3));
  b.result(b.readout(network, nodeEdge(entry), 0, b.lanesOf(low)), 1);
  return network;
}

TEST(SelectorSum, SelectsByTheXorOfItsTerms) {
  Builder b;
  std::vector<uint32_t> bits;
  std::vector<Numbers> arguments(4);
  Numbers expected;
  for (int64_t lane = 0; lane < 16; ++lane) {
    for (int bit = 0; bit < 4; ++bit)
      arguments[bit].push_back(lane >> bit & 1);
    bool low = std::popcount<uint64_t>(lane) % 2;
    bool high = std::popcount<uint64_t>(lane & 7) % 2;
    expected.push_back(low && !high);
  }
  for (int bit = 0; bit < 4; ++bit)
    bits.push_back(b.selector(b.argument(16, 0, 1, 1)));
  uint32_t low = sum(b, bits), high = sum(b, {bits[0], bits[1], bits[2]});
  lookUpBySums(b, low, high, {0, 1, 0, 0});
  expectResults(b, arguments, {expected});
}

TEST(SelectorSum, AmplifiesNoiseInSimulationAsItDoesEncrypted) {
  // The sum is -2, so each CMux turns the noise e into 3e - 2e', and only a
  // sum read as an integer fails.
  Builder b;
  uint32_t zero = b.selector(b.argument(4, 0, 1, 1));
  uint32_t one = b.selector(b.argument(4, 0, 1, 1));
  auto &network = b.network({sum(b, {zero, one, zero, one})}, {}, 8, 1);
  network.values = {1};
  int32_t node = b.cmux(network, 0, clearEdge(0, 0), clearEdge(0, 1));
  for (int depth = 0; depth < 16; ++depth)
    node = b.cmux(network, 0, nodeEdge(node), nodeEdge(node, 1));
  for (uint32_t position = 0; position < 8; ++position)
    b.result(b.readout(network, nodeEdge(node), position, 4), 1);
  std::vector<Numbers> arguments{Numbers(4, 0), Numbers(4, 1)};
  std::vector<Numbers> zeros(8, Numbers(4, 0));
  EXPECT_EQ(simulated(b.program(), arguments), zeros);
  EXPECT_NE(simulated(b.program(), arguments, 1), zeros);
  EXPECT_NE(encrypted(b.program(), arguments), zeros);
}

TEST(SelectorSum, IsReadOnlyAtHalfATurn) {
  Builder b;
  uint32_t x = b.argument(1, 0, 1, 1), bit = b.selector(x);
  uint32_t leaf = b.pack({x}, 1, false), both = sum(b, {bit, bit});
  auto &network = lookUpBySums(b, bit, both, {0, 1, 0, 0});
  network.precision = 2;
  expectRefused(b, "needs a network of precision 1 with no leaves");
  network.precision = 1;
  network.leaves.push_back(view(leaf));
  expectRefused(b, "needs a network of precision 1 with no leaves");
  b.action<schema::SelectorSumT>(2).operands.clear();
  expectRefused(b, "it has no operand");
}

TEST(Techniques, AreStoredWithTheParameters) {
  model::Parameters parameters = fullParameters();
  parameters.smallKeys[0].switching = model::Switching::Seeded;
  parameters.smallKeys[1].rotating = Rotating::InTriples;
  parameters.selectors->privateSwitch = {10, 3};
  Builder b(parameters);
  EXPECT_EQ(b.program().client().parameters, parameters);
  b.stored.parameters->small_keys[1]->rotating = schema::Rotating(9);
  expectRefused(b, "the kind of rotation is 9");
}

TEST(Techniques, LimitWhatAKeyRotates) {
  for (Rotating way : {Rotating::InPairs, Rotating::ByAutomorphisms}) {
    Builder b(rotating(way));
    b.lookUp(b.argument(1, 0, 1, 2), 2, {0, 1});
    b.action<schema::BootstrapT>(0).key = 0;
    b.action<schema::BootstrapT>(0).extension_log = 1;
    expectRefused(b, "needs a key that rotates singly");
  }
  Builder b(rotating(Rotating::ByAutomorphisms));
  uint32_t x = b.argument(1, 0, 1, 1);
  b.selector(x);
  expectRefused(b, "cannot make selectors");
  b.function().operations.clear();
  auto &bootstrap = b.bootstrap(x, 1, {0, 0});
  bootstrap.key = 0;
  bootstrap.interleave_log = 1;
  b.extract(bootstrap, {{0, 0, 1}});
  expectRefused(b, "cannot interleave tables");
}

} // namespace
} // namespace lutsmith::test
