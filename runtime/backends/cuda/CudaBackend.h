// Real ciphertexts, on a GPU. Only Plain buffers stay on the host.
#pragma once

#include "runtime/backends/cuda/Steps.h"
#include "runtime/client/EvaluationKeys.h"
#include "runtime/executor/Backend.h"

namespace lutsmith::cuda {

using ops::Buffers;

/// Everything here throws DeviceError.
class CudaBackend final : public executor::EncryptedBackend {
public:
  CudaBackend(const format::Function &function, const EvaluationKeys &keys,
              Monitor monitor);

  ~CudaBackend() override;

  /// Whole rounds of two blocks on each multiprocessor.
  uint32_t tileLanes() const override { return 8 * limits().multiprocessors; }
  uint64_t laneBytes(const format::BufferType &type) const override;
  void begin(std::span<const Buffers> calls) override;
  std::shared_ptr<ops::Buffer> allocate(const format::BufferType &type,
                                        executor::LaneRange lanes) override;
  void release(std::shared_ptr<ops::Buffer>) override {}
  void run(std::span<const ops::Slice> batch) override;

  void place(const Argument &argument, const format::Port &port,
             Buffers &buffers) override;
  executor::Outputs takeResults(std::span<const format::Port> ports,
                                std::span<const Buffers> calls) override;

private:
  void report() const;
  void compact(Value::Compact &compact, const format::Port &port,
               const Buffers &buffers);
  Value::Whole whole(const format::Port &port, const Buffers &buffers) const;

  const format::Function &function;
  format::Identity keySet;
  Monitor monitor;
  std::shared_ptr<const Keys> keys;
  Steps steps{*keys, [this] { report(); }};
  /// In lanes of operations.
  double expected = 0, done = 0;
};

} // namespace lutsmith::cuda
