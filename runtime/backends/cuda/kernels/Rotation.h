// A whole blind rotation in one team. runtime/core/rotation explains each way.
// Here every accumulator has 64 bits, which is never noisier than 32.
#pragma once

#include "runtime/backends/cuda/kernels/Products.h"
#include "runtime/backends/cuda/kernels/RotationStart.h"

namespace lutsmith::cuda {

class Rotator {
public:
  LUTSMITH_DEVICE Rotator(const Rotate &task, const Block &block)
      : task(task), block(block),
        current(task.scratch ? task.scratch : task.out),
        next(task.scratch
                 ? task.scratch + (block.glweWords() << task.extensionLog)
                 : task.out) {}

  LUTSMITH_DEVICE void run() {
    startRotation(task, block, current);
    if (task.way == Rotate::ByAutomorphisms)
      rotateByAutomorphisms();
    else
      rotateByGroups();
    if (task.scratch)
      block.forEachInTeam(block.glweWords(),
                          [&](uint32_t i) { task.out[i] = current[i]; });
  }

private:
  LUTSMITH_DEVICE uint32_t parts() const { return 1u << task.extensionLog; }
  LUTSMITH_DEVICE size_t ggswSize() const {
    return block.matrixSize(block.columns(), task.gadget);
  }
  LUTSMITH_DEVICE void swapAccumulators() {
    Words done = next;
    next = current, current = done;
  }

  /// What X^exponent of the extended ring brings to a part: another, shifted.
  LUTSMITH_DEVICE Operand arrivingAt(uint32_t part, uint32_t exponent) const {
    uint32_t from = (part - exponent) & (parts() - 1);
    return {current + from * block.glweWords(), 0,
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

  LUTSMITH_DEVICE void rotateByGroups() {
    uint32_t matrices = task.way == Rotate::Unfolded
                            ? (1u << task.groupSize) - 1
                            : task.groupSize;
    Matrix key = task.key;
    for (uint32_t bit = 0; bit < task.dimension; bit += task.groupSize) {
      uint32_t left = task.dimension - bit,
               bits = left < task.groupSize ? left : task.groupSize;
      for (uint32_t part = 0; part < parts(); ++part) {
        ProductSum sum(block);
        if (task.way == Rotate::Singly)
          addCmux(sum, part, task.exponents[bit], key);
        else
          addGroup(sum, part, task.exponents + bit, bits, key);
        uint32_t at = part * block.glweWords();
        sum.finish([&](uint32_t i, uint64_t word) {
          next[at + i] = kept(current[at + i]) + word;
        });
      }
      swapAccumulators();
      key += matrices * ggswSize();
    }
  }

  LUTSMITH_DEVICE void addCmux(ProductSum &sum, uint32_t part,
                               uint32_t exponent, Matrix ggsw) const {
    Operand moved = arrivingAt(part, exponent);
    ConstWords own = current + part * block.glweWords();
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
    ConstWords own = current + part * block.glweWords();
    auto factorAt = [&](uint32_t matrix, uint32_t point) {
      uint32_t pattern = isUnfolded ? matrix + 1 : 1u << matrix, exponent = 0;
      for (uint32_t bit = 0; bit < bits; ++bit)
        exponent += pattern >> bit & 1 ? exponents[bit] : 0;
      Complex factor =
          exponent & (parts() - 1)
              ? Complex{}
              : monomialAt(block, exponent >> task.extensionLog, point);
      return Complex{factor.re - 1, factor.im};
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

  LUTSMITH_DEVICE uint32_t codeOf(uint32_t bit) const {
    return task.codes[task.exponents[bit] / 2];
  }

  LUTSMITH_DEVICE void rotateByAutomorphisms() {
    // The key bits in falling order of their codes. Each finds its own place.
    uint32_t *order = task.exponents + task.dimension + 1;
    block.forEachInTeam(task.dimension, [&](uint32_t bit) {
      uint32_t code = codeOf(bit), place = 0;
      for (uint32_t other = 0; other < task.dimension; ++other)
        place += codeOf(other) > code || (codeOf(other) == code && other < bit);
      order[place] = bit;
    });
    block.syncTeam();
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
      if (isEnd)
        break;
      ProductSum sum(block);
      sum.add(
          block.columns(), [&](uint32_t i) { return current[i]; }, task.gadget,
          task.key + order[place] * ggswSize());
      sum.finish([&](uint32_t i, uint64_t word) { current[i] = word; });
    }
  }

  LUTSMITH_DEVICE void applyCode(uint32_t code) {
    constexpr uint32_t inverseOfFive = 0xcccccccd;
    uint32_t inverse = code % 2 ? -1u : 1;
    for (uint32_t log = 0; log < code / 2; ++log)
      inverse *= inverseOfFive;
    Matrix key = task.key + task.dimension * ggswSize() +
                 (code - 1) * block.matrixSize(block.masks, task.gadget);
    applyAutomorphism(
        block, [&](uint32_t i) { return current[i]; }, inverse, task.gadget,
        key, [&](uint32_t i, uint64_t word) { next[i] = word; });
    swapAccumulators();
  }

  const Rotate &task;
  const Block &block;
  /// They are the same if each step reads all before it writes.
  Words current, next;
};

LUTSMITH_DEVICE void perform(const Rotate &task, const Block &block) {
  Rotator(task, block).run();
}

} // namespace lutsmith::cuda
