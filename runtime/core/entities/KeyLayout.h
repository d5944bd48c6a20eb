// The evaluation keys, cut into pieces that are made and expanded separately.
// The order is part of the format of SeededKeys: piece i takes its masks from
// stream i of the seed, one ciphertext after another.
#pragma once

#include "runtime/model/Rotating.h"
#include "runtime/simd/Kernels.h"

#include <algorithm>
#include <span>

namespace lutsmith::crypto {

/// A Ggsw multiplies the digits of a whole Glwe, and gives a Glwe.
inline simd::Shape ggswShape(model::Ring ring, model::Gadget gadget) {
  return {ring.glweDimension + 1, ring.glweDimension + 1, gadget.baseLog,
          gadget.levels};
}

inline simd::BlockShape blockShape(model::Ring ring,
                                   const model::SmallKey &key) {
  return {ggswShape(ring, key.rotation), key.blockLength(),
          model::maskWidth(key)};
}

inline simd::Shape selectorShape(const model::Parameters &parameters) {
  return ggswShape(parameters.ring, parameters.selectors->gadget);
}

/// Of a key that needs only the digits of the masks.
inline simd::Shape maskShape(model::Ring ring, model::Gadget gadget) {
  return {ring.glweDimension, ring.glweDimension + 1, gadget.baseLog,
          gadget.levels};
}

/// The phase of a digit 1 at `level`, counted from the most significant.
inline uint64_t gadgetPower(uint32_t baseLog, size_t level) {
  return uint64_t{1} << (model::modulusLog - baseLog * (level + 1));
}

/// The g of automorphism key `index`.
inline size_t automorphismExponent(size_t index) {
  return (size_t{2} << index) + 1;
}

/// A piece of a key switch holds every level of this many mask words. This too
/// is part of the format. In the ring, only the first word of each polynomial
/// draws masks.
inline constexpr size_t keySwitchPieceWords = 64;

struct KeyPiece {
  enum Kind { KeySwitch, Rotation, Automorphism, SchemeSwitch, PrivateSwitch };

  Kind kind;
  /// The small key, for the first two kinds.
  size_t key;
  /// The first mask word, the matrix of the rotation, the automorphism, the
  /// polynomial of the secret, or its bit.
  size_t index;
  /// Every piece but a key switch is one matrix, of this shape.
  simd::Shape shape;
  size_t firstBody, bodyCount;
  /// Polynomials in the earlier matrices of the same key, once expanded.
  size_t firstEntry = 0;
};

std::vector<KeyPiece> keyPieces(const model::Parameters &parameters);

/// The matrices of a blind rotation's key, in their stored order. Each group of
/// key bits has one, with the rows of a Ggsw for each pattern in turn. A key
/// that goes by automorphisms ends with a matrix for each code in its window,
/// from 1 up.
std::vector<simd::Shape> rotationShapes(model::Ring ring,
                                        const model::SmallKey &key);

/// The last group may be short.
inline uint32_t groupBits(const model::SmallKey &key, size_t group) {
  return std::min<size_t>(key.groupSize(),
                          key.dimension - group * key.groupSize());
}

/// The code 2v stands for 5^v modulo 2N, and 2v + 1 for its negative.
size_t exponentOfCode(size_t code, model::Ring ring);
/// Its inverse, as N entries: the code of each odd exponent e, at e / 2.
void writeCodes(std::span<uint32_t> codes);

/// What a circuit bootstrap rotates: half of each level's power, interleaved.
std::vector<uint64_t> selectorTableOf(model::Gadget gadget);

} // namespace lutsmith::crypto
