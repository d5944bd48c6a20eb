// The order in which operations run, and how long each buffer lives.
//
// Running step by step would keep every lane of every live buffer in memory,
// and one selector takes over 100 KB. But a lane-wise operation needs only its
// own lane. So a chain of them, such as "make selectors, then look up" on
// 10,000 lanes, forms a run, which takes one tile of 32 lanes through all its
// steps before the next. A buffer that lives within a run needs room for one
// tile.
#include "runtime/executor/Executor.h"

#include "runtime/model/Cost.h"

#include <algorithm>
#include <map>

namespace lutsmith::executor {
namespace {

using format::Operation;
using Operations = std::vector<const Operation *>;

/// Narrow operations run at their step. Wide ones wait in an open run for their
/// number of lanes, until some operation reads across the lanes of a result.
class RunFinder {
public:
  RunFinder(const format::Function &function, uint32_t tileLanes)
      : types(function.buffers), tileLanes(tileLanes), waiting(types.size()),
        wanted(types.size()) {}

  /// Leaves nothing waiting.
  std::vector<Run> runsOf(std::span<const Operation> rest) {
    while (!rest.empty()) {
      size_t size =
          std::ranges::upper_bound(rest, rest[0].step, {}, &Operation::step) -
          rest.begin();
      addStep(rest.first(size));
      rest = rest.subspan(size);
    }
    for (const auto &[lanes, operations] : open)
      for (const Operation *operation : operations)
        wanted[operation->writes[0]] = true;
    closeRuns();
    return std::exchange(runs, {});
  }

private:
  void addStep(std::span<const Operation> step) {
    Operations narrow, blocked;
    bool mustClose = false;
    for (const Operation &operation : step) {
      bool isBlocked = noteReads(operation);
      mustClose |= isBlocked;
      // A little tiling saves too little to give up pooling with the others.
      constexpr uint32_t maxUntiledTiles = 2;
      if (operation.lanes <= maxUntiledTiles * tileLanes)
        narrow.push_back(&operation);
      else if (isBlocked)
        blocked.push_back(&operation);
      else
        postpone(&operation);
    }
    if (mustClose)
      closeRuns();
    for (const Operation *operation : blocked)
      postpone(operation);
    if (!narrow.empty())
      runs.push_back({1, {{std::move(narrow)}}});
  }

  /// Returns whether the operation needs all lanes of a waiting result.
  bool noteReads(const Operation &operation) {
    bool blocked = false;
    for (format::Read read : operation.reads) {
      wanted[read.buffer] = true;
      blocked |= waiting[read.buffer] && !read.laneWise;
    }
    return blocked;
  }

  void postpone(const Operation *operation) {
    open[operation->lanes].push_back(operation);
    for (uint32_t buffer : operation->writes)
      waiting[buffer] = true;
  }

  /// Selectors are far larger than what they are made from, so they wait for
  /// the run that reads them.
  bool keepsWaiting(const Operation &operation) const {
    return types[operation.writes[0]].kind == schema::BufferKind::Ggsw &&
           types[operation.reads[0].buffer].kind != schema::BufferKind::Ggsw &&
           std::ranges::none_of(operation.writes, [&](uint32_t buffer) {
             return wanted[buffer];
           });
  }

  void append(Run &run, const Operation *operation) {
    if (run.batches.empty() ||
        run.batches.back().operations[0]->step != operation->step)
      run.batches.emplace_back();
    run.batches.back().operations.push_back(operation);
    for (uint32_t buffer : operation->writes)
      waiting[buffer] = false;
  }

  void closeRuns() {
    for (const auto &[lanes, operations] : std::exchange(open, {})) {
      Run run{(lanes + tileLanes - 1) / tileLanes, {}};
      for (const Operation *operation : operations)
        if (keepsWaiting(*operation))
          postpone(operation);
        else
          append(run, operation);
      if (!run.batches.empty())
        runs.push_back(std::move(run));
    }
  }

