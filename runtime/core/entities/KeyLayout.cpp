#include "runtime/core/entities/KeyLayout.h"

#include "runtime/model/Rotating.h"

#include <bit>

namespace lutsmith::crypto {

std::vector<simd::Shape> rotationShapes(model::Ring ring,
                                        const model::SmallKey &key) {
  std::vector shapes(model::groupsOf(key), ggswShape(ring, key.rotation));
  for (size_t group = 0; group < shapes.size(); ++group)
    shapes[group].inputs *= model::patternsOf(key, groupBits(key, group));
  if (key.rotating == model::Rotating::ByAutomorphisms)
    shapes.insert(shapes.end(), model::automorphismKeys(ring, key),
                  maskShape(ring, key.rotation));
  return shapes;
}

size_t exponentOfCode(size_t code, model::Ring ring) {
  size_t power = 1;
  for (size_t log = 0; log < code / 2; ++log)
    power *= 5;
  return (code % 2 ? -power : power) % (2 * ring.polynomialSize);
}

void writeCodes(std::span<uint32_t> codes) {
  uint32_t size = codes.size();
  for (uint32_t code = 0, power = 1; code < size; code += 2) {
    codes[power / 2] = code;
    codes[size - 1 - power / 2] = code + 1;
    power = power * 5 % (2 * size);
  }
}

std::vector<uint64_t> selectorTableOf(model::Gadget gadget) {
  std::vector<uint64_t> table(std::bit_ceil(gadget.levels));
  for (size_t level = 0; level < gadget.levels; ++level)
    table[level] = gadgetPower(gadget.baseLog, level) / 2;
  return table;
}

std::vector<KeyPiece> keyPieces(const model::Parameters &parameters) {
  model::Ring ring = parameters.ring;
  std::vector<KeyPiece> pieces;
  size_t bodies = 0;
  auto addMatrices = [&](KeyPiece::Kind kind, size_t key,
                         const std::vector<simd::Shape> &shapes) {
    size_t index = 0, entries = 0;
    for (simd::Shape shape : shapes) {
      size_t rows = size_t{shape.inputs} * shape.levels;
      pieces.push_back({kind, key, index++, shape, bodies,
                        rows * ring.polynomialSize, entries});
      bodies += rows * ring.polynomialSize;
      entries += rows * shape.outputs;
    }
  };

  for (size_t key = 0; key < parameters.smallKeys.size(); ++key) {
    const model::SmallKey &small = parameters.smallKeys[key];
    size_t size = keySwitchPieceWords * small.keySwitch.levels;
    for (size_t word = 0; word < ring.lweDimension();
         word += keySwitchPieceWords, bodies += size)
      pieces.push_back({KeyPiece::KeySwitch, key, word, {}, bodies, size});
    addMatrices(KeyPiece::Rotation, key, rotationShapes(ring, small));
  }
  if (parameters.trace)
    addMatrices(KeyPiece::Automorphism, 0,
                std::vector(std::countr_zero(ring.polynomialSize),
                            maskShape(ring, *parameters.trace)));
  if (parameters.switchesScheme())
    addMatrices(
        KeyPiece::SchemeSwitch, 0,
        std::vector(ring.glweDimension,
                    maskShape(ring, parameters.selectors->schemeSwitch)));
  if (parameters.switchesPrivately())
    addMatrices(
        KeyPiece::PrivateSwitch, 0,
        std::vector(ring.lweDimension(),
                    ggswShape(ring, parameters.selectors->privateSwitch)));
  return pieces;
}

} // namespace lutsmith::crypto
