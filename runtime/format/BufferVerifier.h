// Back ends index buffers without checks, so a program is verified as it loads.
// This class follows a function's operations in order. Each declares what it
// writes and reads, and the class refuses a buffer of the wrong kind or size,
// one that is written twice, and one that is read no later than it is written.
#pragma once

#include "runtime/format/Function.h"
#include "runtime/format/Verify.h"

#include <set>

namespace lutsmith::format {

void requireCount(size_t count, uint64_t expected, const char *items);
void requireBelow(std::span<const uint32_t> indices, uint64_t end,
                  const char *item);

/// Throws FormatError.
class BufferVerifier {
public:
  using Kind = schema::BufferKind;
  using Kinds = std::initializer_list<Kind>;

  /// The steps of arguments and of results.
  static constexpr int64_t first = -1, never = INT64_MAX;

  explicit BufferVerifier(std::span<const schema::Buffer> declared);

  /// Starts an operation or a port. With no lanes, its first result fixes them,
  /// so results come first.
  void open(int64_t step, uint32_t lanes = 0);
  Operation close() { return std::move(current); }
  uint32_t lanes() const { return current.lanes; }

  BufferType &typeOf(uint32_t buffer, Kinds kinds);
  BufferType &write(uint32_t buffer, Kinds kinds);
  const BufferType &read(uint32_t buffer, Kinds kinds, bool laneWise = true);
  const BufferType &read(const schema::View &view, Kind kind);
  /// Returns how many columns the operands have in all.
  uint32_t readColumns(std::span<const uint32_t> operands, Kinds kinds);
  /// The only way to read a packed buffer. Returns its lanes.
  uint32_t readPacked(uint32_t buffer);

  int64_t stepOf(uint32_t buffer) const { return writtenAt[buffer]; }
  void requireAllWritten() const;
  /// Comes after all the operations.
  void requireCarried(const schema::Loop &loop);

  std::vector<BufferType> types;

private:
  void requireLanes(uint32_t buffer) const;

  Operation current;
  std::vector<int64_t> writtenAt;
  std::set<uint32_t> carried;
  int64_t now = first;
};

} // namespace lutsmith::format
