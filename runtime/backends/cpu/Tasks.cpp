#include "runtime/backends/cpu/Tasks.h"

#include "runtime/ops/Operations.h"
#include "runtime/platform/Parallel.h"

#include <map>

namespace lutsmith::cpu {
namespace {

using ops::Slice;

/// What rotations must have in common to go through a key together.
struct Pool {
  uint32_t key, extensionLog, accumulatorsPerLane;

  auto operator<=>(const Pool &) const = default;
};

struct TimedSlice : Slice {
  Duration laneTime;
};

void addPieces(std::vector<Task> &tasks, const TimedSlice &slice) {
  uint64_t lanes = slice.size();
  uint64_t pieces =
      std::clamp<uint64_t>(slice.laneTime * lanes / leastTaskTime, 1, lanes);
  for (uint64_t i = 0; i < pieces; ++i) {
    Slice piece = slice;
    piece.first = slice.first + partStart(lanes, pieces, i);
    piece.end = slice.first + partStart(lanes, pieces, i + 1);
    tasks.push_back({{piece}, std::nullopt, 1, slice.laneTime * piece.size()});
  }
}

/// Makes the fewest chunks whose number is a multiple of the threads.
void addChunks(std::vector<Task> &tasks, Pool pool,
               std::span<TimedSlice> slices, uint32_t threads) {
  uint64_t lanes = 0;
  for (const Slice &slice : slices)
    lanes += slice.size();
  uint64_t most = std::max(1u, model::chunkSize / pool.accumulatorsPerLane);
  uint64_t chunks = std::min(lanes, divideUp(lanes, most * threads) * threads);
  for (uint64_t i = 0; i < chunks; ++i) {
    Task &task = tasks.emplace_back(Task{{}, pool.key});
    uint32_t room =
        partStart(lanes, chunks, i + 1) - partStart(lanes, chunks, i);
    while (room > 0) {
      TimedSlice &rest = slices.front();
      uint32_t taken = std::min(room, rest.size());
      task.slices.emplace_back(rest).end = rest.first + taken;
      task.time += rest.laneTime * taken;
      room -= taken;
      if ((rest.first += taken) == rest.end)
        slices = slices.subspan(1);
    }
  }
}

} // namespace

Duration laneTime(const ops::Operation &operation,
                  const model::Parameters &parameters) {
  constexpr Duration plainTermTime{10};
  ops::Work work = ops::workOf(operation);
  // Even with nothing to add up, a result has to be written.
  if (operation.plain)
    return plainTermTime * (1 + work.steps[0].count / work.lanes);
  return ops::linearTerm.time(parameters) + ops::laneTime(work, parameters);
}

std::vector<Task> divide(std::span<const Slice> batch, uint32_t threads,
                         const model::Parameters &parameters) {
  std::vector<Task> tasks;
  std::map<Pool, std::vector<TimedSlice>> pools;
  for (const Slice &slice : batch) {
    ops::Work work = ops::workOf(*slice.operation);
    TimedSlice timed{slice, laneTime(*slice.operation, parameters)};
    if (const auto &kind = work.rotation)
      pools[{kind->key, kind->minExtensionLog,
             accumulatorsOf(*kind, parameters, work.sharedTables)}]
          .push_back(timed);
    else
      addPieces(tasks, timed);
  }
  size_t others = tasks.size();
  for (auto &[pool, slices] : pools)
    addChunks(tasks, pool, slices, threads);
  std::span chunks = std::span(tasks).subspan(others);
  for (Task &chunk : chunks)
    chunk.threads = threads / std::min<size_t>(chunks.size(), threads);
  return tasks;
}

} // namespace lutsmith::cpu
