// Real ciphertexts, on the processor.
#pragma once

#include "runtime/algorithms/Workspace.h"
#include "runtime/client/Team.h"
#include "runtime/executor/Inspector.h"
#include "runtime/executor/Keyless.h"

namespace lutsmith::executor {

class CpuBackend final : public Backend {
public:
  CpuBackend(const crypto::EvaluationKeys &keys, Team &team)
      : keys(keys), ring(keys.parameters.ring), team(team) {}

  size_t laneWords(const format::BufferType &type) const override;
  int64_t laneCost(const Operation &operation) const override;
  uint32_t tileLanes() const override;

  void keyless(const Slice &slice) override {
    runKeyless(slice, *slice.buffers);
  }
  uint32_t placesPerLane(const Operation &operation) const override;
  void rotate(const Chunk &chunk) override;
  void lift(const Slice &slice) override;
  void pack(const Slice &slice) override;
  void network(const Slice &slice) override;
  void multiply(const Slice &slice) override;
  void sumSelectors(const Slice &slice) override;

  /// Expands the limbs of an argument that are selectors.
  void placeSelectors(const Value &value, const format::Port &port,
                      Buffers &buffers);

  Inspector inspector;

private:
  int64_t costOf(const schema::SharedBootstrap &bootstrap, uint32_t jobs) const;

  const crypto::EvaluationKeys &keys;
  model::Ring ring;
  Team &team;
};

/// The calling thread's, kept from call to call. Hold nothing in it across a
/// Team::forEach, where the monitor may run another program.
crypto::Workspace &threadWorkspace();

/// While it holds a Ggsw, a lane is used only as doubles.
inline crypto::Ggsw asGgsw(std::span<uint64_t> lane) {
  return {reinterpret_cast<double *>(lane.data()), lane.size()};
}

} // namespace lutsmith::executor
