#include "runtime/executor/Executor.h"

#include "runtime/platform/Parallel.h"

#include <utility>

namespace lutsmith::executor {
namespace {

/// Follows a schedule, and counts bytes where the executor would take them.
class MemoryCount {
public:
  MemoryCount(const format::Function &function, const Schedule &schedule,
              const LaneBytes &laneBytes)
      : function(function), schedule(schedule), laneBytes(laneBytes),
        held(function.buffers.size()) {
    for (const Segment &routine : schedule.routines) {
      follow(routine);
      routinePeaks.push_back(std::exchange(peak, live = 0));
    }
  }

  uint64_t peak = 0;

  void hold(uint32_t index, uint32_t tiles = 1) {
    const format::BufferType &type = function.buffers[index];
    held[index] = laneBytes(type) * divideUp(type.lanes, tiles);
    peak = std::max(peak, live += held[index]);
  }

  void follow(const Segment &segment) {
    for (const Run &run : segment.runs)
      follow(run);
    for (uint32_t index : segment.lastRead)
      release(index);
  }

private:
  void release(uint32_t index) { live -= std::exchange(held[index], 0); }

  void follow(std::span<const format::Call *const> calls) {
    peak =
        std::max(peak, live + calls.size() * routinePeaks[calls[0]->routine]);
    for (const format::Call *call : calls)
      for (uint32_t index : call->results)
        hold(index);
  }

  void follow(const Run &run) {
    if (!run.batches[0].calls.empty())
      follow(run.batches[0].calls);
    // From the second tile on, whole buffers are alive all through a run.
    std::vector<uint32_t> outlastTiles;
    for (bool isLocal : {false, true})
      for (const Batch &batch : run.batches) {
        auto isDue = [&](uint32_t index) {
          return isLocal == (schedule.local[index] || run.tiles == 1);
        };
        for (const format::Operation *operation : batch.operations)
          for (uint32_t index : operation->writes)
            if (isDue(index))
              hold(index, isLocal ? run.tiles : 1);
        for (uint32_t index : batch.lastRead)
          if (isDue(index))
            isLocal ? release(index) : outlastTiles.push_back(index);
      }
    for (uint32_t index : outlastTiles)
      release(index);
  }

  const format::Function &function;
  const Schedule &schedule;
  const LaneBytes &laneBytes;
  std::vector<uint64_t> held, routinePeaks;
  uint64_t live = 0;
};

} // namespace

uint64_t peakBufferBytes(const format::Function &function,
                         const format::Signature &signature, uint32_t tileLanes,
                         const LaneBytes &laneBytes) {
  const Schedule schedule =
      makeSchedule(function, signature.outputs(), tileLanes);
  MemoryCount count(function, schedule, laneBytes);
  for (const format::Port &port : signature.inputs())
    for (uint32_t index : port.buffers)
      count.hold(index);
  for (const Segment &segment : schedule.segments)
    count.follow(segment);
  return count.peak;
}

} // namespace lutsmith::executor
