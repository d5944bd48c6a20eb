#include "runtime/executor/Executor.h"

#include "runtime/model/Cost.h"
#include "runtime/platform/Parallel.h"

#include <utility>

namespace lutsmith::executor {
namespace {

class Execution {
public:
  Execution(const format::Function &function, const Schedule &schedule,
            std::span<Buffers> rows, Backend &backend)
      : function(function), schedule(schedule), rows(rows), backend(backend) {}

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
    for (Buffers &buffers : rows)
      backend.release(std::exchange(buffers[index], {}));
  }

  void handOver(const format::Loop &loop) {
    for (const schema::Carried &carried : loop.carried) {
      release(carried.buffer());
      for (Buffers &buffers : rows)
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

  /// Each call in each row gets a frame, which borrows what the routine reads.
  /// The frames then run as rows do, and so share their batches.
  void runCalls(std::span<const format::Call *const> calls) {
    const format::Routine &routine = function.routines[calls[0]->routine];
    size_t count = calls.size() * rows.size();
    while (frames.size() < count)
      frames.emplace_back(function.buffers.size());
    auto forEachFrame = [&](auto use) {
      for (size_t i = 0; i < count; ++i)
        use(frames[i], *calls[i / rows.size()], rows[i % rows.size()]);
    };
    forEachFrame([&](Buffers &frame, const format::Call &call, Buffers &row) {
      for (uint32_t index : routine.captured)
        frame[index] = row[index];
      for (size_t i = 0; i < call.arguments.size(); ++i)
        frame[routine.parameters[i]] = row[call.arguments[i]];
    });
    Execution(function, schedule, std::span(frames).first(count), backend)
        .run(schedule.routines[calls[0]->routine]);
    forEachFrame([&](Buffers &frame, const format::Call &call, Buffers &row) {
      for (size_t i = 0; i < call.results.size(); ++i)
        row[call.results[i]] = std::move(frame[routine.results[i]]);
      for (auto borrowed : {routine.parameters, {routine.captured}})
        for (uint32_t index : borrowed)
          frame[index].reset();
    });
  }

  void runOperations(const Batch &batch, uint32_t tile, uint32_t tiles) {
    slices.clear();
    for (const format::Operation *operation : batch.operations)
      for (Buffers &buffers : rows)
        allocateResults(
            slices.emplace_back(operation, &buffers,
                                partStart(operation->lanes, tiles, tile),
                                partStart(operation->lanes, tiles, tile + 1)),
            buffers);
    backend.run(slices);
  }

  void runTile(const Batch &batch, uint32_t tile, uint32_t tiles) {
    if (!batch.operations.empty())
      runOperations(batch, tile, tiles);
    // Many rows fill the batches by themselves.
    size_t together = divideUp(model::callsAtOnce, rows.size());
    for (std::span calls(batch.calls); !calls.empty();) {
      size_t count = std::min(together, calls.size());
      runCalls(calls.first(count));
      calls = calls.subspan(count);
    }
    for (uint32_t index : batch.lastRead)
      if (schedule.local[index] || tile + 1 == tiles)
        release(index);
  }

  const format::Function &function;
  const Schedule &schedule;
  std::span<Buffers> rows;
  Backend &backend;
  std::vector<Slice> slices;
  std::vector<Buffers> frames;
};

} // namespace

void execute(const format::Function &function,
             std::span<const format::Port> results, std::span<Buffers> rows,
             Backend &backend) {
  const Schedule schedule =
      makeSchedule(function, results, backend.tileLanes());
  backend.begin(rows);
  Execution execution(function, schedule, rows, backend);
  for (const Segment &segment : schedule.segments)
    execution.run(segment);
}

} // namespace lutsmith::executor
