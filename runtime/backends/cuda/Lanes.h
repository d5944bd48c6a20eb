// Buffers on the device, and what the file of each operation defines for them.
#pragma once

#include "runtime/backends/cuda/Steps.h"
#include "runtime/ops/Operations.h"

namespace lutsmith::cuda {

using format::itemsOf;
using format::structsOf;
using ops::Lane;

/// The host holds two words for each lane: its address and its size. So the
/// code in runtime/ops finds an operation's lanes for this back end too, and a
/// lane of one word is Plain, as everywhere.
struct DeviceBuffer final : ops::HostBuffer {
  DeviceBuffer(size_t size, uint32_t first, uint32_t count)
      : HostBuffer(std::make_shared<Array<uint64_t>>(2 * size_t{count}), 2,
                   first),
        memory(size * count * sizeof(uint64_t)) {
    for (uint32_t i = 0; i < count; ++i) {
      (*words)[2 * i] = (memory.as<uint64_t>() + i * size).bits;
      (*words)[2 * i + 1] = size;
    }
  }

  Memory memory;
};

/// Null for an empty lane.
template <class T = uint64_t>
Address<T> addressOf(std::span<const uint64_t> lane) {
  return {lane.empty() ? 0 : lane[0]};
}

inline size_t sizeOf(std::span<const uint64_t> lane) { return lane[1]; }

/// Queues the tasks of one lane, from stage 0 on.
#define DECLARE(Op) void enqueue(const schema::Op &, const Lane &, Steps &);
LUTSMITH_ACTIONS(DECLARE)
#undef DECLARE

} // namespace lutsmith::cuda
