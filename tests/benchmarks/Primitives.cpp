// The time of each primitive on one core. Where the cost model prices it, the
// counter `model` is its prediction over the measured time.
#include "runtime/core/arithmetic/Linear.h"
#include "runtime/core/encryption/Matrices.h"
#include "runtime/core/entities/KeyLayout.h"
#include "runtime/core/leveled/Packing.h"
#include "runtime/core/leveled/Selectors.h"
#include "runtime/core/rotation/Bootstrap.h"
#include "runtime/core/switching/Switching.h"
#include "runtime/model/Sanitization.h"
#include "tests/benchmarks/Support.h"

#include <bit>
#include <thread>

namespace lutsmith::crypto {
namespace {

using benchmark::State;
using model::Gadget;
using model::Parameters;
using model::Ring;

constexpr uint32_t smallDimension = 848;
constexpr Gadget keySwitchGadget{4, 4}, traceGadget{10, 4}, switchGadget{19, 2};

Parameters bootstrapParameters(Ring ring, Gadget keySwitch, Gadget rotation) {
  return {ring, {{smallDimension, keySwitch, rotation}}, {}, {}, {}};
}

Parameters selectorParameters(Ring ring, Gadget trace, Gadget selector) {
  return {
      ring, {}, trace, model::Selectors{selector, switchGadget, {}, true}, {}};
}

void fourierTransform(State &state) {
  size_t size = state.range(0);
  simd::Transform transform(simd::activeKernels(), size);
  simd::Shape shape{1, 1, 1, 1};
  auto polynomial = randomArray<uint64_t>(size);
  Array<double> spectrum(size), scratch(transform.scratchSize(shape));
  for (auto _ : state)
    transform.setEntry(shape, spectrum.data(), 0, 0, polynomial.data(),
                       scratch.data());
}
BENCHMARK(fourierTransform)
    ->ArgName("N")
    ->RangeMultiplier(2)
    ->Range(256, 65536);

/// One step of a blind rotation, with its key in the cache.
template <class Word> void externalProduct(State &state) {
  Ring ring = ringOf(state);
  simd::Transform transform(simd::activeKernels(), ring.polynomialSize);
  simd::Shape shape = ggswShape(ring, gadgetAt(state, 2));
  Array<double> matrix(transform.matrixSize(shape));
  Array<double> scratch(transform.scratchSize(shape));
  for (size_t row = 0; row < shape.inputs * shape.levels; ++row)
    for (size_t column = 0; column < shape.outputs; ++column)
      transform.setEntry(shape, matrix.data(), row, column,
                         randomArray<uint64_t>(ring.polynomialSize).data(),
                         scratch.data());
  auto glwe = randomArray<Word>(glweSize(ring));
  simd::Product<Word> product{shape,       matrix.data(), glwe.data(),
                              glwe.data(), glwe.data(),   glwe.data()};
  for (auto _ : state) {
    product.shift = (product.shift * 5 + 1) % (2 * ring.polynomialSize);
    transform.multiply(product, scratch.data());
  }
}

void productShapes(benchmark::Benchmark *benchmark) {
  benchmark->ArgNames({"k", "N", "base", "levels"});
  for (Ring ring : {Ring{3, 512}, Ring{2, 1024}, Ring{1, 2048}})
    benchmark->Args({ring.glweDimension, ring.polynomialSize, 23, 1})
        ->Args({ring.glweDimension, ring.polynomialSize, 16, 2});
}
BENCHMARK(externalProduct<uint32_t>)->Apply(productShapes);
BENCHMARK(externalProduct<uint64_t>)->Apply(productShapes);

void keySwitching(State &state) {
  Ring ring = ringOf(state);
  Gadget gadget = gadgetAt(state, 2);
  size_t count = state.range(4);
  EvaluationKeys keys = keysFor(bootstrapParameters(ring, gadget, {23, 1}));
  auto words = randomArray<uint64_t>(count * lweSize(ring));
  std::vector<ConstLwe> inputs;
  for (size_t i = 0; i < count; ++i)
    inputs.emplace_back(&words[i * lweSize(ring)], lweSize(ring));
  Array<uint32_t> out(count * smallLweSize(keys.parameters.smallKeys[0]));
  measure(
      state,
      model::keySwitchCost(ring, {smallDimension, gadget, {}}).ofChunk(count),
      [&] { keySwitch(out, inputs, 0, keys); });
}
BENCHMARK(keySwitching)
    ->ArgNames({"k", "N", "base", "levels", "chunk"})
    ->ArgsProduct({{1}, {2048}, {5}, {3}, {1, 16}})
    ->ArgsProduct({{1}, {2048}, {3}, {5}, {1, 16}})
    ->ArgsProduct({{1}, {2048}, {2}, {8}, {1, 16}})
    ->Unit(benchmark::kMicrosecond);

/// A whole chunk: key switch, modulus switch and blind rotation. Its jobs take
/// turns at so many `inputs`.
void measureChunk(State &state, const Parameters &parameters,
                  uint32_t extensionLog, size_t count, size_t inputs,
                  model::Duration rotationTime,
                  const ThreadBudget &budget = {}) {
  Ring ring = parameters.ring;
  EvaluationKeys keys = keysFor(parameters);
  auto table = randomArray<uint64_t>(16);
  auto words = randomArray<uint64_t>(inputs * lweSize(ring));
  std::vector<Array<uint64_t>> accumulators;
  std::vector<BootstrapJob> jobs;
  for (size_t i = 0; i < count; ++i)
    jobs.push_back(
        {.input = {&words[i % inputs * lweSize(ring)], lweSize(ring)},
         .precision = 5,
         .extensionLog = extensionLog,
         .table = table,
         .accumulator = accumulators.emplace_back(glweSize(ring))});
  Workspace workspace;
  auto switching = model::keySwitchCost(ring, parameters.smallKeys[0]);
  measure(state, switching.ofChunk(inputs) + rotationTime,
          [&] { bootstrap(jobs, 0, keys, workspace, budget); });
}

void bootstrapping(State &state) {
  Ring ring = ringOf(state);
  Parameters parameters =
      bootstrapParameters(ring, keySwitchGadget, gadgetAt(state, 2));
  auto extensionLog = static_cast<uint32_t>(state.range(4));
  size_t count = state.range(5);
  auto cost = model::rotationCost(ring, parameters.smallKeys[0], extensionLog);
  measureChunk(state, parameters, extensionLog, count, count,
               cost.ofChunk(count));
}
BENCHMARK(bootstrapping)
    ->ArgNames({"k", "N", "base", "levels", "extension", "chunk"})
    ->ArgsProduct({{6}, {256}, {18}, {1}, {0}, {1, 16}})
    ->ArgsProduct({{3, 4}, {512}, {18}, {1}, {0}, {1, 16}})
    ->ArgsProduct({{2}, {1024}, {23}, {1}, {0}, {1, 16}})
    ->ArgsProduct({{2}, {1024}, {16}, {2}, {0}, {1, 16}})
    ->ArgsProduct({{1}, {2048}, {23}, {1}, {0}, {1, 4, 16}})
    ->ArgsProduct({{1}, {2048}, {23}, {1}, {2, 3}, {1}})
    ->ArgsProduct({{1}, {2048}, {16}, {2}, {0}, {1, 4, 16}})
    ->ArgsProduct({{1}, {2048}, {16}, {2}, {2, 3}, {1}})
    ->ArgsProduct({{1}, {2048}, {12}, {3}, {0}, {1, 16}})
    ->ArgsProduct({{1}, {4096, 8192}, {15}, {2}, {0}, {1, 4}})
    ->Unit(benchmark::kMillisecond);

/// The fifth argument is a model::Rotating.
Parameters rotatingParameters(const State &state) {
  Parameters parameters =
      bootstrapParameters(ringOf(state), keySwitchGadget, gadgetAt(state, 2));
  parameters.smallKeys[0].switching = model::Switching::InRing;
  parameters.smallKeys[0].rotating = model::Rotating(state.range(4));
  return parameters;
}

auto rotatingShapes(std::vector<int64_t> rotatings, const char *name,
                    std::vector<int64_t> values) {
  return [=](benchmark::Benchmark *benchmark) {
    benchmark->ArgNames({"k", "N", "base", "levels", "rotating", name})
        ->ArgsProduct({{3}, {512}, {18}, {1}, rotatings, values})
        ->ArgsProduct({{2}, {1024}, {16}, {2}, rotatings, values})
        ->ArgsProduct({{1}, {2048}, {22}, {1}, rotatings, values})
        ->ArgsProduct({{1}, {2048}, {16}, {2}, rotatings, values})
        ->ArgsProduct({{1}, {2048}, {9}, {4}, rotatings, values})
        ->ArgsProduct({{2}, {1024}, {12}, {3}, rotatings, values})
        ->ArgsProduct({{4}, {512}, {16}, {2}, rotatings, values})
        ->Unit(benchmark::kMillisecond);
  };
}

void rotating(State &state) {
  Parameters parameters = rotatingParameters(state);
  size_t count = state.range(5);
  auto cost = model::rotationCost(parameters.ring, parameters.smallKeys[0], 0);
  measureChunk(state, parameters, 0, count, count, cost.ofChunk(count));
}
BENCHMARK(rotating)->Apply(rotatingShapes({0, 1, 2, 3, 4, 5, 6, 7, 8}, "chunk",
                                          {1, 16}));

void extending(State &state) {
  Parameters parameters = rotatingParameters(state);
  auto extensionLog = static_cast<uint32_t>(state.range(5));
  auto cost = model::rotationCost(parameters.ring, parameters.smallKeys[0],
                                  extensionLog);
  measureChunk(state, parameters, extensionLog, 1, 1, cost.ofChunk(1));
}
BENCHMARK(extending)->Apply(rotatingShapes({0, 7}, "extension", {1, 3}));

/// Several tables on one input.
void sharing(State &state) {
  Parameters parameters = rotatingParameters(state);
  const model::SmallKey &key = parameters.smallKeys[0];
  int64_t tables = state.range(5);
  measureChunk(state, parameters, 0, tables, 1,
               model::spreadRotationCost(parameters.ring, key, 1) +
                   (tables - 1) *
                       model::sharedRotationCost(parameters.ring, key));
}
BENCHMARK(sharing)->Apply(rotatingShapes({1, 2, 3}, "tables", {2, 16}));

/// One bootstrap on several threads.
void spreading(State &state) {
  Parameters parameters = rotatingParameters(state);
  auto threads = static_cast<uint32_t>(state.range(5));
  auto onThreads = [](size_t count, const auto &piece) {
    std::vector<std::jthread> others;
    while (others.size() + 1 < count)
      others.emplace_back(piece, others.size() + 1);
    piece(0);
  };
  measureChunk(state, parameters, 0, 1, 1,
               model::spreadRotationCost(parameters.ring,
                                         parameters.smallKeys[0], threads),
               {threads, onThreads, [] { return true; }});
}
BENCHMARK(spreading)
    ->Apply(rotatingShapes({1, 2, 3, 7}, "threads", {2}))
    ->UseRealTime();

void selectorShapes(benchmark::Benchmark *benchmark) {
  benchmark->ArgNames({"k", "N", "base", "levels"});
  for (Ring ring : {Ring{4, 512}, Ring{2, 1024}, Ring{1, 2048}})
    benchmark->Args({ring.glweDimension, ring.polynomialSize, 7, 2})
        ->Args({ring.glweDimension, ring.polynomialSize, 4, 4});
  benchmark->Unit(benchmark::kMicrosecond);
}

/// What a circuit bootstrap adds to its rotation, for each selector.
void selectorLifting(State &state) {
  Ring ring = ringOf(state);
  Gadget gadget = gadgetAt(state, 2);
  EvaluationKeys keys = keysFor(selectorParameters(ring, traceGadget, gadget));
  auto levels = randomArray<uint64_t>(gadget.levels * lweSize(ring));
  Array<double> selector(ggswSize(ring, gadget));
  Workspace workspace;
  measure(state,
          model::selectorCost(ring, traceGadget, *keys.parameters.selectors),
          [&] { liftSelector(selector, levels, keys, workspace); });
}
BENCHMARK(selectorLifting)->Apply(selectorShapes);

/// What the server does with a selector that the client encrypted.
void selectorExpansion(State &state) {
  Ring ring = ringOf(state);
  Gadget gadget = gadgetAt(state, 2);
  Parameters parameters{ring, {}, {}, model::Selectors{gadget, {}}, {}};
  EvaluationKeys keys = keysFor(parameters);
  uint64_t bit = 1;
  SeededSelectors seeded = encryptSelectors(SecretKey(parameters), {&bit, 1});
  Array<double> selector(ggswSize(ring, gadget));
  measure(state, model::directSelectorCost(ring, gadget),
          [&] { expandSelector(selector, seeded, 0, keys); });
}
BENCHMARK(selectorExpansion)
    ->Apply(selectorShapes)
    ->Args({3, 512, 16, 1})
    ->Args({1, 2048, 20, 1});

void selecting(State &state) {
  Ring ring = ringOf(state);
  Gadget gadget = gadgetAt(state, 2);
  EvaluationKeys keys = keysFor(selectorParameters(ring, traceGadget, gadget));
  Array<double> selector(ggswSize(ring, gadget));
  Workspace workspace;
  liftSelector(selector, randomArray<uint64_t>(gadget.levels * lweSize(ring)),
               keys, workspace);
  auto a = randomArray<uint64_t>(glweSize(ring));
  auto b = randomArray<uint64_t>(glweSize(ring));
  measure(state, model::cmuxCost(ring, gadget),
          [&] { cmux(a, selector, a, b, keys, workspace); });
}
BENCHMARK(selecting)->Apply(selectorShapes);

/// Of 16 ciphertexts; the gadget is the trace's.
void packing(State &state) {
  Ring ring = ringOf(state);
  Gadget trace = gadgetAt(state, 2);
  EvaluationKeys keys = keysFor({ring, {}, trace, {}, {}});
  auto entry = randomArray<uint64_t>(lweSize(ring));
  std::vector<ConstLwe> entries(16, entry);
  Array<uint64_t> out(glweSize(ring));
  Workspace workspace;
  int automorphisms = 15 + std::countr_zero(ring.polynomialSize / 16);
  measure(state, automorphisms * model::automorphismCost(ring, trace),
          [&] { pack(out, entries, keys, workspace); });
}
BENCHMARK(packing)->Apply(selectorShapes);

/// One bit to one selector, from the key switch to the Fourier transform.
void circuitBootstrapping(State &state) {
  Ring ring = ringOf(state);
  Gadget gadget = gadgetAt(state, 2);
  Parameters parameters = selectorParameters(ring, traceGadget, gadget);
  parameters.smallKeys = {{672,
                           {2, 6},
                           {16, 2},
                           0,
                           model::Switching::InRing,
                           model::Rotating::InBlocksOf4}};
  EvaluationKeys keys = keysFor(parameters);
  auto input = randomArray<uint64_t>(lweSize(ring));
  Array<uint64_t> accumulator(glweSize(ring));
  Array<uint64_t> levels(gadget.levels * lweSize(ring));
  Array<double> selector(ggswSize(ring, gadget));
  Workspace workspace;
  BootstrapJob job = selectorJob(input, 1, accumulator, keys);
  model::Tap tap{0, 0, 1};
  for (auto _ : state) {
    bootstrap({&job, 1}, 0, keys, workspace);
    extractSelector(levels, accumulator, 1, {&tap, 1}, keys);
    liftSelector(selector, levels, keys, workspace);
  }
}
BENCHMARK(circuitBootstrapping)->Apply(selectorShapes);

/// What sanitising adds to a bootstrap.
void sanitizing(State &state) {
  Ring ring = ringOf(state);
  EvaluationKeys keys = keysFor({ring, {{660, {2, 6}, {16, 2}}}, {}, {}, {}});
  auto input = randomArray<uint64_t>(lweSize(ring));
  auto accumulator = randomArray<uint64_t>(glweSize(ring));
  Array<uint64_t> out(lweSize(ring));
  const uint64_t quarter = uint64_t{1} << 62;
  measure(state, model::sanitizationCost(ring), [&] {
    BootstrapJob job{
        .input = input, .table = {&quarter, 1}, .accumulator = accumulator};
    SanitizingScratch scratch;
    prepareSanitizing(job, scratch, 0, keys);
    extractSanitized(out, job, 0, keys);
  });
}
BENCHMARK(sanitizing)
    ->ArgNames({"k", "N"})
    ->Args({1, 2048})
    ->Args({2, 1024})
    ->Args({4, 512});

void linearTerm(State &state) {
  Ring ring{1, 2048};
  auto sum = randomArray<uint64_t>(lweSize(ring));
  auto terms = randomArray<uint64_t>(256 * lweSize(ring));
  size_t next = 0;
  measure(state, model::linearTermCost(ring), [&] {
    multiplyAdd(sum, {&terms[next++ % 256 * sum.size()], sum.size()}, -3);
  });
}
BENCHMARK(linearTerm);

const Parameters fourBits =
    bootstrapParameters({1, 2048}, keySwitchGadget, {23, 1});

void keyGeneration(State &state) {
  for (auto _ : state)
    benchmark::DoNotOptimize(generateKeys(SecretKey(fourBits)));
}
BENCHMARK(keyGeneration)->Unit(benchmark::kMillisecond);

void keyExpansion(State &state) {
  SeededKeys keys = generateKeys(SecretKey(fourBits));
  for (auto _ : state)
    benchmark::DoNotOptimize(expandKeys(fourBits, keys.seed, keys.bodies));
}
BENCHMARK(keyExpansion)->Unit(benchmark::kMillisecond);

} // namespace
} // namespace lutsmith::crypto
