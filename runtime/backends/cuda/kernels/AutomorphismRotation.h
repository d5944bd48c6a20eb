// The blind rotation that runtime/core/rotation/AutomorphismRotation.cpp
// explains.
#pragma once

#include "runtime/backends/cuda/kernels/Products.h"
#include "runtime/backends/cuda/kernels/RotationStart.h"

namespace lutsmith::cuda {

class AutomorphismRotator {
public:
  LUTSMITH_DEVICE AutomorphismRotator(const RotateByAutomorphisms &task,
                                      const Block &block)
      : task(task), block(block), accumulators(task, block) {}

  LUTSMITH_DEVICE void run() {
    startRotation(task, block, accumulators.current);
    const uint32_t *order = sortBits();
    uint32_t remaining = block.size;
    for (uint32_t place = 0; place <= task.dimension; ++place) {
      bool isEnd = place == task.dimension;
      if (!isEnd && task.exponents[order[place]] == 0)
        continue;
      for (uint32_t code = isEnd ? 0 : codeOf(order[place]);
           remaining != code;) {
        uint32_t gap = remaining / 2 - code / 2;
        applyCode(gap > task.window ? 2 * task.window
                                    : 2 * gap + (code + remaining) % 2);
        remaining = gap > task.window ? remaining - 2 * task.window : code;
      }
      if (!isEnd)
        multiplyBy(order[place]);
    }
    accumulators.finish(task, block);
  }

private:
  LUTSMITH_DEVICE uint32_t codeOf(uint32_t bit) const {
    return task.codes[task.exponents[bit] / 2];
  }
  LUTSMITH_DEVICE Matrix ggswOf(uint32_t bit) const {
    return task.key +
           size_t{bit} * block.matrixSize(block.columns(), task.gadget);
  }

  /// In falling order of their codes. Each finds its own place.
  LUTSMITH_DEVICE const uint32_t *sortBits() const {
    uint32_t *order = task.exponents + task.dimension + 1;
    block.forEachInTeam(task.dimension, [&](uint32_t bit) {
      uint32_t code = codeOf(bit), place = 0;
      for (uint32_t other = 0; other < task.dimension; ++other)
        place += codeOf(other) > code || (codeOf(other) == code && other < bit);
      order[place] = bit;
    });
    block.syncTeam();
    return order;
  }

  LUTSMITH_DEVICE void multiplyBy(uint32_t bit) const {
    ProductSum(block).add(
        block.columns(), [&](uint32_t i) { return accumulators.current[i]; },
        task.gadget, ggswOf(bit));
    writeSum(block, accumulators.current, noAddend);
  }

  LUTSMITH_DEVICE void applyCode(uint32_t code) {
    constexpr uint32_t inverseOfFive = 0xcccccccd;
    uint32_t inverse = code % 2 ? -1u : 1;
    for (uint32_t log = 0; log < code / 2; ++log)
      inverse *= inverseOfFive;
    Matrix key = ggswOf(task.dimension) +
                 size_t{code - 1} * block.matrixSize(block.masks, task.gadget);
    applyAutomorphism(
        block, accumulators.next,
        [&](uint32_t i) { return accumulators.current[i]; }, inverse,
        task.gadget, key, noAddend);
    accumulators.swap();
  }

  const RotateByAutomorphisms &task;
  const Block &block;
  Accumulators accumulators;
};

LUTSMITH_DEVICE void perform(const RotateByAutomorphisms &task,
                             const Block &block) {
  AutomorphismRotator(task, block).run();
}

} // namespace lutsmith::cuda
