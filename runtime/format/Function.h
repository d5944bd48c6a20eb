// A function's buffers and operations, verified so that the executor can trust
// every index, kind and size in them.
#pragma once

#include "runtime/format/ClientProgram.h"

namespace lutsmith::format {

struct BufferType {
  schema::BufferKind kind = schema::BufferKind::Plain;
  uint32_t lanes = 0;
  /// Of a Glwe buffer: the operation that makes it.
  const schema::Packing *pack = nullptr;
  /// Of a Ggsw buffer: whether it may hold other integers than bits.
  bool summed = false;
  /// Of an Lwe buffer: whether it is a limb of a packed argument, whose lanes
  /// have no masks of their own.
  bool packed = false;
};

struct Read {
  uint32_t buffer = 0;
  /// Whether lane i of the operation reads only lane i of the buffer.
  bool laneWise = false;
};

struct Operation {
  const schema::Operation *stored = nullptr;
  /// Its place in the function, for messages.
  uint32_t index = 0;
  uint32_t step = 0;
  uint32_t lanes = 0;
  /// How often it runs in one call.
  uint32_t turns = 1;
  /// Whether its results are Plain.
  bool plain = false;
  std::vector<Read> reads;
  std::vector<uint32_t> writes;
  /// Where an operation has columns: the first column of each operand.
  std::vector<uint32_t> firstColumns;
};

struct Loop {
  /// Its operations are those from `first` up to `end`.
  size_t first, end;
  uint32_t turns;
  std::span<const schema::Carried> carried;
};

struct Function {
  std::vector<BufferType> buffers;
  std::vector<Operation> operations;
  std::vector<Loop> loops;
};

} // namespace lutsmith::format
