#include "runtime/backends/cpu/Tasks.h"

#include "runtime/client/LaneWords.h"
#include "runtime/ops/Operations.h"
#include "runtime/platform/Parallel.h"

#include <map>
#include <unordered_set>

namespace lutsmith::cpu {
namespace {

using ops::Slice;

/// A sweep keeps up to so many nodes alive, which take about 100 MB. A tree of
/// depth 6 has about ten.
constexpr uint64_t maxSweptNodes = 4096;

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

/// Makes the fewest tasks `like` this one, of up to `most` lanes, whose number
/// is a multiple of the threads.
void addPooled(std::vector<Task> &tasks, const Task &like, uint64_t most,
               std::span<TimedSlice> slices, uint32_t threads) {
  uint64_t lanes = 0;
  for (const Slice &slice : slices)
    lanes += slice.size();
  uint64_t count = std::min(lanes, divideUp(lanes, most * threads) * threads);
  for (uint64_t i = 0; i < count; ++i) {
    Task &task = tasks.emplace_back(like);
    uint32_t room = partStart(lanes, count, i + 1) - partStart(lanes, count, i);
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

/// In the stored order. A leaf may need a copy too.
uint64_t mostLiveNodes(const schema::Network &network) {
  std::span cmuxes = format::structsOf(network.cmuxes());
  int64_t leaves = network.leaves()->size(), live = 0, most = 0;
  // Backwards, a node comes alive at its last reader.
  std::vector<bool> isRead(cmuxes.size());
  auto read = [&](const schema::Edge &edge) {
    if (int64_t node = edge.node() - leaves; node >= 0 && !isRead[node])
      isRead[node] = true, ++live;
  };
  for (const schema::Readout &readout : format::structsOf(network.readouts()))
    read(readout.edge());
  for (size_t index = cmuxes.size(); index-- > 0;) {
    read(cmuxes[index].if_false());
    read(cmuxes[index].if_true());
    most = std::max(most, live);
    live -= isRead[index];
  }
  return leaves + std::max<int64_t>(most, 1);
}

uint64_t lanesOfSweep(std::span<const TimedSlice> networks) {
  uint64_t most = 1;
  for (const Slice &slice : networks)
    most = std::max(
        most, mostLiveNodes(*slice.operation->stored->action_as_Network()));
  return std::max<uint64_t>(maxSweptNodes / most, 1);
}

/// Whether their selectors outgrow the cache, and many networks read each.
bool gainBySweeping(std::span<const TimedSlice> networks,
                    const model::Parameters &parameters) {
  constexpr uint64_t cacheBytes = 16 << 20, leastReaders = 8;
  if (networks.size() < leastReaders || !parameters.selectors)
    return false;
  std::unordered_set<const uint64_t *> selectors;
  uint64_t reads = 0;
  for (const Slice &slice : networks)
    for (const schema::View *view :
         *slice.operation->stored->action_as_Network()->selectors())
      for (uint32_t lane = slice.first; lane < slice.end; ++lane, ++reads)
        selectors.insert(ops::Lane(slice, lane)[*view].data());
  uint64_t bytesEach =
      sizeof(double) * laneWords(schema::BufferKind::Ggsw, parameters);
  return reads >= leastReaders * selectors.size() &&
         selectors.size() * bytesEach > cacheBytes;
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
  // Different calls share no selectors.
  std::map<const ops::Buffers *, std::vector<TimedSlice>> networks;
  for (const Slice &slice : batch) {
    ops::Work work = ops::workOf(*slice.operation);
    TimedSlice timed{slice, laneTime(*slice.operation, parameters)};
    if (const auto &kind = work.rotation)
      pools[{kind->key, kind->minExtensionLog,
             accumulatorsOf(*kind, parameters, work.sharedTables)}]
          .push_back(timed);
    else if (!slice.operation->plain &&
             slice.operation->stored->action_as_Network())
      networks[slice.buffers].push_back(timed);
    else
      addPieces(tasks, timed);
  }
  for (auto &[call, slices] : networks)
    if (gainBySweeping(slices, parameters))
      addPooled(tasks, {.isSweep = true}, lanesOfSweep(slices), slices,
                threads);
    else
      for (const TimedSlice &slice : slices)
        addPieces(tasks, slice);
  size_t others = tasks.size();
  for (auto &[pool, slices] : pools)
    addPooled(tasks, {.key = pool.key},
              std::max(1u, model::chunkSize / pool.accumulatorsPerLane), slices,
              threads);
  std::span chunks = std::span(tasks).subspan(others);
  for (Task &chunk : chunks)
    chunk.threads = threads / std::min<size_t>(chunks.size(), threads);
  return tasks;
}

} // namespace lutsmith::cpu
