// What each primitive costs in time and in key bytes. Times are those of one
// reference core, so that compilation is deterministic.
#pragma once

#include "runtime/model/Parameters.h"
#include "runtime/model/Quantities.h"

namespace lutsmith::model {

/// The executor takes up to this many ciphertexts through one pass over a key.
inline constexpr uint32_t chunkSize = 16;
/// It runs up to this many calls of one routine side by side.
inline constexpr uint32_t callsAtOnce = 32;

/// Of ciphertexts that go through one pass over a key.
struct Cost {
  Duration perItem{};
  Duration perPass{};
  /// On top, if there is only one.
  Duration ifAlone{};

  Duration ofChunk(int64_t count) const {
    return perPass + count * perItem + (count == 1 ? ifAlone : Duration());
  }
};

Cost keySwitchCost(Ring ring, const SmallKey &key);

/// In a ring that is extended 2^`extensionLog` times, if the key allows that.
Cost rotationCost(Ring ring, const SmallKey &key, uint32_t extensionLog);

/// Of one rotation, with its pass over the key, when it has `threads` threads
/// to itself. Only an unfolded key and a block key gain from them.
Duration spreadRotationCost(Ring ring, const SmallKey &key, uint32_t threads);

/// Of each further table that an unfolded key rotates by the same input.
Duration sharedRotationCost(Ring ring, const SmallKey &key);

/// Packing 2^d ciphertexts takes 2^d - 1 + log2 N - d automorphisms.
Duration automorphismCost(Ring ring, Gadget trace);

/// Of the traces and scheme switches, or else the private key switches, that
/// follow the rotation, per selector.
Duration selectorCost(Ring ring, Gadget trace, Selectors selectors);

/// Of expanding a selector that the client encrypted.
Duration directSelectorCost(Ring ring, Gadget selector);
/// The same, if it was packed with others.
Duration packedSelectorCost(Ring ring, Gadget trace, Selectors selectors);

Duration cmuxCost(Ring ring, Gadget selector);

/// Of making a Ggsw of rotated rows, or of each term in a sum of selectors.
Duration ggswAssemblyCost(Ring ring, Gadget ggsw);
Duration selectorTermCost(Ring ring, Gadget selector);

/// With the packing of its operands.
Duration tensorProductCost(Ring ring, Gadget trace, Gadget schemeSwitch);

/// Of one term of a linear map, or one tap of an extraction.
Duration linearTermCost(Ring ring);

/// Of a weighted sum of so many packed ciphertexts.
Duration packedProductCost(Ring ring, uint32_t ciphertexts);

/// Of a selector that the client encrypts, with a seed for its masks.
ByteCount directSelectorBytes(Ring ring, Gadget selector);
/// Of the bodies of one argument's selectors, whole or packed.
ByteCount givenSelectorBytes(Ring ring, Selectors selectors, uint64_t count);

/// The parts of evaluationKeyBytes that belong to a small key.
ByteCount keySwitchKeyBytes(Ring ring, const SmallKey &key);
ByteCount rotationKeyBytes(Ring ring, const SmallKey &key);

/// Serialised, with seeds for masks, less a header of a few hundred bytes.
ByteCount evaluationKeyBytes(const Parameters &parameters);

} // namespace lutsmith::model
