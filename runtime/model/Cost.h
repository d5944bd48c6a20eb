// What each primitive costs in time and in key bytes. Times are whole
// nanoseconds on one reference core, so that compilation is deterministic.
#pragma once

#include "runtime/model/Parameters.h"

namespace lutsmith::model {

/// The executor takes up to this many ciphertexts through one pass over a key.
inline constexpr uint32_t chunkSize = 16;

/// A chunk of c ciphertexts takes perPass + c · perItem.
struct Cost {
  int64_t perItem = 0;
  int64_t perPass = 0;
};

Cost keySwitchCost(Ring ring, const SmallKey &key);

/// Sorted where the ring is extended 2^`extensionLog` times, which only a key
/// that rotates singly allows.
Cost rotationCost(Ring ring, const SmallKey &key, uint32_t extensionLog);

/// Of one rotation, with its pass over the key, when it has `threads` threads
/// to itself. Only an unfolded one gains from them.
int64_t spreadRotationCost(Ring ring, const SmallKey &key, uint32_t threads);

/// Of each further table that an unfolded key rotates by the same input.
int64_t sharedRotationCost(Ring ring, const SmallKey &key);

/// Packing 2^d ciphertexts takes 2^d - 1 + log2 N - d automorphisms.
int64_t automorphismCost(Ring ring, Gadget trace);

/// Of the traces and scheme switches, or else the private key switches, that
/// follow the rotation, per selector.
int64_t selectorCost(Ring ring, Gadget trace, Selectors selectors);

/// Of expanding a selector that the client encrypted.
int64_t directSelectorCost(Ring ring, Gadget selector);

int64_t cmuxCost(Ring ring, Gadget selector);

/// Of making a Ggsw of rotated rows, or of each term in a sum of selectors.
int64_t ggswAssemblyCost(Ring ring, Gadget ggsw);
int64_t selectorTermCost(Ring ring, Gadget selector);

/// With the packing of its operands.
int64_t tensorProductCost(Ring ring, Gadget trace, Gadget schemeSwitch);

/// Of one term of a linear map, or one tap of an extraction.
int64_t linearTermCost(Ring ring);

/// Of a selector that the client encrypts, with a seed for its masks.
uint64_t directSelectorBytes(Ring ring, Gadget selector);

/// The parts of evaluationKeyBytes that belong to a small key.
uint64_t keySwitchKeyBytes(Ring ring, const SmallKey &key);
uint64_t rotationKeyBytes(Ring ring, const SmallKey &key);

/// Serialised, with seeds for masks, less a header of a few hundred bytes.
uint64_t evaluationKeyBytes(const Parameters &parameters);

} // namespace lutsmith::model
