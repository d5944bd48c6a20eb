// The tasks of one product each. runtime/core/leveled explains them.
#pragma once

#include "runtime/backends/cuda/kernels/Products.h"

namespace lutsmith::cuda {

LUTSMITH_DEVICE void perform(const Transform &task, const Block &block) {
  double unit = 0x1p-64 / block.points();
  forEachOctet(block, 1, [&](uint32_t, uint32_t first) {
    scatter(block, 0, first, octetOf(block, first, [&](uint32_t i) {
              return unit *
                     double(int64_t(scaled(task.polynomial[i], task.exponent)));
            }));
  });
  splitSlices(block, 0, 1);
  forEach(block.slice(), [&](uint32_t point) {
    task.out[block.firstPoint() + point] = pointAt(block, 0, point);
  });
}

LUTSMITH_DEVICE void perform(const Product &task, const Block &block) {
  ProductSum(block).add(
      task.inputs, [&](uint32_t i) { return task.source[i]; }, task.gadget,
      task.matrix);
  writeSum(block, task.out, [&](uint32_t i) {
    uint32_t power = i - task.bodyTo * block.size;
    return task.out[i] + (power < block.size
                              ? task.source[task.inputs * block.size + power]
                              : 0);
  });
}

LUTSMITH_DEVICE void perform(const Cmux &task, const Block &block) {
  uint32_t slotLog = log2Of(block.size) - log2Of(task.slots);
  auto wordOf = [&](const Cmux::Edge &edge, uint32_t i) {
    uint32_t distance = ((i - block.maskWords()) >> slotLog) - edge.position;
    uint32_t index = distance & (task.slots - 1);
    bool hasValue = (i >= block.maskWords()) & !(i & ((1u << slotLog) - 1)) &
                    (index < edge.length);
    uint64_t phase = uint64_t(hasValue ? edge.values[index] : 0)
                     << (64 - task.precision);
    return block.wordOf(edge.node, i) +
           (distance & task.slots ? -phase : phase);
  };
  ProductSum(block).add(
      block.columns(),
      [&](uint32_t i) {
        return wordOf(task.ifTrue, i) - wordOf(task.ifFalse, i);
      },
      task.gadget, task.selector);
  Cmux::Edge addend = task.isOnlyProduct ? Cmux::Edge{} : task.ifFalse;
  writeSum(block, task.out, [&](uint32_t i) { return wordOf(addend, i); });
}

/// A team waits only for CMuxes that running teams have taken, so it does not
/// matter how many of them the GPU has room for.
LUTSMITH_DEVICE void perform(const CmuxChain &task, const Block &block) {
  CmuxChain::Progress &progress = *task.progress;
  for (;;) {
    if (block.rank == 0 && threadIdx.x == blockDim.x - 1)
      *task.own = atomicAdd(&progress.taken, 1);
    block.syncTeam();
    uint32_t index = *task.own;
    if (index >= task.count)
      return;
    const auto [cmux, awaited] = task.links[index];
    if (block.teamLog)
      prefetch(block, cmux.selector,
               block.columns() * block.columns() * cmux.gadget.levels);
    if (threadIdx.x == 0) {
      while (static_cast<volatile uint32_t &>(progress.done) < awaited)
        continue;
      __threadfence();
    }
    __syncthreads();
    perform(cmux, block);
    if (block.rank == 0 && threadIdx.x == 0) {
      __threadfence();
      atomicAdd(&progress.done, 1);
    }
  }
}

} // namespace lutsmith::cuda
