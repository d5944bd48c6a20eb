#include "runtime/backends/cpu/Kernels.h"
#include "runtime/platform/Parallel.h"

namespace lutsmith::cpu {

static void visitRotating(const Lane &lane, auto use) {
  ops::visit(*lane.operation.stored, [&]<class Op>(Op, const auto &stored) {
    if constexpr (RotatingOp<Op>)
      use(stored);
  });
}

void Chunk::run(std::span<const ops::Slice> slices,
                const Inspector &inspector) {
  // The operations of a chunk all have the same number of jobs in a lane.
  ops::Work work = ops::workOf(*slices.front().operation);
  size_t jobsPerLane =
      accumulatorsOf(*work.rotation, keys.parameters, work.sharedTables);
  std::vector<Lane> lanes;
  for (const ops::Slice &slice : slices)
    for (uint32_t index = slice.first; index < slice.end; ++index)
      lanes.emplace_back(slice, index);
  accumulators =
      Array<uint64_t>(lanes.size() * jobsPerLane * crypto::glweSize(ring));
  for (const Lane &lane : lanes) {
    visitRotating(lane, [&](const auto &op) { start(op, lane, *this); });
    if (inspector)
      inspector(lane.operation, key, jobs.back(), keys);
  }
  rotate();
  for (size_t i = 0; i < lanes.size(); ++i)
    visitRotating(lanes[i], [&](const auto &op) {
      finish(op, lanes[i], &jobs[i * jobsPerLane], *this);
    });
  team.forEach(followUps.size(), [&](size_t index) { followUps[index](); });
}

crypto::Glwe Chunk::nextAccumulator() {
  size_t words = crypto::glweSize(ring);
  return {&accumulators[jobs.size() * words], words};
}

/// With an unfolded key, each thread may take some jobs and sum the Ggsws for
/// them. Or one thread takes all the jobs, while the others sum ahead of it.
bool Chunk::isFasterAsOneGroup() const {
  const model::SmallKey &small = keys.parameters.smallKeys[key];
  if (small.unfolding() == 1)
    return false;
  model::Duration further = model::sharedRotationCost(ring, small);
  model::Duration alone = model::spreadRotationCost(ring, small, 1);
  model::Duration spread = model::spreadRotationCost(ring, small, threads);
  int64_t count = jobs.size(), each = divideUp(count, threads);
  return spread + (count - 1) * further < alone + (each - 1) * further;
}

void Chunk::rotate() {
  size_t count = jobs.size();
  size_t groups = divideUp(count, model::chunkSize);
  if (groups == 1 && threads > 1 && isFasterAsOneGroup())
    return bootstrap(jobs, threads);
  groups = std::min(count, divideUp(groups, threads) * threads);
  team.forEach(groups, [&](size_t group) {
    size_t first = partStart(count, groups, group);
    bootstrap({&jobs[first], partStart(count, groups, group + 1) - first}, 1);
  });
}

void Chunk::bootstrap(std::span<const crypto::BootstrapJob> group,
                      uint32_t threads) const {
  // The thread may take other work while it waits for the team, and that must
  // not find this workspace.
  crypto::Workspace workspace = std::move(threadWorkspace());
  crypto::bootstrap(group, key, keys, workspace,
                    {threads, std::bind_front(&ThreadTeam::forEach, &team),
                     [this] { return team.idleMembers() > 0; }});
  threadWorkspace() = std::move(workspace);
}

} // namespace lutsmith::cpu
