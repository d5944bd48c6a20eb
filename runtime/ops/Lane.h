// Buffers in the host's memory, as the simulation and the CPU hold them.
#pragma once

#include "runtime/format/Verify.h"
#include "runtime/ops/Slice.h"
#include "runtime/platform/Memory.h"

namespace lutsmith::ops {

using format::itemsOf;
using format::structsOf;

/// The lanes from `firstLane` on. A Plain lane is one word, and an Lwe ends
/// with its body.
struct HostBuffer : Buffer {
  HostBuffer(std::shared_ptr<Array<uint64_t>> words, size_t laneWords,
             uint32_t firstLane = 0)
      : words(std::move(words)), laneWords(laneWords), firstLane(firstLane) {}

  std::shared_ptr<Array<uint64_t>> words;
  size_t laneWords;
  uint32_t firstLane;

  std::span<uint64_t> operator[](uint32_t lane) const {
    return {words->data() + (lane - firstLane) * laneWords, laneWords};
  }
};

inline HostBuffer &onHost(const std::shared_ptr<Buffer> &buffer) {
  return static_cast<HostBuffer &>(*buffer);
}

/// What one lane of an operation reads and writes.
struct Lane {
  Lane(const Slice &slice, uint32_t index)
      : operation(*slice.operation), buffers(*slice.buffers), index(index) {}

  const Operation &operation;
  const Buffers &buffers;
  uint32_t index;

  std::span<uint64_t> operator[](uint32_t buffer) const {
    return onHost(buffers[buffer])[index];
  }

  std::span<uint64_t> operator[](const schema::View &view) const {
    std::span lanes = itemsOf(view.lanes());
    return onHost(buffers[view.buffer()])[lanes.empty() ? index : lanes[index]];
  }

  /// A lane of the operation's concatenated operands.
  std::span<uint64_t> column(uint32_t column) const {
    const std::vector<uint32_t> &firsts = operation.firstColumns;
    size_t operand =
        std::ranges::upper_bound(firsts, column) - firsts.begin() - 1;
    return onHost(
        buffers[operation.reads[operand].buffer])[column - firsts[operand]];
  }

  /// Its item in a list that has one for all lanes, or one for each.
  template <class T> T itemIn(const flatbuffers::Vector<T> *list) const {
    return list->Get(list->size() == 1 ? 0 : index);
  }
};

inline std::ostream &operator<<(std::ostream &stream, const Lane &lane) {
  return stream << "operation " << lane.operation.index << ", lane "
                << lane.index;
}

} // namespace lutsmith::ops
