// Runs a verified function on a back end. It knows no cryptography.
#pragma once

#include "runtime/executor/Backend.h"

namespace lutsmith::executor {

/// Operations of one step, which run together; or else calls of one routine.
struct Batch {
  std::vector<const format::Operation *> operations;
  std::vector<const format::Call *> calls{};
  /// The buffers that no later batch reads.
  std::vector<uint32_t> lastRead{};
};

/// Batches that all finish one tile of their lanes before starting the next.
struct Run {
  uint32_t tiles = 1;
  std::vector<Batch> batches;
};

/// The body of a loop, what lies between two, or a routine.
struct Segment {
  const format::Loop *loop = nullptr;
  std::vector<Run> runs;
  /// The buffers that must outlast each turn, but not the last.
  std::vector<uint32_t> lastRead{};
};

struct Schedule {
  std::vector<Segment> segments, routines;
  /// For each buffer: whether it lives and dies within one run, and so needs
  /// room for only one tile.
  std::vector<bool> local;
};

/// Tiles have at most `tileLanes` lanes. The buffers of `results` never die.
Schedule makeSchedule(const format::Function &function,
                      std::span<const format::Port> results,
                      uint32_t tileLanes);

using LaneBytes = std::function<uint64_t(const format::BufferType &)>;

/// The most that the buffers of one row take at any time.
uint64_t peakBufferBytes(const format::Function &function,
                         const format::Signature &signature, uint32_t tileLanes,
                         const LaneBytes &laneBytes);

/// Each of `rows` holds the arguments before, and the results after. The rows
/// share their batches, and so their passes over the keys.
void execute(const format::Function &function,
             std::span<const format::Port> results, std::span<Buffers> rows,
             Backend &backend);

} // namespace lutsmith::executor
