#include "runtime/backends/cuda/CudaBackend.h"

#include "runtime/backends/cuda/Lanes.h"
#include "runtime/client/LaneWords.h"

namespace lutsmith::cuda {

CudaBackend::CudaBackend(const format::Function &function,
                         const EvaluationKeys &given, Monitor monitor)
    : function(function), keySet(given.keySet()), monitor(std::move(monitor)),
      keys(std::static_pointer_cast<const Keys>(
          given.onDevice([&](const crypto::SeededKeys &seeded) {
            return std::make_shared<const Keys>(given.parameters(), seeded);
          }))) {}

/// The tasks of a cancelled call may still read the keys, which another thread
/// could release.
CudaBackend::~CudaBackend() { waitQuietly(); }

uint64_t CudaBackend::laneBytes(const format::BufferType &type) const {
  return sizeof(uint64_t) * laneWords(type.kind, steps.parameters);
}

std::shared_ptr<ops::Buffer>
CudaBackend::allocate(const format::BufferType &type,
                      executor::LaneRange lanes) {
  if (type.kind == schema::BufferKind::Plain)
    return std::make_shared<ops::HostBuffer>(
        std::make_shared<Array<uint64_t>>(lanes.count), 1, lanes.first);
  return std::make_shared<DeviceBuffer>(laneBytes(type) / sizeof(uint64_t),
                                        lanes.first, lanes.count);
}

void CudaBackend::begin(std::span<const Buffers> calls) {
  // The tasks that place the arguments must come before the first batch.
  steps.run();
  expected = done = 0;
  for (const ops::Operation &operation : function.operations)
    expected += double(operation.lanes) * operation.turns * calls.size();
}

void CudaBackend::report() const {
  if (monitor)
    monitor(expected ? done / expected : 0);
}

void CudaBackend::run(std::span<const ops::Slice> batch) {
  for (const ops::Slice &slice : batch) {
    if (slice.operation->plain) {
      ops::Simulator noiseless(steps.parameters, function, std::nullopt);
      ops::simulate(slice, noiseless);
    } else {
      ops::visit(*slice.operation->stored, [&](auto, const auto &stored) {
        for (uint32_t lane = slice.first; lane < slice.end; ++lane) {
          enqueue(stored, Lane(slice, lane), steps);
          steps.runIfFull();
        }
      });
    }
    done += slice.size();
  }
  steps.run();
}

} // namespace lutsmith::cuda
