#include "runtime/executor/Placement.h"

namespace lutsmith::executor {
namespace {

/// Expanding this many masks is worth a thread.
constexpr size_t lanesPerPiece = 64;

} // namespace

void placeValue(const Value &value, const format::Port &port,
                const Backend &backend, Team &team, Buffers &buffers) {
  uint32_t lanes = port.layout.elementCount();
  size_t given = std::min(value.layout.limbs.size(), port.buffers.size());
  auto allocate = [&] {
    return backend.allocate({schema::BufferKind::Lwe, lanes}, 0, lanes);
  };
  const auto *whole = std::get_if<Value::Whole>(&value.ciphertexts);
  for (size_t limb = 0; limb < given; ++limb)
    if (!port.layout.limbs[limb].selector)
      buffers[port.buffers[limb]] =
          whole ? Buffer{(*whole)[limb], value.lweDimension + 1} : allocate();

  size_t expanded = whole ? 0 : given * lanes;
  team.forEach(
      (expanded + lanesPerPiece - 1) / lanesPerPiece, [&](size_t piece) {
        size_t end = std::min(expanded, (piece + 1) * lanesPerPiece);
        for (size_t i = piece * lanesPerPiece; i < end; ++i)
          if (!port.layout.limbs[i / lanes].selector)
            value.ciphertext(i / lanes, i % lanes,
                             buffers[port.buffers[i / lanes]][i % lanes]);
      });

  if (given == port.buffers.size())
    return;
  bool isSigned = isNegative(value.layout.low);
  Buffer extension = isSigned ? buffers[port.buffers[given - 1]] : allocate();
  if (!isSigned)
    std::ranges::fill(*extension.storage, 0);
  for (size_t limb = given; limb < port.buffers.size(); ++limb)
    buffers[port.buffers[limb]] = extension;
}

void placePhases(std::span<const uint64_t> phases, const format::Port &port,
                 const Backend &backend, Buffers &buffers) {
  uint32_t lanes = port.layout.elementCount();
  for (uint32_t index : port.buffers) {
    buffers[index] =
        backend.allocate({schema::BufferKind::Plain, lanes}, 0, lanes);
    std::ranges::copy(phases.first(lanes), buffers[index].storage->begin());
    phases = phases.subspan(lanes);
  }
}

} // namespace lutsmith::executor
