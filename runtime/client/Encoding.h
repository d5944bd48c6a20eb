// Integers to phases and back. Phases are indexed [limb][element].
#pragma once

#include "runtime/format/Port.h"

namespace lutsmith {

/// For a precision from 1 to 64.
inline uint64_t phaseOf(uint64_t message, uint32_t precision) {
  return message << (64 - precision);
}

/// The nearest message, modulo 2^precision.
inline uint64_t messageOf(uint64_t phase, uint32_t precision) {
  uint64_t halfBox = phaseOf(1, precision) / 2;
  return (phase + halfBox) >> (64 - precision);
}

/// Throws std::invalid_argument, naming the port, if the number of integers is
/// wrong or one is out of its range.
void requireInRange(const format::Port &port, const WideIntegers &integers);

/// Throws as requireInRange does.
std::vector<uint64_t> encodeArgument(const format::Port &port,
                                     const WideIntegers &integers);

/// Throws std::invalid_argument if the limbs leave out some of the bits.
WideIntegers decodeArgument(const format::Layout &layout,
                            std::span<const uint64_t> phases);

WideIntegers decodeResult(const format::Layout &layout,
                          std::span<const uint64_t> phases);

} // namespace lutsmith
