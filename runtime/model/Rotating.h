// What the runtime and the model agree on about the keys of blind rotations. It
// is all part of the format of stored keys.
#pragma once

#include "runtime/model/Parameters.h"

#include <algorithm>

namespace lutsmith::model {

/// Of key bits, with one external product each. The last may be short.
inline uint32_t groupsOf(const SmallKey &key) {
  return (key.dimension + key.unfolding() - 1) / key.unfolding();
}

/// An unfolded key has a Ggsw for each pattern of a group's bits but zeros.
inline uint32_t patternsOf(uint32_t bits) { return (1u << bits) - 1; }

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