  const std::vector<format::BufferType> &types;
  uint32_t tileLanes;
  std::map<uint32_t, Operations> open;
  std::vector<bool> waiting;
  std::vector<bool> wanted;
  std::vector<Run> runs;
};

/// The calls of each routine share batches.
void appendCalls(std::vector<Run> &runs, std::span<const format::Call> step) {
  std::map<uint32_t, size_t> runOfRoutine;
  for (const format::Call &call : step) {
    auto [entry, isNew] = runOfRoutine.try_emplace(call.routine);
    if (isNew ||
        runs[entry->second].batches[0].calls.size() == model::callsAtOnce) {
      entry->second = runs.size();
      runs.push_back({1, {Batch()}});
    }
    runs[entry->second].batches[0].calls.push_back(&call);
  }
}

Segment segmentOf(const format::Function &function, format::Steps steps,
                  RunFinder &finder, const format::Loop *loop = nullptr) {
  Segment segment{loop, {}};
  auto appendOperationsUpTo = [&](int64_t end) {
    format::Steps done{std::exchange(steps.first, end), end};
    std::ranges::move(finder.runsOf(done.of(function.operations)),
                      std::back_inserter(segment.runs));
  };
  while (!steps.of(function.calls).empty()) {
    int64_t step = steps.of(function.calls).front().step;
    appendOperationsUpTo(step + 1);
    appendCalls(segment.runs, format::Steps{step, step + 1}.of(function.calls));
  }
  appendOperationsUpTo(steps.end);
  return segment;
}

struct Lifetime {
  const Segment *firstSegment = nullptr;
  const Run *firstRun = nullptr;
  Segment *lastSegment = nullptr;
  const Run *lastRun = nullptr;
  Batch *lastBatch = nullptr;
};

void extendLifetimes(std::vector<Lifetime> &lifetimes, Segment &segment,
                     const format::Function &function) {
  auto use = [&](uint32_t buffer, const Run *run, Batch *batch) {
    const Lifetime &old = lifetimes[buffer];
    lifetimes[buffer] = {old.firstSegment, old.firstRun, &segment, run, batch};
  };
  for (Run &run : segment.runs)
    for (Batch &batch : run.batches) {
      auto write = [&](std::span<const uint32_t> buffers) {
        for (uint32_t buffer : buffers)
          lifetimes[buffer] = {&segment, &run, &segment, &run, &batch};
      };
      for (const Operation *operation : batch.operations) {
        write(operation->writes);
        for (format::Read read : operation->reads)
          use(read.buffer, &run, &batch);
      }
      for (const format::Call *call : batch.calls) {
        write(call->results);
        for (uint32_t buffer : call->arguments)
          use(buffer, &run, &batch);
      }
      if (!batch.calls.empty())
        for (uint32_t buffer :
             function.routines[batch.calls[0]->routine].captured)
          use(buffer, &run, &batch);
    }
  if (segment.loop)
    for (const schema::Carried &carried : segment.loop->carried)
      for (uint32_t buffer : {carried.buffer(), carried.next()})
        use(buffer, nullptr, nullptr);
}

/// A buffer that has none is never released.
std::vector<Lifetime> findLifetimes(Schedule &schedule,
                                    const format::Function &function,
                                    std::span<const format::Port> results) {
  std::vector<Lifetime> lifetimes(function.buffers.size());
  auto keep = [&](std::span<const uint32_t> buffers) {
    for (uint32_t buffer : buffers)
      lifetimes[buffer] = {};
  };
  for (size_t i = 0; const format::Routine &routine : function.routines) {
    extendLifetimes(lifetimes, schedule.routines[i++], function);
    for (auto callers :
         {routine.parameters, routine.results, {routine.captured}})
      keep(callers);
  }
  for (Segment &segment : schedule.segments)
    extendLifetimes(lifetimes, segment, function);
  for (const format::Port &result : results)
    keep(result.buffers);
  return lifetimes;
}

} // namespace

Schedule makeSchedule(const format::Function &function,
                      std::span<const format::Port> results,
                      uint32_t tileLanes) {
  size_t buffers = function.buffers.size();
  Schedule schedule{{}, {}, std::vector<bool>(buffers)};
  RunFinder finder(function, tileLanes);
  int64_t done = 0;
  for (const format::Loop &loop : function.loops) {
    schedule.segments.push_back(
        segmentOf(function, {done, loop.steps.first}, finder));
    schedule.segments.push_back(segmentOf(function, loop.steps, finder, &loop));
    done = loop.steps.end;
  }
  schedule.segments.push_back(
      segmentOf(function, {done, function.ownEnd()}, finder));
  for (const format::Routine &routine : function.routines)
    schedule.routines.push_back(segmentOf(function, routine.steps, finder));

  std::vector<Lifetime> lifetimes = findLifetimes(schedule, function, results);
  for (uint32_t buffer = 0; buffer < buffers; ++buffer) {
    auto [firstSegment, firstRun, segment, run, batch] = lifetimes[buffer];
    if (!segment)
      continue;
    bool outlastsTurn = segment->loop && (segment != firstSegment || !batch);
    (outlastsTurn ? segment->lastRead : batch->lastRead).push_back(buffer);
    schedule.local[buffer] = !outlastsTurn && firstRun == run;
  }
  return schedule;
}

} // namespace lutsmith::executor
