// What the runtime and the model agree on about the keys of blind rotations.
// All but the widths are part of the format of stored keys.
#pragma once

#include "runtime/model/Parameters.h"

#include <algorithm>

namespace lutsmith::model {

/// Of key bits, with one external product each. The last may be short.
inline uint32_t groupsOf(const SmallKey &key) {
  return (key.dimension + key.groupSize() - 1) / key.groupSize();
}

/// The Ggsws of a group of so many bits: one for each pattern that they may
/// have, but zeros.
inline uint32_t patternsOf(const SmallKey &key, uint32_t bits) {
  return key.blockLength() > 1 ? bits : (1u << bits) - 1;
}

/// At N = 2048, masks of 48 bits add a third to the noise of such a gadget, and
/// would swamp that of a finer one.
inline constexpr uint32_t maxBitsForNarrowMasks = 20;

/// The bits in which a server may hold each number of the spectra of a key's
/// masks. The secret multiplies their error, so they mostly need more than
/// those of its bodies.
inline uint32_t maskWidth(const SmallKey &key) {
  return !key.isCompact()                              ? 64
         : key.rotation.bits() > maxBitsForNarrowMasks ? 56
                                                       : 48;
}
inline uint32_t bodyWidth(const SmallKey &key) {
  return key.isCompact() ? 48 : 64;
}

/// A rotation by automorphisms has keys for X -> X^(±5^v), for v up to this.
/// It is eight times the mean gap between the logarithms of a mask's words.
inline uint32_t automorphismWindow(Ring ring, const SmallKey &key) {
  return std::min((4 * ring.polynomialSize - 1) / key.dimension + 1,
                  key.dimension);
}

/// The identity needs none.
inline uint32_t automorphismKeys(Ring ring, const SmallKey &key) {
  return 2 * automorphismWindow(ring, key) + 1;
}

} // namespace lutsmith::model
