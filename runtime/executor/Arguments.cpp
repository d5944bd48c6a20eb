#include "runtime/executor/Arguments.h"

namespace lutsmith::executor {
namespace {

using format::Layout;
using format::Limb;

/// Expanding this many masks is worth a thread.
constexpr size_t lanesPerPiece = 64;

template <class... Parts>
[[noreturn]] void refuse(const format::Port &port, const Parts &...parts) {
  fail<std::invalid_argument>("argument '", port.name, "' ", parts...);
}

bool encodeAlike(const Limb &a, const Limb &b) {
  return a.shift == b.shift && a.width == b.width &&
         a.precision == b.precision && a.selector == b.selector;
}

} // namespace

void requireAcceptable(const Value &value, const format::Port &port,
                       const model::Parameters &parameters) {
  const Layout &given = value.layout, &wanted = port.layout;
  if (!parameters.boundary && !value.isFresh)
    refuse(port, "is the result of a run, which only a program compiled with "
                 "composable=True accepts");
  if (given.shape != wanted.shape)
    refuse(port, "has the shape ", wanted.shapeText(), ", and the value has ",
           given.shapeText());
  if (given.fractionBits != wanted.fractionBits)
    refuse(port, "has ", wanted.fractionBits,
           " fraction bits, and the value has ", given.fractionBits);
  if (isLess(given.low, wanted.low) || isLess(wanted.high, given.high))
    refuse(port, "has the range ", wanted.rangeText(),
           ", which does not hold the value's range ", given.rangeText());
  if (parameters.boundary)
    format::requireBoundaryDigits(given, *parameters.boundary);
  else if (!std::ranges::equal(given.limbs, wanted.limbs, encodeAlike))
    refuse(port, "was given a value that was encrypted for another argument, "
                 "in another layout");
  requireSelectorLimbs(value.selectors, port, parameters);
}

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
