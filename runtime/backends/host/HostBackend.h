// What the back ends that keep their buffers in the host's memory share.
#pragma once

#include "runtime/executor/Backend.h"
#include "runtime/ops/Lane.h"

namespace lutsmith::executor {

class HostBackend : public virtual Backend {
public:
  void begin(std::span<const Buffers> calls) override;
  std::shared_ptr<Buffer> allocate(const format::BufferType &type,
                                   LaneRange lanes) final;
  std::shared_ptr<Buffer> allocateWhole(schema::BufferKind kind,
                                        uint32_t lanes) {
    return allocate({kind, lanes}, {0, lanes});
  }
  void release(std::shared_ptr<Buffer> buffer) final;

  /// Makes buffers of one word a lane. The phases are indexed [limb][element].
  void placePhases(std::span<const uint64_t> phases, const format::Port &port,
                   Buffers &buffers);

private:
  uint64_t liveWords = 0;
};

} // namespace lutsmith::executor
