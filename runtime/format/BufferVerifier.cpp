#include "runtime/format/BufferVerifier.h"

#include <algorithm>

namespace lutsmith::format {

void requireCount(size_t count, uint64_t expected, const char *items) {
  require(count == expected, "there are ", count, " ", items, " in place of ",
          expected);
}

void requireBelow(std::span<const uint32_t> indices, uint64_t end,
                  const char *item) {
  for (uint32_t index : indices)
    require(index < end, item, " ", index, " is out of range: there are ", end);
}

BufferVerifier::BufferVerifier(std::span<const schema::Buffer> declared)
    : writtenAt(declared.size(), never) {
  for (const schema::Buffer &buffer : declared) {
    size_t index = types.size();
    require(buffer.kind() <= Kind::MAX, "buffer ", index,
            " is of an unknown kind");
    require(buffer.lanes() >= 1 && buffer.lanes() <= maxLanes, "buffer ", index,
            " has ", buffer.lanes(), " lanes; it must have 1 to ", maxLanes);
    types.push_back({buffer.kind(), buffer.lanes()});
  }
}

void BufferVerifier::open(int64_t step, uint32_t lanes) {
  require(step >= now, "its step falls from ", now, " to ", step);
  now = step;
  current = {};
  current.lanes = lanes;
}

BufferType &BufferVerifier::typeOf(uint32_t buffer, Kinds kinds) {
  requireBelow({&buffer, 1}, types.size(), "buffer");
  BufferType &type = types[buffer];
  require(std::ranges::count(kinds, type.kind) > 0, "buffer ", buffer,
          " cannot be ", schema::EnumNameBufferKind(type.kind), " here");
  require(!type.packed, "buffer ", buffer, " cannot be packed here");
  return type;
}

void BufferVerifier::requireLanes(uint32_t buffer) const {
  require(types[buffer].lanes == current.lanes, "buffer ", buffer, " has ",
          types[buffer].lanes, " lanes in place of ", current.lanes);
}

BufferType &BufferVerifier::write(uint32_t buffer, Kinds kinds) {
  BufferType &type = typeOf(buffer, kinds);
  require(writtenAt[buffer] == never, "buffer ", buffer, " is written twice");
  writtenAt[buffer] = now;
  if (current.lanes == 0)
    current.lanes = type.lanes;
  requireLanes(buffer);
  current.plain = type.kind == Kind::Plain;
  current.writes.push_back(buffer);
  return type;
}

void BufferVerifier::requireAllWritten() const {
  for (size_t buffer = 0; buffer < types.size(); ++buffer)
    require(writtenAt[buffer] != never, "buffer ", buffer, " is never written");
}

void BufferVerifier::requireCarried(const schema::Loop &loop) {
  for (const schema::Carried &pair : structsOf(loop.carried())) {
    uint32_t buffer = pair.buffer(), next = pair.next();
    const BufferType &type = typeOf(buffer, {Kind::Plain, Kind::Lwe});
    requireCount(typeOf(next, {type.kind}).lanes, type.lanes, "carried lanes");
    require(writtenAt[buffer] < loop.first_step() &&
                writtenAt[next] >= loop.first_step() &&
                writtenAt[next] <= loop.last_step(),
            "buffer ", buffer, " must be written before it, and ", next,
            " in it");
    require(carried.insert(buffer).second && carried.insert(next).second,
            "a buffer is carried twice");
  }
}

const BufferType &BufferVerifier::read(uint32_t buffer, Kinds kinds,
                                       bool laneWise) {
  const BufferType &type = typeOf(buffer, kinds);
  require(writtenAt[buffer] < now, "buffer ", buffer,
          " is not written in an earlier step");
  if (laneWise)
    requireLanes(buffer);
  current.reads.push_back({buffer, laneWise});
  return type;
}

const BufferType &BufferVerifier::read(const schema::View &view, Kind kind) {
  std::span lanes = itemsOf(view.lanes());
  const BufferType &type = read(view.buffer(), {kind}, lanes.empty());
  if (!lanes.empty())
    requireCount(lanes.size(), current.lanes, "lanes in a view");
  requireBelow(lanes, type.lanes, "lane");
  return type;
}

uint32_t BufferVerifier::readPacked(uint32_t buffer) {
  requireBelow({&buffer, 1}, types.size(), "buffer");
  require(types[buffer].packed, "buffer ", buffer,
          " is not a limb of a packed argument");
  current.firstColumns.push_back(0);
  current.reads.push_back({buffer, /*laneWise=*/false});
  return types[buffer].lanes;
}

uint32_t BufferVerifier::readColumns(std::span<const uint32_t> operands,
                                     Kinds kinds) {
  uint64_t columns = 0;
  for (uint32_t operand : operands) {
    current.firstColumns.push_back(columns);
    columns += read(operand, kinds, false).lanes;
    require(columns <= INT32_MAX, "the operands have too many lanes");
  }
  return columns;
}

} // namespace lutsmith::format
