#include "runtime/algorithms/KeyGeneration.h"

#include "runtime/algorithms/Matrices.h"
#include "runtime/algorithms/Polynomial.h"
#include "runtime/algorithms/RotationKey.h"
#include "runtime/entities/KeyLayout.h"
#include "runtime/model/Cost.h"
#include "runtime/model/Security.h"

#include <algorithm>
#include <numeric>

namespace lutsmith::crypto {
namespace {

/// Fills the bodies of one piece.
struct PieceWriter {
  const SecretKey &secret;
  const SecretProduct &secretProduct;
  const KeyPiece &piece;
  Generator masks, noise;
  std::span<uint64_t> bodies;

  void writeKeySwitch() {
    const model::SmallKey &key = secret.parameters().smallKeys[piece.key];
    std::span<const uint64_t> small = secret.smallKey(piece.key);
    noise.addNoise(bodies, model::noiseOf(key).variance(),
                   model::smallModulusLog);
    std::vector<uint32_t> mask(key.dimension);
    for (size_t row = 0; row < bodies.size(); ++row) {
      masks.fill(std::span(mask));
      size_t word = piece.index + row / key.keySwitch.levels;
      uint64_t power =
          gadgetPower(key.keySwitch.baseLog, row % key.keySwitch.levels) >> 32;
      bodies[row] = static_cast<uint32_t>(
          std::inner_product(mask.begin(), mask.end(), small.begin(),
                             bodies[row] + secret.ringKey()[word] * power));
    }
  }

  void writeMatrix() {
    encryptMatrix(bodies, piece.shape,
                  std::bind_front(&PieceWriter::writeMessage, this),
                  secret.parameters().ring, secretProduct, masks, noise);
  }

  void writeMessage(std::span<uint64_t> message, size_t input) const {
    model::Ring ring = secret.parameters().ring;
    size_t size = message.size();
    const uint64_t *key = secret.ringKey().data();
    if (piece.kind == KeyPiece::Rotation) {
      writeRotationMessage(message, input, piece, secret);
    } else if (piece.kind == KeyPiece::Automorphism) {
      substitute(message.data(), key + input * size,
                 automorphismExponent(piece.index), size);
      std::ranges::transform(message, message.begin(), std::negate());
    } else {
      SecretArray<uint64_t> factor(ring.lweDimension());
      std::ranges::fill(factor, 0);
      std::copy_n(key + piece.index * size, size, &factor[input * size]);
      secretProduct.addTo(message, factor);
    }
  }
};

} // namespace

void serialFor(size_t count, const std::function<void(size_t)> &piece) {
  for (size_t index = 0; index < count; ++index)
    piece(index);
}

SeededKeys generateKeys(const SecretKey &secret,
                        const ParallelFor &parallelFor) {
  const model::Parameters &parameters = secret.parameters();
  SeededKeys keys{Seed::fresh(), {}};
  keys.bodies.resize(model::evaluationKeyBytes(parameters) / sizeof(uint64_t));
  Seed noiseSeed = Seed::fresh();
  SecretProduct secretProduct(secret);
  std::vector<KeyPiece> pieces = keyPieces(parameters);
  parallelFor(pieces.size(), [&](size_t index) {
    const KeyPiece &piece = pieces[index];
    // Until it is complete, a body shows its noise.
    SecretArray<uint64_t> bodies(piece.bodyCount);
    std::ranges::fill(bodies, 0);
    PieceWriter writer{
        secret, secretProduct, piece, {keys.seed, index}, {noiseSeed, index},
        bodies};
    if (piece.kind == KeyPiece::KeySwitch)
      writer.writeKeySwitch();
    else
      writer.writeMatrix();
    std::ranges::copy(bodies, &keys.bodies[piece.firstBody]);
  });
  return keys;
}

} // namespace lutsmith::crypto
