// Every kernel, on keys so short that the emulator can run them in several
// orders and under a sanitizer. The CPU's back end is the reference for the
// noise.
#include "runtime/model/Noise.h"
#include "runtime/model/Phases.h"
#include "tests/runtime/program/Builder.h"

#include <cmath>

namespace lutsmith::test {
namespace {

using model::Rotating;

/// Blocks of 4 bits have steps of their own if the last one is whole too.
constexpr uint32_t raggedDimension = 19, wholeDimension = 20;

model::Parameters shortKeys(Rotating way = Rotating::Singly,
                            model::Ring ring = {2, 256, -45},
                            uint32_t dimension = raggedDimension) {
  model::SmallKey key{dimension, {6, 3}, {12, 3}, -28};
  key.rotating = way;
  return {ring,
          {key, key},
          model::Gadget{11, 4},
          model::Selectors{{5, 3}, {11, 4}},
          {}};
}

/// Of a program whose results have one limb each.
struct Trial {
  Trial(const Builder &builder, const std::vector<Numbers> &numbers)
      : program(builder.program()), expected(simulated(program, numbers)),
        secret(SecretKey::generate(program.client().parameters, true)) {
    for (const Numbers &own : numbers)
      values.push_back(
          secret.encrypt(program.client(), 0, values.size(), integersOf(own)));
  }

  /// Checks the results, and gives the mean square of their errors, in turns.
  double noiseOn(Device device) const {
    std::vector<Argument> arguments;
    for (const Value &value : values)
      arguments.push_back(&value);
    double squares = 0, count = 0;
    for (size_t i = 0;
         const Value &result : run(program, 0, arguments, keys, {}, device)) {
      EXPECT_EQ(secret.decrypt(result), integersOf(expected[i++]));
      int precision = result.layout.limbs[0].precision;
      for (uint64_t phase : secret.phasesOf(result))
        squares += std::pow(
            std::ldexp(int64_t(phase << precision), -64 - precision), 2),
            ++count;
    }
    return squares / count;
  }

