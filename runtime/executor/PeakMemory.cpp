#include "runtime/executor/Executor.h"

#include "runtime/platform/Parallel.h"

#include <utility>

namespace lutsmith::executor {

uint64_t peakBufferBytes(const format::Function &function,
                         const format::Signature &signature, uint32_t tileLanes,
                         const LaneBytes &laneBytes) {
  const Schedule schedule =
      makeSchedule(function, signature.outputs(), tileLanes);
  std::vector<uint64_t> held(function.buffers.size());
  uint64_t live = 0, peak = 0;
  auto hold = [&](uint32_t index, uint32_t tiles) {
    const format::BufferType &type = function.buffers[index];
    held[index] = laneBytes(type) * divideUp(type.lanes, tiles);
    peak = std::max(peak, live += held[index]);
  };
  auto release = [&](uint32_t index) { live -= std::exchange(held[index], 0); };

  for (const format::Port &port : signature.inputs())
    for (uint32_t index : port.buffers)
      hold(index, 1);
  for (const Segment &segment : schedule.segments) {
    for (const Run &run : segment.runs) {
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
      std::ranges::for_each(outlastTiles, release);
    }
    std::ranges::for_each(segment.lastRead, release);
  }
  return peak;
}

} // namespace lutsmith::executor
