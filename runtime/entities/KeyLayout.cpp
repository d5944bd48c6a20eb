#include "runtime/entities/KeyLayout.h"

#include <bit>

namespace lutsmith::crypto {

std::vector<KeyPiece> keyPieces(const model::Parameters &parameters) {
  model::Ring ring = parameters.ring;
  std::vector<KeyPiece> pieces;
  size_t bodies = 0;
  auto addMatrices = [&](KeyPiece::Kind kind, size_t key, size_t count,
                         simd::Shape shape) {
    size_t size = size_t{shape.inputs} * shape.levels * ring.polynomialSize;
    for (size_t index = 0; index < count; ++index, bodies += size)
      pieces.push_back({kind, key, index, shape, bodies, size});
  };

  for (size_t key = 0; key < parameters.smallKeys.size(); ++key) {
    const model::SmallKey &small = parameters.smallKeys[key];
    size_t size = keySwitchPieceWords * small.keySwitch.levels;
    for (size_t word = 0; word < ring.lweDimension();
         word += keySwitchPieceWords, bodies += size)
      pieces.push_back({KeyPiece::KeySwitch, key, word, {}, bodies, size});
    addMatrices(KeyPiece::Rotation, key, small.dimension,
                ggswShape(ring, small.rotation));
  }
  if (parameters.trace)
    addMatrices(KeyPiece::Automorphism, 0,
                std::countr_zero(ring.polynomialSize),
                maskShape(ring, *parameters.trace));
  if (parameters.liftsSelectors())
    addMatrices(KeyPiece::SchemeSwitch, 0, ring.glweDimension,
                maskShape(ring, parameters.selectors->schemeSwitch));
  return pieces;
}

} // namespace lutsmith::crypto
