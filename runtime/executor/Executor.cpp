#include "runtime/executor/Executor.h"

#include "runtime/client/Memory.h"
#include "runtime/executor/Parts.h"
#include "runtime/executor/Schedule.h"
#include "runtime/model/Cost.h"

#include <map>

namespace lutsmith::executor {
namespace {

/// In nanoseconds: less work than this is not worth waking a thread for.
constexpr int64_t grain = 200'000;

/// What rotations must share in order to go through a key together.
struct RotationKind {
  uint32_t key = 0;
  uint32_t extensionLog = 0;
  uint32_t placesPerLane = 1;

  auto operator<=>(const RotationKind &) const = default;
};

/// What one thread does at a time: a chunk of rotations, or one other slice.
struct Task {
  std::vector<Slice> slices;
  std::optional<RotationKind> rotation;
  int64_t cost = 0;
};

class Executor {
public:
  Executor(const format::Function &function,
           std::span<const format::Port> results, std::span<Buffers> rows,
           Backend &backend, Team &team)
      : function(function), rows(rows), backend(backend), team(team),
        schedule(makeSchedule(function, results, backend.tileLanes())) {}

  void execute() {
    int64_t work = 0;
    for (const Operation &operation : function.operations)
      work += costOf({&operation, nullptr, 0, operation.lanes});
    team.expect(work * rows.size());
    for (const Buffers &buffers : rows)
      for (const Buffer &argument : buffers)
        liveBytes += bytesOf(argument);
    for (const Run &run : schedule.runs)
      for (uint32_t tile = 0; tile < run.tiles; ++tile)
        for (const Batch &batch : run.batches)
          execute(batch, tile, run.tiles);
  }

private:
  static uint64_t bytesOf(const Buffer &buffer) {
    return buffer.storage ? buffer.storage->size() * sizeof(uint64_t) : 0;
  }

  int64_t costOf(const Slice &slice) const {
    return backend.laneCost(*slice.operation) * (slice.end - slice.first);
  }

  std::optional<RotationKind> rotationOf(const Operation &operation) const {
    if (const auto *bootstrap = operation.stored->action_as_SharedBootstrap())
      return RotationKind{bootstrap->key(), 0,
                          backend.placesPerLane(operation)};
    if (const auto *bootstrap = operation.stored->action_as_CircuitBootstrap())
      return RotationKind{bootstrap->key(), 0};
    const auto *bootstrap = operation.stored->action_as_Bootstrap();
    if (!bootstrap || operation.plain)
      return std::nullopt;
    return RotationKind{bootstrap->key(), bootstrap->extension_log()};
  }

  Buffer allocate(const format::BufferType &type, uint32_t firstLane,
                  uint32_t lanes) {
    size_t laneWords = backend.laneWords(type);
    if (auto found = spare.extract(laneWords * lanes))
      return {std::move(found.mapped()), laneWords, firstLane};
    return backend.allocate(type, firstLane, lanes);
  }

  void release(Buffer buffer) {
    liveBytes -= bytesOf(buffer);
    // An argument's memory may be a value's, or another argument's.
    if (buffer.storage.use_count() == 1)
      spare.emplace(buffer.storage->size(), std::move(buffer.storage));
  }

  void allocateResults(const Slice &slice, Buffers &buffers) {
    for (uint32_t index : slice.operation->writes) {
      const format::BufferType &type = function.buffers[index];
      if (buffers[index].storage)
        continue;
      buffers[index] = schedule.local[index] ? allocate(type, slice.first,
                                                        slice.end - slice.first)
                                             : allocate(type, 0, type.lanes);
      liveBytes += bytesOf(buffers[index]);
      requireMemory(liveBytes, "the program's ciphertexts");
    }
  }

  void addPieces(const Slice &slice) {
    uint64_t lanes = slice.end - slice.first;
    uint64_t pieces = std::clamp<uint64_t>(costOf(slice) / grain, 1, lanes);
    for (uint64_t i = 0; i < pieces; ++i) {
      Slice piece{slice.operation, slice.buffers,
                  uint32_t(slice.first + partStart(lanes, pieces, i)),
                  uint32_t(slice.first + partStart(lanes, pieces, i + 1))};
      tasks.push_back({{piece}, std::nullopt, costOf(piece)});
    }
  }

