// Keys for the tests of each way to rotate.
#pragma once

#include "tests/runtime/crypto/Support.h"

namespace lutsmith::crypto {

using model::Rotating;

inline std::string
nameOfRotating(const testing::TestParamInfo<Rotating> &info) {
  const char *names[] = {"singly",     "pairs",         "triples",
                         "quadruples", "automorphisms", "blocksOf2",
                         "blocksOf3",  "blocksOf4",     "compactBlocksOf4"};
  return names[static_cast<size_t>(info.param)];
}

/// Insecure, and so quick.
inline model::Parameters shortKey(Rotating rotating, uint32_t dimension,
                                  model::Ring ring, model::Gadget gadget) {
  model::SmallKey key{dimension, {6, 3}, gadget, -28};
  key.rotating = rotating;
  return {ring, {key}, {}, {}, {}};
}

} // namespace lutsmith::crypto
