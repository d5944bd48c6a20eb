#include "runtime/executor/Executor.h"

#include "runtime/platform/Parallel.h"

#include <utility>

namespace lutsmith::executor {
namespace {

class Execution {
public:
  Execution(const format::Function &function, const Schedule &schedule,
            std::span<Buffers> calls, Backend &backend)
      : function(function), schedule(schedule), calls(calls), backend(backend) {
  }

  void run(const Segment &segment) {
    uint32_t turns = segment.loop ? segment.loop->turns : 1;
    for (uint32_t turn = 0; turn < turns; ++turn) {
      if (turn)
        handOver(*segment.loop);
      for (const Run &run : segment.runs)
        for (uint32_t tile = 0; tile < run.tiles; ++tile)
          for (const Batch &batch : run.batches)
            runTile(batch, tile, run.tiles);
    }
    for (uint32_t index : segment.lastRead)
      release(index);
  }

private:
  void release(uint32_t index) {
    for (Buffers &buffers : calls)
      backend.release(std::exchange(buffers[index], {}));
  }

  void handOver(const format::Loop &loop) {
    for (const schema::Carried &carried : loop.carried) {
      release(carried.buffer());
      for (Buffers &buffers : calls)
        std::swap(buffers[carried.buffer()], buffers[carried.next()]);
    }
  }

  void allocateResults(const Slice &slice, Buffers &buffers) {
    for (uint32_t index : slice.operation->writes)
      if (const format::BufferType &type = function.buffers[index];
          !buffers[index])
        buffers[index] = backend.allocate(
            type, schedule.local[index] ? LaneRange{slice.first, slice.size()}
                                        : LaneRange{0, type.lanes});
  }

  void runTile(const Batch &batch, uint32_t tile, uint32_t tiles) {
    slices.clear();
    for (const format::Operation *operation : batch.operations)
      for (Buffers &buffers : calls)
        allocateResults(
            slices.emplace_back(operation, &buffers,
                                partStart(operation->lanes, tiles, tile),
                                partStart(operation->lanes, tiles, tile + 1)),
            buffers);
    backend.run(slices);
    for (uint32_t index : batch.lastRead)
      if (schedule.local[index] || tile + 1 == tiles)
        release(index);
  }

  const format::Function &function;
  const Schedule &schedule;
  std::span<Buffers> calls;
  Backend &backend;
  std::vector<Slice> slices;
};

} // namespace

void execute(const format::Function &function,
             std::span<const format::Port> results, std::span<Buffers> calls,
             Backend &backend) {
  const Schedule schedule =
      makeSchedule(function, results, backend.tileLanes());
  backend.begin(calls);
  Execution execution(function, schedule, calls, backend);
  for (const Segment &segment : schedule.segments)
    execution.run(segment);
}

} // namespace lutsmith::executor
