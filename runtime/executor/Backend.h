// What the executor asks of the thing that computes: a CPU or the simulation.
#pragma once

#include "runtime/client/Value.h"
#include "runtime/format/Function.h"
#include "runtime/format/Verify.h"

namespace lutsmith::executor {

using format::itemsOf;
using format::Operation;
using format::structsOf;

/// The lanes of a buffer that are in memory, from `firstLane` on. A Plain lane
/// is one word, and an Lwe ends with its body.
struct Buffer {
  Ciphertexts storage;
  size_t laneWords = 0;
  uint32_t firstLane = 0;

  std::span<uint64_t> operator[](uint32_t lane) const {
    return {storage->data() + (lane - firstLane) * laneWords, laneWords};
  }
};

struct Buffers : std::vector<Buffer> {
  using std::vector<Buffer>::vector;

  std::span<uint64_t> viewed(const schema::View &view, uint32_t lane) const {
    std::span lanes = itemsOf(view.lanes());
    return (*this)[view.buffer()][lanes.empty() ? lane : lanes[lane]];
  }

  /// A lane of the operation's concatenated operands.
  std::span<uint64_t> column(const Operation &operation, uint32_t index) const;

  /// What a Packing puts at that entry of that lane; empty for a zero.
  std::span<uint64_t> packed(const Operation &pack, uint32_t lane,
                             uint32_t entry) const;
};

/// The lanes [first, end) of an operation, in one call of its function.
struct Slice {
  const Operation *operation = nullptr;
  const Buffers *buffers = nullptr;
  uint32_t first = 0;
  uint32_t end = 0;
};

/// Rotations that go through one key together.
struct Chunk {
  std::span<const Slice> slices;
  uint32_t key = 0;
  /// How many threads it may use, since they have no chunk of their own.
  uint32_t threads = 1;
};

/// The executor calls it from all threads of the team, on distinct results.
class Backend {
public:
  virtual ~Backend() = default;

  virtual size_t laneWords(const format::BufferType &type) const = 0;
  /// Roughly, in nanoseconds. It only spreads work and measures progress.
  virtual int64_t laneCost(const Operation &operation) const = 0;
  /// How many lanes of an operation keep every thread efficient.
  virtual uint32_t tileLanes() const = 0;

  /// Combine, Map, Scale, and Bootstrap of a Plain operand.
  virtual void keyless(const Slice &slice) = 0;
  /// How many places a lane of a rotating operation takes in a chunk.
  virtual uint32_t placesPerLane(const Operation &operation) const = 0;
  /// The three kinds of bootstrap: one lane, or as many as have at most
  /// model::chunkSize places.
  virtual void rotate(const Chunk &chunk) = 0;
  virtual void lift(const Slice &slice) = 0;
  virtual void pack(const Slice &slice) = 0;
  virtual void network(const Slice &slice) = 0;
  virtual void multiply(const Slice &slice) = 0;
  virtual void sumSelectors(const Slice &slice) = 0;

  /// Uninitialised.
  Buffer allocate(const format::BufferType &type, uint32_t firstLane,
                  uint32_t lanes) const;
};

} // namespace lutsmith::executor
