// The server restores the keys' masks from their seed, and puts each key in the
// form that its kernel reads.
#include "runtime/core/keys/KeyGeneration.h"

#include "runtime/core/encryption/Matrices.h"
#include "runtime/core/entities/KeyLayout.h"
#include "runtime/core/switching/Switching.h"
#include "runtime/model/Cost.h"
#include "runtime/model/Rotating.h"
#include "runtime/platform/Errors.h"

#include <algorithm>
#include <bit>
#include <ranges>

namespace lutsmith::crypto {
namespace {

using model::Switching;

/// key.switching, unless the environment chooses between Expanded and Seeded.
Switching heldAs(const model::SmallKey &key) {
  const char *setting = std::getenv("LUTSMITH_KEY_SWITCH");
  std::string name = setting ? setting : "";
  if (!name.empty() && name != "expanded" && name != "seeded")
    fail<std::invalid_argument>(
        "LUTSMITH_KEY_SWITCH is '", name,
        "'; unset it, or choose from: expanded, seeded");
  if (name.empty() || key.switching == Switching::InRing)
    return key.switching;
  return name == "seeded" ? Switching::Seeded : Switching::Expanded;
}

size_t switchingMaskWords(model::Ring ring, const model::SmallKey &key) {
  size_t rows = size_t{ring.lweDimension()} * key.keySwitch.levels;
  if (key.switching == Switching::InRing)
    return rows / model::smallRingSize * key.dimension;
  return heldAs(key) == Switching::Expanded ? rows * smallLweSize(key) : 0;
}

/// Empty for other keys, which are as large as their pieces.
Array<double> blocksOf(const model::SmallKey &key, const EvaluationKeys &keys) {
  if (key.blockLength() == 1)
    return {};
  simd::BlockShape block = blockShape(keys.parameters.ring, key);
  return Array<double>(model::groupsOf(key) * keys.transform.blockSize(block));
}

/// Where a piece in Fourier form goes.
Array<double> &matricesOf(EvaluationKeys &keys, const KeyPiece &piece) {
  return piece.kind == KeyPiece::Rotation ? keys.bootstrap[piece.key].rotation
         : piece.kind == KeyPiece::Automorphism ? keys.automorphisms
                                                : keys.schemeSwitch;
}

EvaluationKeys allocateKeys(const model::Parameters &parameters,
                            const Seed &seed, std::span<const KeyPiece> pieces,
                            const simd::Kernels &kernels) {
  model::Ring ring = parameters.ring;
  EvaluationKeys keys{
      parameters, {kernels, ring.polynomialSize}, {}, {}, {}, {}, {}};
  for (const KeyPiece &piece : pieces)
    if (piece.kind == KeyPiece::KeySwitch && piece.index == 0) {
      const model::SmallKey &key = parameters.smallKeys[piece.key];
      keys.bootstrap.push_back(
          {{heldAs(key),
            Array<uint32_t>(ring.lweDimension() * key.keySwitch.levels),
            Array<uint32_t>(switchingMaskWords(ring, key)), seed,
            size_t(&piece - pieces.data())},
           blocksOf(key, keys),
           std::vector<Array<uint64_t>>(ring.glweDimension)});
    }
  // The last piece of each key tells how large the whole is.
  for (const KeyPiece &piece : pieces | std::views::reverse) {
    size_t size = piece.firstEntry * ring.polynomialSize +
                  piece.bodyCount * piece.shape.outputs;
    if (piece.kind == KeyPiece::PrivateSwitch) {
      if (keys.privateSwitch.size() == 0)
        keys.privateSwitch = Array<uint64_t>(size);
    } else if (piece.kind != KeyPiece::KeySwitch &&
               matricesOf(keys, piece).size() == 0) {
      matricesOf(keys, piece) = Array<double>(size);
    }
  }
  if (parameters.liftsSelectors())
    keys.selectorTable = selectorTableOf(parameters.selectors->gadget);
  return keys;
}

void expandSwitchingPiece(EvaluationKeys &keys, const KeyPiece &piece,
                          Generator &masks, std::span<const uint64_t> bodies) {
  const model::SmallKey &small = keys.parameters.smallKeys[piece.key];
  SwitchingKey &key = keys.bootstrap[piece.key].keySwitch;
  if (key.held == Switching::InRing)
    return expandRingPiece(key, small, piece.index, masks, bodies);
  size_t first = piece.index * small.keySwitch.levels;
  size_t size = smallLweSize(small);
  std::ranges::copy(bodies, &key.bodies[first]);
  if (key.held == Switching::Seeded)
    return;
  for (size_t row = first; row < first + bodies.size(); ++row) {
    std::span<uint32_t> words(&key.masks[row * size], size);
    masks.fill(words.first(small.dimension));
    std::ranges::fill(words.subspan(small.dimension), 0);
  }
}

double *placeOf(EvaluationKeys &keys, const KeyPiece &piece) {
  return &matricesOf(keys, piece)[piece.firstEntry * keys.transform.size()];
}

void expandRotationPiece(EvaluationKeys &keys, const KeyPiece &piece,
                         Generator &masks, std::span<const uint64_t> bodies) {
  model::Ring ring = keys.parameters.ring;
  const model::SmallKey &key = keys.parameters.smallKeys[piece.key];
  const simd::Transform &transform = keys.transform;
  BootstrapKey &own = keys.bootstrap[piece.key];
  auto expandTo = [&](double *matrix) {
    Array<uint64_t> lastRow =
        expandMatrix(matrix, piece.shape, bodies, masks, keys);
    if (piece.index < ring.glweDimension)
      own.encryptedZeros[piece.index] = std::move(lastRow);
  };
  if (key.blockLength() > 1) {
    simd::BlockShape block = blockShape(ring, key);
    Array<double> matrices(transform.matrixSize(piece.shape));
    expandTo(matrices.data());
    return transform.arrangeBlock(
        block, &own.rotation[piece.index * transform.blockSize(block)],
        matrices.data(), groupBits(key, piece.index));
  }
  expandTo(placeOf(keys, piece));
  if (key.unfolding() > 1) {
    simd::Shape shape = ggswShape(ring, key.rotation);
    uint32_t bits = groupBits(key, piece.index);
    Array<double> scratch(transform.arrangingSize(shape, bits));
    transform.arrangeGroup(shape, bits, placeOf(keys, piece), scratch.data());
  }
}

} // namespace

uint64_t expandedKeyBytes(const model::Parameters &parameters) {
  uint64_t bytes = 0;
  for (const model::SmallKey &key : parameters.smallKeys)
    bytes += sizeof(uint32_t) * switchingMaskWords(parameters.ring, key);
  for (const KeyPiece &piece : keyPieces(parameters))
    bytes += piece.bodyCount * (piece.kind == KeyPiece::KeySwitch
                                    ? sizeof(uint32_t)
                                    : sizeof(double) * piece.shape.outputs);
  return bytes;
}

EvaluationKeys expandKeys(const model::Parameters &parameters, const Seed &seed,
                          std::span<const uint64_t> bodies,
                          const ParallelFor &parallelFor,
                          const simd::Kernels &kernels) {
  model::checkParameters(parameters);
  uint64_t needed = model::evaluationKeyBytes(parameters).count;
  if (bodies.size_bytes() != needed)
    fail<std::invalid_argument>("the evaluation keys have ",
                                bodies.size_bytes(),
                                " bytes, but their parameters need ", needed);
  std::vector<KeyPiece> pieces = keyPieces(parameters);
  EvaluationKeys keys = allocateKeys(parameters, seed, pieces, kernels);
  parallelFor(pieces.size(), [&](size_t index) {
    const KeyPiece &piece = pieces[index];
    Generator masks(seed, index);
    auto own = bodies.subspan(piece.firstBody, piece.bodyCount);
    if (piece.kind == KeyPiece::KeySwitch)
      expandSwitchingPiece(keys, piece, masks, own);
    else if (piece.kind == KeyPiece::PrivateSwitch)
      restoreMasks(
          std::span(keys.privateSwitch)
              .subspan(piece.firstEntry * parameters.ring.polynomialSize),
          own, masks, parameters.ring);
    else if (piece.kind == KeyPiece::Rotation)
      expandRotationPiece(keys, piece, masks, own);
    else
      expandMatrix(placeOf(keys, piece), piece.shape, own, masks, keys);
  });
  return keys;
}

} // namespace lutsmith::crypto
