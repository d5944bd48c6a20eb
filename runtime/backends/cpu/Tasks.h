// Divides a batch among threads.
//
// A rotation is bound by reading its key, so rotations under one key are
// pooled, whatever operation or call they belong to, and go through it in
// chunks. Networks that share many selectors are pooled too, into sweeps. Any
// other slice is cut into pieces that are just worth a thread's while.
#pragma once

#include "runtime/model/Quantities.h"
#include "runtime/ops/Slice.h"

namespace lutsmith::cpu {

using model::Duration;

/// Less work than this is not worth waking a thread for.
inline constexpr Duration leastTaskTime = std::chrono::microseconds(200);

/// What one thread does at a time.
struct Task {
  /// A chunk of rotations, a sweep of networks, or one other slice.
  std::vector<ops::Slice> slices{};
  /// Of a chunk: its small key, and how many threads it may use, since they
  /// have no chunk of their own.
  std::optional<uint32_t> key{};
  uint32_t threads = 1;
  Duration time{};
  bool isSweep = false;
};

/// An estimate, which only spreads work and measures progress.
Duration laneTime(const ops::Operation &operation,
                  const model::Parameters &parameters);

std::vector<Task> divide(std::span<const ops::Slice> batch, uint32_t threads,
                         const model::Parameters &parameters);

} // namespace lutsmith::cpu
