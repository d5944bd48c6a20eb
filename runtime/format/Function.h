// A function's buffers and operations, verified so that the executor can trust
// every index, kind and size in them.
#pragma once

#include "runtime/format/ClientProgram.h"

#include <algorithm>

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
  /// How often it runs in one run of its function.
  uint64_t turns = 1;
  /// Whether its results are Plain.
  bool plain = false;
  std::vector<Read> reads;
  std::vector<uint32_t> writes;
  /// Where an operation has columns: the first column of each operand.
  std::vector<uint32_t> firstColumns;
};

/// The steps from `first` up to `end`.
struct Steps {
  int64_t first, end;

  /// Of a list that is in the order of its steps.
  auto of(auto &list) const {
    auto from = [&](int64_t step) {
      return std::ranges::partition_point(
          list, [&](const auto &item) { return item.step < step; });
    };
    return std::span(from(first), from(end));
  }
};

struct Loop {
  Steps steps;
  uint32_t turns;
  std::span<const schema::Carried> carried;
};

struct Routine {
  Steps steps;
  std::span<const uint32_t> parameters, results;
  /// The function's own buffers that it reads.
  std::vector<uint32_t> captured{};
};

struct Call {
  uint32_t step, routine;
  std::span<const uint32_t> arguments, results;
  uint32_t turns = 1;
};

struct Function {
  std::vector<BufferType> buffers;
  std::vector<Operation> operations;
  std::vector<Loop> loops;
  std::vector<Routine> routines;
  std::vector<Call> calls;

  /// Its steps before this one belong to no routine.
  int64_t ownEnd() const {
    return routines.empty() ? INT64_MAX : routines[0].steps.first;
  }
};

} // namespace lutsmith::format
