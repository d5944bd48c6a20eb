// A blind rotation whose accumulators are words in the GPU's main memory: by a
// key that is unfolded or rotates singly, or in an extended ring.
// runtime/core/rotation explains each way.
#pragma once

#include "runtime/backends/cuda/kernels/Products.h"
#include "runtime/backends/cuda/kernels/RotationStart.h"

namespace lutsmith::cuda {

class Rotator {
public:
  LUTSMITH_DEVICE Rotator(const Rotate &task, const Block &block)
      : task(task), block(block), accumulators(task, block) {}

  LUTSMITH_DEVICE void run() {
    startRotation(task, block, accumulators.current);
    uint32_t matrices = task.way == Rotate::Unfolded
                            ? (1u << task.groupSize) - 1
                            : task.groupSize;
    Matrix key = task.key;
    for (uint32_t bit = 0; bit < task.dimension; bit += task.groupSize) {
      uint32_t bits = min(task.dimension - bit, task.groupSize);
      for (uint32_t part = 0; part < parts(); ++part) {
        ProductSum sum(block);
        if (task.way == Rotate::Singly)
          addCmux(sum, part, task.exponents[bit], key);
        else
          addGroup(sum, part, task.exponents + bit, bits, key);
        uint32_t at = part * block.glweWords();
        writeSum(block, accumulators.next + at, [&](uint32_t i) {
          return kept(accumulators.current[at + i]);
        });
      }
      accumulators.swap();
      key += matrices * ggswSize();
    }
    accumulators.finish(task, block);
  }

private:
  LUTSMITH_DEVICE uint32_t parts() const { return 1u << task.extensionLog; }
  LUTSMITH_DEVICE size_t ggswSize() const {
    return block.matrixSize(block.columns(), task.gadget);
  }

  /// What X^exponent of the extended ring brings to a part: another, shifted.
  LUTSMITH_DEVICE Operand arrivingAt(uint32_t part, uint32_t exponent) const {
    uint32_t from = (part - exponent) & (parts() - 1);
    return {accumulators.current + from * block.glweWords(), 0,
            (from + exponent) >> task.extensionLog};
  }

  /// A block keeps only what the digits stand for.
  LUTSMITH_DEVICE uint64_t kept(uint64_t word) const {
    uint32_t dropped = 64 - task.gadget.baseLog * task.gadget.levels;
    if (task.way != Rotate::InBlocks || dropped == 0)
      return word;
    return (word - (word >> 63) + (1ull << (dropped - 1))) >> dropped
                                                                  << dropped;
  }

  LUTSMITH_DEVICE void addCmux(ProductSum &sum, uint32_t part,
                               uint32_t exponent, Matrix ggsw) const {
    Operand moved = arrivingAt(part, exponent);
    ConstWords own = accumulators.current + part * block.glweWords();
    sum.add(
        block.columns(),
        [&](uint32_t i) { return block.wordOf(moved, i) - own[i]; },
        task.gadget, ggsw);
  }

  /// Each matrix counts X^e - 1 times. Where X^e comes from another part of an
  /// extended ring, that takes a product of its own.
  LUTSMITH_DEVICE void addGroup(ProductSum &sum, uint32_t part,
                                const uint32_t *exponents, uint32_t bits,
                                Matrix key) const {
    bool isUnfolded = task.way == Rotate::Unfolded;
    ConstWords own = accumulators.current + part * block.glweWords();
    auto factorAt = [&](uint32_t matrix, uint32_t point) {
      uint32_t pattern = isUnfolded ? matrix + 1 : 1u << matrix, exponent = 0;
      for (uint32_t bit = 0; bit < bits; ++bit)
        exponent += pattern >> bit & 1 ? exponents[bit] : 0;
      return exponent & (parts() - 1)
                 ? Complex{-1, 0}
                 : binomialAt(block, exponent >> task.extensionLog, point);
    };
    sum.add(
        block.columns(), [&](uint32_t i) { return own[i]; }, task.gadget, key,
        isUnfolded ? (1u << bits) - 1 : bits, factorAt);
    for (uint32_t bit = 0; bit < bits; ++bit)
      if (exponents[bit] & (parts() - 1)) {
        Operand moved = arrivingAt(part, exponents[bit]);
        sum.add(
            block.columns(), [&](uint32_t i) { return block.wordOf(moved, i); },
            task.gadget, key + bit * ggswSize());
      }
  }

  const Rotate &task;
  const Block &block;
  Accumulators accumulators;
};

LUTSMITH_DEVICE void perform(const Rotate &task, const Block &block) {
  Rotator(task, block).run();
}

} // namespace lutsmith::cuda
