// Real ciphertexts, on all of the processor's threads.
#pragma once

#include "runtime/backends/cpu/Tasks.h"
#include "runtime/backends/host/HostBackend.h"
#include "runtime/client/EvaluationKeys.h"
#include "runtime/core/rotation/Bootstrap.h"
#include "runtime/platform/ThreadTeam.h"

namespace lutsmith::cpu {

using ops::Buffers;

/// Sees one job of each lane before the small key `key` rotates it, on any
/// thread.
using Inspector = std::function<void(const format::Operation &, uint32_t key,
                                     const crypto::BootstrapJob &,
                                     const crypto::EvaluationKeys &)>;

class CpuBackend final : public executor::EncryptedBackend,
                         public executor::HostBackend {
public:
  CpuBackend(const format::Function &function, const EvaluationKeys &keys,
             Monitor monitor, Inspector inspector = {});

  /// For one call: the keys, as sent and as expanded, and its buffers.
  static uint64_t peakBytes(const format::Function &function,
                            const format::Signature &signature,
                            const model::Parameters &parameters,
                            uint32_t threads);

  uint32_t tileLanes() const override;
  uint64_t laneBytes(const format::BufferType &type) const override;
  void begin(std::span<const Buffers> calls) override;
  void run(std::span<const ops::Slice> batch) override;

  void place(const Argument &argument, const format::Port &port,
             Buffers &buffers) override;
  executor::Outputs takeResults(std::span<const format::Port> ports,
                                std::span<const Buffers> calls) override;

private:
  void perform(const Task &task);
  void placeCiphertexts(const Value &value, const format::Port &port,
                        Buffers &buffers);
  void placeSelectors(const Value &value, const format::Port &port,
                      Buffers &buffers);
  Value takeResult(const format::Port &port, const Buffers &buffers);

  const format::Function &function;
  format::Identity keySet;
  Inspector inspector;
  ThreadTeam team;
  std::shared_ptr<const crypto::EvaluationKeys> keys;
};

} // namespace lutsmith::cpu
