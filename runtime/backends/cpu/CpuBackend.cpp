#include "runtime/backends/cpu/CpuBackend.h"

#include "runtime/backends/cpu/Kernels.h"
#include "runtime/client/LaneWords.h"
#include "runtime/core/keys/KeyGeneration.h"
#include "runtime/executor/Executor.h"

namespace lutsmith::cpu {

crypto::Workspace &threadWorkspace() {
  thread_local crypto::Workspace workspace;
  return workspace;
}

CpuBackend::CpuBackend(const format::Function &function,
                       const EvaluationKeys &keys, Monitor monitor,
                       Inspector inspector)
    : function(function), keySet(keys.keySet()),
      inspector(std::move(inspector)), team(std::move(monitor)),
      keys(keys.expanded(std::bind_front(&ThreadTeam::forEach, &team))) {}

uint32_t CpuBackend::tileLanes() const {
  return model::chunkSize * team.size();
}

static uint64_t laneBytesUnder(const model::Parameters &p,
                               const format::BufferType &type) {
  return sizeof(uint64_t) *
         (type.packed ? 1 + crypto::PackedMasks::limbs * p.ring.glweDimension
                      : laneWords(type.kind, p));
}

uint64_t CpuBackend::laneBytes(const format::BufferType &type) const {
  return laneBytesUnder(keys->parameters, type);
}

uint64_t CpuBackend::peakBytes(const format::Function &function,
                               const format::Signature &signature,
                               const model::Parameters &parameters,
                               uint32_t threads) {
  return EvaluationKeys::fileSize(parameters) +
         crypto::expandedKeyBytes(parameters) +
         executor::peakBufferBytes(
             function, signature, model::chunkSize * threads,
             std::bind_front(laneBytesUnder, std::cref(parameters)));
}

void CpuBackend::begin(std::span<const Buffers> calls) {
  HostBackend::begin(calls);
  double time = 0;
  for (const ops::Operation &operation : function.operations)
    time += double(laneTime(operation, keys->parameters).count()) *
            operation.lanes * operation.turns;
  team.expect(time * calls.size());
}

void CpuBackend::run(std::span<const ops::Slice> batch) {
  std::vector<Task> tasks = divide(batch, team.size(), keys->parameters);
  Duration time{};
  for (const Task &task : tasks)
    time += task.time;
  if (time < 2 * leastTaskTime)
    return team.forEach(1, [&](size_t) {
      for (const Task &task : tasks)
        perform(task);
    });
  // The longest start first, so that the threads end together.
  std::ranges::stable_sort(tasks, std::greater(), &Task::time);
  team.forEach(tasks.size(), [&](size_t index) { perform(tasks[index]); });
}

void CpuBackend::perform(const Task &task) {
  const ops::Slice &slice = task.slices.front();
  Context context{*keys, team};
  if (task.key) {
    Chunk(context, task).run(task.slices, inspector);
  } else if (task.isSweep) {
    sweepNetworks(task.slices, context);
  } else if (slice.operation->plain) {
    // The server knows these phases, so they are their own simulation.
    ops::Simulator noiseless(keys->parameters, function, std::nullopt);
    ops::simulate(slice, noiseless);
  } else {
    ops::visit(*slice.operation->stored, [&]<class Op>(Op, const auto &stored) {
      if constexpr (!RotatingOp<Op>)
        for (uint32_t lane = slice.first; lane < slice.end; ++lane)
          compute(stored, Lane(slice, lane), context);
    });
  }
  team.advance(task.time.count());
}

} // namespace lutsmith::cpu
