#include "runtime/algorithms/KeyGeneration.h"

#include "runtime/algorithms/Matrices.h"
#include "runtime/entities/Ciphertexts.h"
#include "runtime/entities/RotationLayout.h"
#include "runtime/model/Cost.h"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <string>

namespace lutsmith::crypto {
namespace {

EvaluationKeys allocateKeys(const model::Parameters &parameters,
                            const simd::Kernels &kernels) {
  model::Ring ring = parameters.ring;
  EvaluationKeys keys{parameters, {kernels, ring.polynomialSize}, {}, {}, {},
                      {}};
  for (const model::SmallKey &key : parameters.smallKeys) {
    size_t rotationSize = 0;
    for (simd::Shape shape : rotationShapes(ring, key))
      rotationSize += keys.transform.matrixSize(shape);
    keys.bootstrap.push_back(
        {Array<uint32_t>(smallLweSize(key) * ring.lweDimension() *
                         key.keySwitch.levels),
         Array<double>(rotationSize),
         {}});
  }
  auto matrices = [&](size_t count, model::Gadget gadget) {
    return Array<double>(count *
                         keys.transform.matrixSize(maskShape(ring, gadget)));
  };
  if (parameters.trace)
    keys.automorphisms =
        matrices(std::countr_zero(ring.polynomialSize), *parameters.trace);
  if (parameters.switchesScheme())
    keys.schemeSwitch =
        matrices(ring.glweDimension, parameters.selectors->schemeSwitch);
  if (parameters.liftsSelectors()) {
    model::Gadget gadget = parameters.selectors->gadget;
    keys.selectorTable.resize(std::bit_ceil(gadget.levels));
    for (size_t level = 0; level < gadget.levels; ++level)
      keys.selectorTable[level] = gadgetPower(gadget.baseLog, level) / 2;
  }
  return keys;
}

void expandKeySwitch(EvaluationKeys &keys, const KeyPiece &piece,
                     Generator &masks, std::span<const uint64_t> bodies) {
  const model::SmallKey &key = keys.parameters.smallKeys[piece.key];
  size_t size = smallLweSize(key);
  uint32_t *row = &keys.bootstrap[piece.key]
                       .keySwitch[piece.index * key.keySwitch.levels * size];
  for (uint64_t body : bodies) {
    masks.fill(std::span(row, key.dimension));
    row[key.dimension] = static_cast<uint32_t>(body);
    std::fill(row + key.dimension + 1, row + size, 0);
    row += size;
  }
}

void expandPiece(EvaluationKeys &keys, const KeyPiece &piece, Generator &masks,
                 std::span<const uint64_t> bodies) {
  Array<double> &matrices =
      piece.kind == KeyPiece::Rotation ? keys.bootstrap[piece.key].rotation
      : piece.kind == KeyPiece::Automorphism ? keys.automorphisms
                                             : keys.schemeSwitch;
  Array<uint64_t> lastRow = expandMatrix(
      &matrices[piece.firstEntry * keys.parameters.ring.polynomialSize],
      piece.shape, bodies, masks, keys);
  if (piece.kind == KeyPiece::Rotation && piece.index == 0)
    keys.bootstrap[piece.key].blank = std::move(lastRow);
}

} // namespace

EvaluationKeys expandKeys(const model::Parameters &parameters, const Seed &seed,
                          std::span<const uint64_t> bodies,
                          const ParallelFor &parallelFor,
                          const simd::Kernels &kernels) {
  model::checkParameters(parameters);
  uint64_t needed = model::evaluationKeyBytes(parameters);
  if (bodies.size_bytes() != needed)
    throw std::invalid_argument(
        "the evaluation keys have " + std::to_string(bodies.size_bytes()) +
        " bytes, but their parameters need " + std::to_string(needed));
  EvaluationKeys keys = allocateKeys(parameters, kernels);
  std::vector<KeyPiece> pieces = keyPieces(parameters);
  parallelFor(pieces.size(), [&](size_t index) {
    const KeyPiece &piece = pieces[index];
    Generator masks(seed, index);
    auto own = bodies.subspan(piece.firstBody, piece.bodyCount);
    if (piece.kind == KeyPiece::KeySwitch)
      expandKeySwitch(keys, piece, masks, own);
    else
      expandPiece(keys, piece, masks, own);
  });
  return keys;
}

} // namespace lutsmith::crypto
