// The steps of packing, which runtime/core/leveled/Packing.cpp explains.
#pragma once

#include "runtime/backends/cuda/kernels/Products.h"

namespace lutsmith::cuda {

/// out = the image of one Glwe, plus another. It ends with a barrier.
template <class WordAt, class AddendAt>
LUTSMITH_DEVICE void takeStep(const Automorphisms &all, uint32_t step,
                              const Block &block, Words out, WordAt wordAt,
                              AddendAt addendAt) {
  // 1 / (1 + x) = 1 - x + x² - ..., which ends since x is even.
  uint32_t inverse = 0;
  for (uint32_t term = 1; term; term *= -(2u << step))
    inverse += term;
  applyAutomorphism(block, out, wordAt, inverse, all.gadget,
                    all.keys + step * block.matrixSize(block.masks, all.gadget),
                    addendAt);
}

LUTSMITH_DEVICE void perform(const Merge &task, const Block &block) {
  auto half = [&](const Operand &operand, uint32_t i) {
    return uint64_t(int64_t(block.wordOf(operand, i)) >> 1);
  };
  takeStep(
      task, task.step, block, task.out,
      [&](uint32_t i) { return half(task.even, i) - half(task.odd, i); },
      [&](uint32_t i) { return half(task.even, i) + half(task.odd, i); });
}

LUTSMITH_DEVICE void perform(const Trace &task, const Block &block) {
  uint32_t steps = log2Of(block.size), shift = task.divisorLog + 1;
  Operand source = task.source;
  auto halfAt = [&](uint32_t i) {
    return uint64_t(int64_t(block.wordOf(source, i)) >> shift);
  };
  for (uint32_t step = task.firstStep; step < steps; ++step) {
    Words out = (steps - step) % 2 ? task.out : task.spare;
    takeStep(task, step, block, out, halfAt, halfAt);
    source = {out}, shift = 1;
  }
}

LUTSMITH_DEVICE void perform(const Part &task, const Block &block) {
  auto wordAt = [&](uint32_t i) { return task.source[i]; };
  takeStep(task, task.step, block, task.even, wordAt, wordAt);
  if (task.odd)
    block.forEachInTeam(block.glweWords(), [&](uint32_t i) {
      task.odd[i] = block.coefficient(
          [&](uint32_t j) { return 2 * task.source[j] - task.even[j]; }, i,
          (i & (block.size - 1)) + (block.size >> (task.step + 1)));
    });
}

} // namespace lutsmith::cuda
