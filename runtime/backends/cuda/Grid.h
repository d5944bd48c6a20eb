// Chooses how a launch spreads its tasks over the GPU.
#pragma once

#include "runtime/backends/cuda/kernels/Tasks.h"

#include <type_traits>

namespace lutsmith::cuda {

/// How many spectra a task holds if it transforms all its digits at once.
template <class Task> uint32_t spectraOf(const Task &task, const Ring &ring) {
  uint32_t columns = ring.masks + 1;
  if constexpr (std::is_base_of_v<Rotate, Task> || std::is_same_v<Task, Cmux> ||
                std::is_same_v<Task, CmuxChain>)
    return columns + columns * task.gadget.levels;
  else if constexpr (std::is_base_of_v<Automorphisms, Task>)
    return columns + ring.masks * task.gadget.levels;
  else if constexpr (std::is_same_v<Task, Product>)
    return columns + task.inputs * task.gadget.levels;
  else
    return std::is_same_v<Task, Transform>;
}

/// Whether the largest team has room for them.
bool fitInSharedMemory(const Limits &gpu, const Ring &ring, uint32_t spectra);

struct GridChoice {
  Grid grid;
  /// What the caller must allocate as `grid.overflow`, in complex numbers.
  size_t overflowSize;
};

/// For so many tasks, of which the largest would like room for so many spectra.
/// A grid that overflows may have fewer teams than that, and leave the other
/// tasks to a later launch.
GridChoice chooseGrid(const Limits &gpu, const Ring &ring, uint32_t tasks,
                      uint32_t spectra);

} // namespace lutsmith::cuda
