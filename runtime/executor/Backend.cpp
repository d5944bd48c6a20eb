#include "runtime/executor/Backend.h"

#include "runtime/client/Memory.h"

namespace lutsmith::executor {

std::span<uint64_t> Buffers::column(const Operation &operation,
                                    uint32_t index) const {
  const std::vector<uint32_t> &firsts = operation.firstColumns;
  size_t operand = std::ranges::upper_bound(firsts, index) - firsts.begin() - 1;
  return (*this)[operation.reads[operand].buffer][index - firsts[operand]];
}

std::span<uint64_t> Buffers::packed(const Operation &pack, uint32_t lane,
                                    uint32_t entry) const {
  const schema::Packing &stored = *pack.stored->action_as_Packing();
  std::span columns = itemsOf(stored.columns());
  if (columns.empty() && entry < pack.reads.size())
    return (*this)[pack.reads[entry].buffer][lane];
  int32_t index = columns.empty()
                      ? -1
                      : columns[(size_t{lane} << stored.count_log()) + entry];
  return index < 0 ? std::span<uint64_t>() : column(pack, index);
}

Buffer Backend::allocate(const format::BufferType &type, uint32_t firstLane,
                         uint32_t lanes) const {
  size_t words = laneWords(type);
  requireMemory(words * lanes * sizeof(uint64_t), "one buffer of the program");
  return {std::make_shared<crypto::Array<uint64_t>>(words * lanes), words,
          firstLane};
}

} // namespace lutsmith::executor
