// What the file of each operation in ops/ defines for the CPU, and works with.
#pragma once

#include "runtime/backends/cpu/CpuBackend.h"
#include "runtime/core/rotation/Bootstrap.h"
#include "runtime/ops/Operations.h"

#include <deque>

namespace lutsmith::cpu {

using format::itemsOf;
using format::structsOf;
using ops::Lane;

struct Context {
  const crypto::EvaluationKeys &keys;
  ThreadTeam &team;
  model::Ring ring = keys.parameters.ring;
};

/// The calling thread's, kept from call to call. Hold nothing in it across a
/// ThreadTeam::forEach, where the monitor may run another program.
crypto::Workspace &threadWorkspace();

/// While it holds a Ggsw, a lane is used only as doubles.
inline crypto::Ggsw asGgsw(std::span<uint64_t> lane) {
  return {reinterpret_cast<double *>(lane.data()), lane.size()};
}

/// A limb of a packed argument. Its lanes are bodies alone.
struct PackedBuffer final : ops::HostBuffer {
  using HostBuffer::HostBuffer;

  /// Of all the argument's limbs, among which this one's start at `first`.
  std::shared_ptr<const crypto::PackedMasks> masks;
  size_t first = 0;
};

/// Rotations that go through one key together.
class Chunk : public Context {
public:
  Chunk(Context context, const Task &task)
      : Context(context), key(*task.key), threads(task.threads) {}

  void run(std::span<const ops::Slice> slices, const Inspector &inspector);

  const uint32_t key, threads;
  std::vector<crypto::BootstrapJob> jobs;
  /// For the job that is added next. Those of one lane lie end to end.
  crypto::Glwe nextAccumulator();
  /// Work that waits for every lane's `finish`, and is then shared by threads.
  std::vector<std::function<void()>> followUps;
  /// Memory that jobs point to.
  std::deque<crypto::SanitizingScratch> sanitizing;
  Array<uint64_t> gadgetRows;

private:
  void rotate();
  bool isFasterAsOneGroup() const;
  void bootstrap(std::span<const crypto::BootstrapJob> group,
                 uint32_t threads) const;

  Array<uint64_t> accumulators;
};

/// An operation that rotates says of what kind its rotations are.
template <class Op>
concept RotatingOp = requires { Op::kindOf; };

/// An operation that rotates defines `start`, which adds a lane's jobs to the
/// chunk, and `finish`, which makes its results from them once they are
/// rotated. Any other defines `compute`.
#define DECLARE(Op)                                                            \
  void compute(const schema::Op &, const Lane &, const Context &);             \
  void start(const schema::Op &, const Lane &, Chunk &);                       \
  void finish(const schema::Op &, const Lane &,                                \
              const crypto::BootstrapJob *jobs, Chunk &);
LUTSMITH_ACTIONS(DECLARE)
#undef DECLARE

/// Computes all these lanes of networks.
void sweepNetworks(std::span<const ops::Slice> slices, const Context &context);

} // namespace lutsmith::cpu
