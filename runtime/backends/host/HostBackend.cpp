#include "runtime/backends/host/HostBackend.h"

namespace lutsmith::executor {

using ops::onHost;

void HostBackend::begin(std::span<const Buffers> calls) {
  liveWords = 0;
  for (const Buffers &buffers : calls)
    for (const std::shared_ptr<Buffer> &argument : buffers)
      liveWords += argument ? onHost(argument).words->size() : 0;
}

std::shared_ptr<Buffer> HostBackend::allocate(const format::BufferType &type,
                                              LaneRange lanes) {
  size_t laneWords = laneBytes(type) / sizeof(uint64_t);
  size_t words = laneWords * lanes.count;
  requireMemory((liveWords += words) * sizeof(uint64_t),
                "the program's ciphertexts");
  return std::make_shared<ops::HostBuffer>(
      std::make_shared<Array<uint64_t>>(words), laneWords, lanes.first);
}

void HostBackend::release(std::shared_ptr<Buffer> buffer) {
  if (buffer)
    liveWords -= onHost(buffer).words->size();
}

void HostBackend::placePhases(std::span<const uint64_t> phases,
                              const format::Port &port, Buffers &buffers) {
  uint32_t lanes = port.layout.elementCount();
  for (uint32_t index : port.buffers) {
    buffers[index] = allocateWhole(schema::BufferKind::Plain, lanes);
    std::ranges::copy(phases.first(lanes),
                      onHost(buffers[index]).words->begin());
    phases = phases.subspan(lanes);
  }
}

} // namespace lutsmith::executor
