// What every blind rotation begins with. Here every accumulator has 64 bits,
// which is never noisier than 32.
#pragma once

#include "runtime/backends/cuda/kernels/Block.h"

namespace lutsmith::cuda {

LUTSMITH_DEVICE void switchModulus(const Rotate &task, const Block &block) {
  uint32_t dropped =
      32 - log2Of(2 * block.size) - task.extensionLog + task.interleaveLog;
  long long drift = 0;
  forEach(task.dimension, [&](uint32_t i) {
    uint32_t word = task.small[i];
    uint32_t steps = task.way != Rotate::ByAutomorphisms
                         ? (word + (1u << (dropped - 1))) >> dropped
                     : word ? word >> dropped | 1
                            : 0;
    drift += int32_t((steps << dropped) - word);
    task.exponents[i] = steps << task.interleaveLog;
  });
  drift = sumOverBlock(drift);
  if (threadIdx.x == 0) {
    uint32_t body = task.small[task.dimension] + (1u << (31 - task.precision)) +
                    uint32_t(drift / task.bitsPerOne);
    body = body >> dropped << task.interleaveLog;
    task.exponents[task.dimension] = task.deferredShift ? 0 : body;
    if (task.deferredShift)
      *task.deferredShift = body;
  }
}

/// X^-body times the table, on an encryption of zero that no other has.
LUTSMITH_DEVICE void placeTable(const Rotate &task, const Block &block,
                                Words accumulator, uint32_t part) {
  uint32_t size = block.size, halfTurn = size << task.extensionLog;
  uint32_t turnLog = log2Of(2 * size),
           boxLog = turnLog + task.extensionLog - task.precision;
  uint32_t first = part + task.exponents[task.dimension];
  block.forEachInTeam(block.glweWords(), [&](uint32_t i) {
    uint32_t place = i & (size - 1), turned = place - uint32_t(task.serial);
    uint64_t zero = block.coefficient(task.encryptedZero, i, turned);
    for (uint32_t term = 0; term < 3; ++term)
      zero = 3 * zero + block.coefficient(
                            task.encryptedZero, i,
                            turned - uint32_t(task.serial >> term * turnLog));
    uint32_t power = first + (place << task.extensionLog),
             at = power & (halfTurn - 1);
    uint32_t entry = at >> boxLog << task.interleaveLog |
                     (at & ((1u << task.interleaveLog) - 1));
    uint64_t word = !task.tableSize ? task.table[i - place + at]
                    : i < block.maskWords()
                        ? 0
                        : task.table[entry & (task.tableSize - 1)];
    accumulator[part * block.glweWords() + i] =
        power & halfTurn ? zero - word : zero + word;
  });
}

/// Writes the task's exponents, and a Glwe for each part of the extended ring.
LUTSMITH_DEVICE void startRotation(const Rotate &task, const Block &block,
                                   Words accumulator) {
  if (block.rank == 0)
    switchModulus(task, block);
  block.syncTeam();
  for (uint32_t part = 0; part < 1u << task.extensionLog; ++part)
    placeTable(task, block, accumulator, part);
  block.syncTeam();
}

/// Those that a step reads, and those that it writes.
struct Accumulators {
  /// They are the same if each step reads all before it writes.
  Words current, next;

  LUTSMITH_DEVICE Accumulators(const Rotate &task, const Block &block)
      : current(task.scratch ? task.scratch : task.out),
        next(task.scratch
                 ? task.scratch + (block.glweWords() << task.extensionLog)
                 : task.out) {}

  LUTSMITH_DEVICE void swap() {
    Words done = next;
    next = current, current = done;
  }
  LUTSMITH_DEVICE void finish(const Rotate &task, const Block &block) const {
    if (task.scratch)
      block.forEachInTeam(block.glweWords(),
                          [&](uint32_t i) { task.out[i] = current[i]; });
  }
};

} // namespace lutsmith::cuda
