// The time of each key switch on one core. The counter `model` is the cost
// model's prediction over the measured time.
#include "runtime/core/switching/Switching.h"
#include "runtime/core/keys/KeyGeneration.h"
#include "runtime/core/leveled/Selectors.h"
#include "runtime/model/Cost.h"

#include <benchmark/benchmark.h>

#include <ctime>
#include <numeric>

namespace lutsmith::crypto {
namespace {

using benchmark::State;
using model::Switching;

std::vector<uint64_t> randomWords(size_t size) {
  std::vector<uint64_t> words(size);
  Generator(Seed::fresh(), 0).fill(std::span(words));
  return words;
}

EvaluationKeys randomKeys(const model::Parameters &parameters) {
  return expandKeys(parameters, Seed::fresh(),
                    randomWords(model::evaluationKeyBytes(parameters).words()));
}

uint32_t argument(const State &state, size_t index) {
  return static_cast<uint32_t>(state.range(index));
}

/// In real use a rotation's key sweeps the caches between two switches.
template <class Body>
void measureCold(State &state, model::Duration predicted, Body body) {
  static const std::vector<uint64_t> sweep = randomWords(7 << 20);
  double total = 0;
  for (auto _ : state) {
    benchmark::DoNotOptimize(std::reduce(sweep.begin(), sweep.end()));
    std::clock_t start = std::clock();
    body();
    double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    state.SetIterationTime(seconds);
    total += seconds;
  }
  state.counters["model"] =
      static_cast<double>(predicted.count() * state.iterations()) * 1e-9 /
      total;
}

template <Switching Kind> void coldKeySwitch(State &state) {
  model::Ring ring{1, argument(state, 0)};
  model::SmallKey key{argument(state, 1),
                      {argument(state, 2), argument(state, 3)},
                      {23, 1},
                      0,
                      Kind};
  int64_t count = state.range(4);
  EvaluationKeys keys = randomKeys({ring, {key}, {}, {}, {}});
  std::vector<std::vector<uint64_t>> words;
  while (std::ssize(words) < count)
    words.push_back(randomWords(lweSize(ring)));
  std::vector<ConstLwe> inputs(words.begin(), words.end());
  Array<uint32_t> out(count * smallLweSize(key));
  model::Cost cost = model::keySwitchCost(ring, key);
  measureCold(state, cost.ofChunk(count),
              [&] { keySwitch(out, inputs, 0, keys); });
}

void switchShapes(benchmark::Benchmark *benchmark) {
  benchmark->ArgNames({"N", "n", "base", "levels", "chunk"})
      ->ArgsProduct({{1024}, {608}, {2}, {6}, {1, 16}})
      ->ArgsProduct({{2048}, {848}, {4}, {4}, {1, 4, 16}})
      ->ArgsProduct({{2048}, {800}, {2}, {8}, {1, 16}})
      ->ArgsProduct({{4096}, {960}, {3}, {6}, {1, 16}})
      ->UseManualTime()
      ->Iterations(20)
      ->Unit(benchmark::kMicrosecond);
}
BENCHMARK(coldKeySwitch<Switching::Expanded>)->Apply(switchShapes);
BENCHMARK(coldKeySwitch<Switching::Seeded>)->Apply(switchShapes);
BENCHMARK(coldKeySwitch<Switching::InRing>)->Apply(switchShapes);

/// What the classic circuit bootstrap adds to its rotation, for each selector.
void privateLifting(State &state) {
  model::Ring ring{argument(state, 0), argument(state, 1)};
  model::Selectors selectors{{4, argument(state, 2)}, {}, {16, 2}};
  EvaluationKeys keys = randomKeys({ring, {}, {}, selectors, {}});
  auto levels = randomWords(selectors.gadget.levels * lweSize(ring));
  Array<double> selector(ggswSize(ring, selectors.gadget));
  Workspace workspace;
  measureCold(state, model::selectorCost(ring, {}, selectors),
              [&] { liftSelector(selector, levels, keys, workspace); });
}
BENCHMARK(privateLifting)
    ->ArgNames({"k", "N", "levels"})
    ->ArgsProduct({{2}, {1024}, {2, 4}})
    ->ArgsProduct({{1}, {2048}, {2, 4}})
    ->UseManualTime()
    ->Iterations(5)
    ->Unit(benchmark::kMillisecond);

} // namespace
} // namespace lutsmith::crypto
