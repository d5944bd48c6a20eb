// The tasks that only add up words. runtime/core explains each.
#pragma once

#include "runtime/backends/cuda/kernels/Fourier.h"

namespace lutsmith::cuda {

LUTSMITH_DEVICE void perform(const Sum &task, const Block &block) {
  forEach(task.words, [&](uint32_t place) {
    uint32_t i = task.firstWord + place;
    uint64_t sum = i == block.maskWords() ? task.bias : 0;
#pragma unroll 8
    for (uint32_t term = 0; term < task.count; ++term)
      sum += task.terms[term].words[i] * task.terms[term].weight;
    task.out[i] = sum;
  });
}

LUTSMITH_DEVICE void perform(const AlternatingSum &task, const Block &) {
  forEach(task.size, [&](uint32_t i) {
    Complex sum{};
    for (uint32_t term = 0; term < task.count; ++term)
      sum = term % 2 ? sum - task.terms[term][i] : sum + task.terms[term][i];
    task.out[i] = sum;
  });
}

LUTSMITH_DEVICE void perform(const Extract &task, const Block &block) {
  auto wordAt = [&](uint32_t i) { return block.wordOf(task.glwe, i); };
  forEach(block.maskWords() + 1, [&](uint32_t i) {
    uint64_t sum = i == block.maskWords() ? task.bias : 0;
    for (uint32_t tap = 0; tap < task.count; ++tap) {
      uint32_t power = task.taps[tap].position - (i & (block.size - 1));
      sum += block.coefficient(wordAt, i, power) * task.taps[tap].weight;
    }
    task.out[i] = sum;
  });
}

LUTSMITH_DEVICE void perform(const FillBoxes &task, const Block &block) {
  forOwnRun(block.glweWords(), [&](uint32_t first, uint32_t end) {
    uint64_t sum = 0;
    for (uint32_t i = first; i < end; ++i) {
      uint32_t power = i & (block.size - 1);
      if (i == first || power == 0) {
        sum = 0;
        for (uint32_t back = 1; back <= task.box; ++back)
          sum += block.coefficient(task.packed, i, power - back);
      }
      sum +=
          task.packed[i] - block.coefficient(task.packed, i, power - task.box);
      task.out[i] = sum;
    }
  });
}

/// Words at odd places round down from a tie, so that the secret adds up no
/// bias.
LUTSMITH_DEVICE int64_t maskDigit(ConstWords input, uint32_t word,
                                  uint32_t baseLog, uint32_t level) {
  int64_t sign = word % 2 ? -1 : 1;
  return sign * digitOf(sign * input[word], baseLog, level);
}

LUTSMITH_DEVICE void perform(const KeySwitch &task, const Block &block) {
  constexpr uint32_t jobs = KeySwitch::maxJobs;
  struct alignas(16) Digits {
    uint32_t ofJob[jobs];
  };
  static __shared__ Digits digits[KeySwitch::maxRows];
  uint32_t size = task.dimension + 1, levels = task.gadget.levels,
           rows = task.words * levels;
  forEach(rows * jobs, [&](uint32_t i) {
    uint32_t row = i / jobs, job = i % jobs;
    digits[row].ofJob[job] =
        job < task.count
            ? maskDigit(task.jobs[job].input, task.firstWord + row / levels,
                        task.gadget.baseLog, row % levels)
            : 0;
  });
  __syncthreads();
  const uint32_t *entries = task.rows + size_t{task.firstWord} * levels * size;
  forEach(size, [&](uint32_t i) {
    uint32_t sums[jobs] = {};
#pragma unroll 16
    for (uint32_t row = 0; row < rows; ++row) {
      uint32_t entry = entries[row * size + i];
      for (uint32_t job = 0; job < jobs; ++job)
        sums[job] += digits[row].ofJob[job] * entry;
    }
#pragma unroll
    for (uint32_t job = 0; job < jobs; ++job)
      if (job < task.count)
        atomicAdd(task.jobs[job].out + i, -sums[job]);
  });
  if (task.firstWord == 0)
    forEach(task.count, [&](uint32_t job) {
      auto [out, input] = task.jobs[job];
      atomicAdd(out + task.dimension,
                uint32_t(scaled(input[block.maskWords()], -32)));
    });
}

LUTSMITH_DEVICE void perform(const PrivateSwitch &task, const Block &block) {
  uint32_t size = block.glweWords(), levels = task.gadget.levels;
  forEach(size, [&](uint32_t i) {
    uint64_t sum =
        i == task.row * block.size ? task.input[block.maskWords()] : 0;
    for (uint32_t word = 0; word < block.maskWords(); ++word) {
      ConstWords rows =
          task.key + size_t{word * block.columns() + task.row} * levels * size;
      for (uint32_t level = 0; level < levels; ++level)
        sum -= maskDigit(task.input, word, task.gadget.baseLog, level) *
               rows[level * size + i];
    }
    task.out[i] = sum;
  });
}

LUTSMITH_DEVICE void perform(const Unwrap &task, const Block &block) {
  constexpr int coarse = 32;
  auto ofMasks = [&](uint32_t power) {
    int64_t sum = 0;
    for (uint32_t i = power; i < block.maskWords(); i += block.size)
      sum += scaled(task.glwe[i], -coarse);
    return sum;
  };
  int64_t own = 0;
  forEach(block.size, [&](uint32_t power) { own += ofMasks(power); });
  int64_t mean = -sumOverBlock(own) / 2;
  forOwnRun(block.size, [&](uint32_t first, uint32_t end) {
    for (uint32_t power = 0; power < first; ++power)
      mean += ofMasks(power);
    for (uint32_t power = first; power < end; ++power) {
      uint64_t body = task.glwe[block.maskWords() + power];
      mean += ofMasks(power);
      uint64_t turns = scaled(mean - scaled(body, -coarse), coarse - 64);
      task.out[block.maskWords() + power] =
          scaled(body, -task.turnBits) + scaled(turns, 64 - task.turnBits);
    }
  });
  forEach(block.maskWords(), [&](uint32_t i) {
    task.out[i] = scaled(task.glwe[i], -task.turnBits);
  });
}

} // namespace lutsmith::cuda
