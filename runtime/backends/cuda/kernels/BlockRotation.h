// The common blind rotation: by a key in blocks, in a ring that is not
// extended.
//
// A step keeps only what the accumulator's digits stand for, and adds
//   Σ_i (X^a_i - 1) · key_i · digits.
// Both terms are made from the digits' spectra, so the accumulator is never
// stored. Each octet of the sum becomes the next digits while it is in
// registers.
#pragma once

#include "runtime/backends/cuda/kernels/Products.h"
#include "runtime/backends/cuda/kernels/RotationStart.h"

namespace lutsmith::cuda {

/// The nearest whole number, by two additions, which are faster than `rint`.
/// Ties go to the even one. It holds below 2^51.
LUTSMITH_DEVICE double nearest(double value) {
  constexpr double shift = 0x1.8p52;
  return value + shift - shift;
}

/// Every octet sends digits to every block. So a block that has received all
/// its digits knows that the team has read its sum, and may overwrite it.
LUTSMITH_DEVICE void transformDigitsOfSum(const Block &block, Gadget gadget) {
  double base = 1u << gadget.baseLog;
  joinSlices(block, block.columns());
  forEachOctet(block, block.columns(), [&](uint32_t column, uint32_t first) {
    Octet rest = gather(block, column, first);
    for (Complex &turns : rest.values)
      turns = turns - Complex{nearest(turns.re), nearest(turns.im)};
    for (uint32_t level = 0; level < gadget.levels; ++level) {
      Octet digits;
      for (uint32_t i = 0; i < Octet::size; ++i) {
        Complex raised = base * rest.values[i];
        digits.values[i] = {nearest(raised.re), nearest(raised.im)};
        rest.values[i] = raised - digits.values[i];
      }
      scatter(block, block.columns() + column * gadget.levels + level, first,
              digits);
    }
  });
  splitSlices(block, block.columns(), block.columns() * gadget.levels);
}

/// With `Levels`, the key must have so many, and only whole blocks of the
/// largest size.
template <uint32_t Levels = 0>
LUTSMITH_DEVICE void takeSteps(const RotateAsSpectra &task,
                               const Block &block) {
  static_assert(RotateAsSpectra::maxGroupSize <= Rows::maxMatrices);
  Gadget gadget{task.gadget.baseLog, Levels ? Levels : task.gadget.levels};
  uint32_t columns = block.columns(), rows = columns * gadget.levels;
  uint32_t ggswSize = block.matrixSize(columns, gadget);
  double inverseBase = 1.0 / (1u << gadget.baseLog),
         firstUnit = inverseBase / block.points();
  auto keptAt = [&](uint32_t column, uint32_t point) {
    Complex kept{};
    double unit = firstUnit;
#pragma unroll(Levels ? Levels : 1)
    for (uint32_t level = 0; level < gadget.levels;
         ++level, unit *= inverseBase)
      kept =
          kept + unit * pointAt(block, columns + column * gadget.levels + level,
                                point);
    return kept;
  };

  for (uint32_t bit = 0; bit < task.dimension; bit += task.groupSize) {
    uint32_t bits = Levels ? RotateAsSpectra::maxGroupSize
                           : min(task.dimension - bit, task.groupSize);
    Matrix key = task.key + size_t{bit} * ggswSize;
    uint32_t exponents[Rows::maxMatrices];
    for (uint32_t i = 0; i < Rows::maxMatrices; ++i)
      exponents[i] = i < bits ? task.exponents[bit + i] : 0;
    if (block.teamLog)
      prefetch(block, key, bits * rows * columns);
    if (bit)
      transformDigitsOfSum(block, gadget);
    multiply(
        block, {key, rows, bits, ggswSize},
        [&](uint32_t matrix, uint32_t point) {
          return binomialAt(block, exponents[matrix], point);
        },
        keptAt);
  }
}

LUTSMITH_DEVICE void perform(const RotateAsSpectra &task, const Block &block) {
  startRotation(task, block, task.out);
  transformDigits(
      block, [&](uint32_t i) { return task.out[i]; }, task.gadget, 0,
      block.columns() * task.gadget.levels);
  // Steps that know their key's shape are a tenth faster.
  bool isUsual = task.groupSize == RotateAsSpectra::maxGroupSize &&
                 task.dimension % RotateAsSpectra::maxGroupSize == 0;
  // At two levels they are a sixth slower in a large launch of small blocks.
  bool isCrowded = !block.teamLog && blockDim.x == Grid::usualThreads;
  if (isUsual && task.gadget.levels == 1)
    takeSteps<1>(task, block);
  else if (isUsual && task.gadget.levels == 2 && !isCrowded)
    takeSteps<2>(task, block);
  else
    takeSteps(task, block);
  writeSum(block, task.out, noAddend);
}

} // namespace lutsmith::cuda