  Program program;
  std::vector<Numbers> expected;
  SecretKey secret;
  EvaluationKeys keys = secret.makeEvaluationKeys();
  std::vector<Value> values;
};

uint32_t selectBetween(Builder &b, uint32_t selector, uint32_t ifFalse,
                       uint32_t ifTrue, int depth) {
  auto &network = b.network({selector}, {ifFalse, ifTrue}, 1, 4);
  network.values = {1, 2, 3};
  int32_t node = 0;
  for (int i = 0; i < depth; ++i)
    node = Builder::cmux(network, 0, nodeEdge(node),
                         i % 2 ? nodeEdge(1) : schema::Edge{1, 0, 0, 1, 1});
  return b.readout(network, nodeEdge(node), 0, b.lanesOf(selector));
}

class EachWay : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(, EachWay,
                         testing::Range(0, int(model::rotatingCount)));

TEST_P(EachWay, LooksUpInAnyRingWithOrWithoutExtension) {
  for (model::Ring ring : {model::Ring{2, 256, -45}, {1, 512, -45}}) {
    Builder b(shortKeys(Rotating(GetParam()), ring));
    uint32_t x = b.argument(3, 0, 7, 3);
    b.result(b.lookUp(x, 3, {1, 3, 0, 2}), 3, -4);
    if (model::canExtend(Rotating(GetParam()))) {
      b.result(b.lookUp(x, 3, {2, 0, 1, 3}), 3, -4);
      b.action<schema::BootstrapT>(1).extension_log = 2;
    }
    Trial(b, {{1, 3, 6}}).noiseOn(Device::Cuda);
  }
}

TEST(Kernels, PackSelectAndMultiply) {
  for (bool isPrivate : {false, true}) {
    model::Parameters parameters = shortKeys();
    parameters.selectors->privateSwitch =
        isPrivate ? model::Gadget{16, 2} : model::Gadget{};
    Builder b(parameters);
    uint32_t bit = b.argument(2, 0, 1, 1), x = b.argument(2, 0, 3, 4),
             y = b.argument(2, 0, 3, 4);
    uint32_t table = b.pack({x, b.combine({x, y}, {2, 1})}, 1, true);
    b.result(selectBetween(b, b.selector(bit), table, y, 3), 4);
    auto &product = b.add<schema::TensorProductT>();
    product.left = x, product.right = y, product.precision = 4;
    b.result(product.result = b.buffer(Kind::Lwe, 2), 4);
    Trial(b, {{0, 1}, {3, 2}, {1, 3}}).noiseOn(Device::Cuda);
  }
}

TEST(Kernels, TraceTheLevelsOfASelectorTogether) {
  for (model::Gadget gadget : {model::Gadget{12, 1}, {7, 2}, {5, 3}, {4, 5}}) {
    model::Parameters parameters = shortKeys();
    parameters.selectors = {gadget, {11, 4}, {}, /*sharedTrace=*/true};
    Builder b(parameters);
    uint32_t bit = b.argument(2, 0, 1, 1), x = b.argument(2, 0, 3, 4),
             y = b.argument(2, 0, 3, 4);
    b.result(selectBetween(b, b.selector(bit), x, y, 1), 4);
    Trial(b, {{0, 1}, {3, 2}, {1, 3}}).noiseOn(Device::Cuda);
  }
}

TEST(Kernels, SumSelectorsAndShareARotation) {
  Builder b(shortKeys());
  uint32_t bit = b.argument(2, 0, 1, 1), x = b.argument(2, 0, 3, 4);
  uint32_t table = b.pack({x, b.combine({x}, {3})}, 1, true),
           selector = b.selector(bit);
  auto &shared = b.add<schema::SharedBootstrapT>();
  shared.operand = b.argument(2, 0, 1, 2), shared.precision = 2,
  shared.by_ggsw = true;
  shared.tables.push_back(view(table));
  b.result(shared.results.emplace_back(b.buffer(Kind::Lwe, 2)), 4);
  auto &sum = b.add<schema::SelectorSumT>();
  sum.operands.push_back(view(selector));
  sum.operands.push_back(view(selector, {1, 1}));
  auto &network = b.network({sum.result = b.buffer(Kind::Ggsw, 2)}, {}, 1, 1);
  network.values = {0, 1};
  int32_t node = Builder::cmux(network, 0, clearEdge(0, 1), clearEdge(1, 1));
  b.result(b.readout(network, nodeEdge(node), 0, 2), 1);
  Trial(b, {{0, 1}, {3, 2}, {1, 0}}).noiseOn(Device::Cuda);
}

TEST(Kernels, ShareALongSumAmongBlocks) {
  Builder b(shortKeys());
  std::vector<uint32_t> terms;
  while (terms.size() < 40)
    terms.push_back(b.argument(2, 0, 1, 7));
  b.result(b.combine(terms, Numbers(terms.size(), 3)), 7);
  Trial(b, std::vector(terms.size(), Numbers{1, 0})).noiseOn(Device::Cuda);
}

void lookUpIn(model::Ring ring, model::Gadget gadget = {12, 3}) {
  model::Parameters parameters =
      shortKeys(Rotating::InBlocksOf4, ring, wholeDimension);
  for (model::SmallKey &key : parameters.smallKeys)
    key.rotation = gadget;
  parameters.trace.reset();
  parameters.selectors.reset();
  Builder b(parameters);
  b.result(b.lookUp(b.argument(2, 0, 3, 3), 3, {1, 3, 0, 2}), 3);
  Trial(b, {{1, 3}}).noiseOn(Device::Cuda);
}

TEST(Kernels, TakeTheRingsThatTheyAreSpecializedFor) {
  for (model::Gadget gadget : {model::Gadget{22, 1}, {15, 2}, {12, 3}}) {
    lookUpIn({2, 1024, -50}, gadget);
    lookUpIn({1, 2048, -50}, gadget);
  }
}

TEST(Kernels, TakeARingTooLargeForOneBlock) { lookUpIn({1, 16384, -50}); }

TEST(Kernels, TakeARingTooLargeForAnyTeam) {
  lookUpIn({1, 65536, -50}, {15, 2});
}

TEST(Kernels, TakeAGadgetTooLargeForOneRound) {
  lookUpIn({1, 4096, -50}, {2, 24});
}

// With 1,024 samples, a variance is known to 4.4%, and a ratio of two to 6.3%.
constexpr size_t samples = 1024;

class NoiseOfEachWay : public testing::TestWithParam<int> {};
// Only a CPU compacts keys, so its noise is no measure of that last way.
INSTANTIATE_TEST_SUITE_P(, NoiseOfEachWay,
                         testing::Range(0, int(Rotating::InCompactBlocksOf4)));

/// The gadgets let rounding, the key's noise and floating point each dominate.
TEST_P(NoiseOfEachWay, IsWithinTheModelAndLikeThatOfTheCpu) {
  for (auto [gadget, log2Noise] :
       {std::pair(model::Gadget{17, 1}, -55), {{18, 2}, -40}, {{24, 2}, -62}})
    for (uint32_t dimension : {raggedDimension, wholeDimension}) {
      model::Parameters parameters = shortKeys(
          Rotating(GetParam()), {1, 256, double(log2Noise)}, dimension);
      parameters.smallKeys[1].rotation = gadget;
      Builder b(parameters);
      b.result(b.lookUp(b.argument(samples, 0, 3, 3), 3, {1, 3, 0, 2}), 3);
      Trial trial(b, {counting(samples, 4)});
      double found = trial.noiseOn(Device::Cuda),
             onCpu = trial.noiseOn(Device::Cpu);
      double modelled =
          model::rotationVariance(parameters.ring, parameters.smallKeys[1])
              .total();
      std::cout << "base 2^" << gadget.baseLog << ": " << found / modelled
                << " of the model, " << found / onCpu << " of the CPU\n";
      // So short a key may have far more ones than the model's mean, as the CPU
      // shows.
      EXPECT_LT(found, 1.35 * std::max(modelled, onCpu));
      EXPECT_GT(found, onCpu / 3);
    }
}

class NoiseOfFloatingPoint : public testing::TestWithParam<model::Ring> {};
INSTANTIATE_TEST_SUITE_P(, NoiseOfFloatingPoint,
                         testing::Values(model::Ring{4, 512},
                                         model::Ring{2, 1024},
                                         model::Ring{1, 2048}));
// These take the emulator too long.
INSTANTIATE_TEST_SUITE_P(
    Large, NoiseOfFloatingPoint,
    testing::Values(model::Ring{8, 256}, model::Ring{1, 4096},
                    model::Ring{1, 8192}, model::Ring{1, 16384},
                    model::Ring{1, 32768}, model::Ring{1, 65536}));

TEST_P(NoiseOfFloatingPoint, IsWithinTheModel) {
  model::Ring ring = GetParam();
  ring.log2Noise = -62;
  for (Rotating way : {Rotating::Singly, Rotating::InBlocksOf4}) {
    model::Parameters parameters = shortKeys(way, ring, wholeDimension);
    parameters.trace.reset();
    parameters.selectors.reset();
    parameters.smallKeys[1].rotation = {24, 2};
    Builder b(parameters);
    b.result(b.lookUp(b.argument(samples, 0, 3, 3), 3, {1, 3, 0, 2}), 3);
    double ratio =
        Trial(b, {counting(samples, 4)}).noiseOn(Device::Cuda) /
        model::rotationVariance(ring, parameters.smallKeys[1]).total();
    std::cout << "N = " << ring.polynomialSize << ": " << ratio
              << " of the model\n";
    EXPECT_LT(ratio, 1.2);
  }
}

/// The coarser trace makes its own noise dominate.
TEST(Noise, OfTracesAndCmuxesIsLikeThatOfTheCpu) {
  // A selector's noise varies much from one to the next.
  constexpr size_t lanes = 3 * samples;
  for (auto [trace, isShared] : {std::pair(model::Gadget{11, 4}, false),
                                 {{9, 3}, false},
                                 {{9, 3}, true}}) {
    model::Parameters parameters = shortKeys(Rotating::Singly, {1, 256, -45});
    parameters.trace = trace;
    parameters.selectors->sharedTrace = isShared;
    Builder b(parameters);
    uint32_t bit = b.argument(lanes, 0, 1, 1), x = b.argument(lanes, 0, 3, 4);
    b.result(selectBetween(b, b.selector(bit), b.pack({x, x}, 1, true), x, 2),
             4);
    Trial trial(b, {counting(lanes, 2), counting(lanes, 3)});
    double found = trial.noiseOn(Device::Cuda),
           ratio = found / trial.noiseOn(Device::Cpu);
    std::cout << "2^" << std::log2(found) << ": " << ratio << " of the CPU\n";
    EXPECT_NEAR(std::log(ratio), 0, std::log(1.5));
  }
}

} // namespace
} // namespace lutsmith::test
