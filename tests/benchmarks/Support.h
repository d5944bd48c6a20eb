// What the benchmarks of primitives share.
#pragma once

#include "runtime/core/keys/KeyGeneration.h"
#include "runtime/model/Cost.h"

#include <benchmark/benchmark.h>

namespace lutsmith::crypto {

template <class T> Array<T> randomArray(size_t size) {
  Array<T> array(size);
  Generator(Seed::fresh(), 0).fill(std::span<T>(array));
  return array;
}

/// A benchmark's arguments start with k and N.
inline model::Ring ringOf(const benchmark::State &state) {
  return {static_cast<uint32_t>(state.range(0)),
          static_cast<uint32_t>(state.range(1))};
}

inline model::Gadget gadgetAt(const benchmark::State &state, size_t index) {
  return {static_cast<uint32_t>(state.range(index)),
          static_cast<uint32_t>(state.range(index + 1))};
}

/// Time does not depend on what keys encrypt, so their bodies are random.
inline EvaluationKeys keysFor(const model::Parameters &parameters) {
  return expandKeys(
      parameters, Seed::fresh(),
      randomArray<uint64_t>(model::evaluationKeyBytes(parameters).words()));
}

/// The counter `model` is the prediction over the measured time.
template <class Body>
void measure(benchmark::State &state, model::Duration predicted, Body body) {
  for (auto _ : state) {
    body();
    benchmark::ClobberMemory();
  }
  state.counters["model"] = {predicted.count() * 1e-9,
                             benchmark::Counter::kIsIterationInvariantRate};
}

} // namespace lutsmith::crypto