  /// The fewest chunks that give every thread as many.
  void addChunks(RotationKind kind, std::span<Slice> pool) {
    uint64_t lanes = 0;
    for (const Slice &slice : pool)
      lanes += slice.end - slice.first;
    uint64_t most = std::max(1u, model::chunkSize / kind.placesPerLane);
    uint64_t rounds = divideUp(lanes, most * team.size());
    uint64_t chunks = std::min(lanes, rounds * team.size());
    for (uint64_t i = 0; i < chunks; ++i) {
      Task &task = tasks.emplace_back(Task{{}, kind, 0});
      uint32_t room =
          partStart(lanes, chunks, i + 1) - partStart(lanes, chunks, i);
      while (room > 0) {
        Slice &rest = pool.front();
        uint32_t taken = std::min(room, rest.end - rest.first);
        task.slices.push_back(
            {rest.operation, rest.buffers, rest.first, rest.first + taken});
        task.cost += costOf(task.slices.back());
        room -= taken;
        if ((rest.first += taken) == rest.end)
          pool = pool.subspan(1);
      }
    }
  }

  void perform(const Task &task) {
    const Slice &slice = task.slices.front();
    const schema::Operation &stored = *slice.operation->stored;
    if (task.rotation)
      backend.rotate({task.slices, task.rotation->key, threadsPerChunk});
    else if (stored.action_as_Lift())
      backend.lift(slice);
    else if (stored.action_as_Packing())
      backend.pack(slice);
    else if (stored.action_as_Network())
      backend.network(slice);
    else if (stored.action_as_TensorProduct())
      backend.multiply(slice);
    else if (stored.action_as_SelectorSum())
      backend.sumSelectors(slice);
    else
      backend.keyless(slice);
    team.advance(task.cost);
  }

  void performTasks() {
    int64_t cost = 0;
    for (const Task &task : tasks)
      cost += task.cost;
    if (cost < 2 * grain)
      return team.forEach(1, [&](size_t) {
        for (const Task &task : tasks)
          perform(task);
      });
    // The longest start first, so that the threads end together.
    std::ranges::stable_sort(tasks, std::greater(), &Task::cost);
    team.forEach(tasks.size(), [&](size_t index) { perform(tasks[index]); });
  }

  void execute(const Batch &batch, uint32_t tile, uint32_t tiles) {
    tasks.clear();
    std::map<RotationKind, std::vector<Slice>> pools;
    for (const Operation *operation : batch.operations)
      for (Buffers &buffers : rows) {
        Slice slice{operation, &buffers,
                    uint32_t(partStart(operation->lanes, tiles, tile)),
                    uint32_t(partStart(operation->lanes, tiles, tile + 1))};
        allocateResults(slice, buffers);
        if (auto kind = rotationOf(*operation))
          pools[*kind].push_back(slice);
        else
          addPieces(slice);
      }
    spare.clear();
    size_t others = tasks.size();
    for (auto &[kind, pool] : pools)
      addChunks(kind, pool);
    threadsPerChunk =
        team.size() / std::clamp<size_t>(tasks.size() - others, 1, team.size());
    performTasks();
    for (uint32_t index : batch.dying)
      if (schedule.local[index] || tile + 1 == tiles)
        for (Buffers &buffers : rows)
          release(std::exchange(buffers[index], {}));
  }

  const format::Function &function;
  std::span<Buffers> rows;
  Backend &backend;
  Team &team;
  const Schedule schedule;
  std::vector<Task> tasks;
  uint32_t threadsPerChunk = 1;
  /// What the last batch released, by size. Fresh pages cost as much as a copy.
  std::multimap<size_t, Ciphertexts> spare;
  uint64_t liveBytes = 0;
};

} // namespace

void execute(const format::Function &function,
             std::span<const format::Port> results, std::span<Buffers> rows,
             Backend &backend, Team &team) {
  Executor(function, results, rows, backend, team).execute();
}

} // namespace lutsmith::executor
