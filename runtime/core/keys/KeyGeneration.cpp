// Every evaluation key encrypts some function of the secret under the secret:
// a rotation's key the bits of a small key, an automorphism's key the permuted
// secret, and so on. Only the bodies are kept, since a seed gives the masks.
#include "runtime/core/keys/KeyGeneration.h"

#include "runtime/core/arithmetic/Linear.h"
#include "runtime/core/encryption/Matrices.h"
#include "runtime/core/entities/KeyLayout.h"
#include "runtime/core/switching/Switching.h"
#include "runtime/model/Cost.h"
#include "runtime/model/Security.h"

#include <algorithm>
#include <numeric>

namespace lutsmith::crypto {
namespace {

/// Whether the first `count` bits are those of `pattern`, without a branch.
uint64_t matches(const uint64_t *bits, size_t count, uint64_t pattern) {
  uint64_t all = 1;
  for (size_t i = 0; i < count; ++i)
    all &= ~(bits[i] ^ pattern >> i);
  return all;
}

/// Of a Ggsw of X^bit = (1 - bit) + X · bit.
void writePowerMessage(std::span<uint64_t> message, size_t input, uint64_t bit,
                       const SecretKey &secret) {
  auto term = SecretArray<uint64_t>::zeros(message.size());
  writeGgswMessage(term, input, bit, secret);
  rotatePolynomial(message.data(), term.data(), 1, message.size());
  writeGgswMessage(term, input, 1 - bit, secret);
  std::ranges::transform(message, term, message.begin(), std::plus());
}

/// For the key that switches back after X -> X^exponent.
void writeAutomorphismMessage(std::span<uint64_t> message, size_t input,
                              size_t exponent, const SecretKey &secret) {
  simd::activeKernels().substitute(message.data(),
                                   &secret.ringKey()[input * message.size()],
                                   exponent, message.size());
  std::ranges::transform(message, message.begin(), std::negate());
}

void writeRotationMessage(std::span<uint64_t> message, size_t input,
                          const KeyPiece &piece, const SecretKey &secret) {
  model::Ring ring = secret.parameters().ring;
  const model::SmallKey &key = secret.parameters().smallKeys[piece.key];
  std::span<const uint64_t> bits = secret.smallKey(piece.key);
  if (key.rotating != model::Rotating::ByAutomorphisms) {
    size_t columns = piece.shape.outputs;
    const uint64_t *group = &bits[piece.index * key.groupSize()];
    uint64_t bit =
        key.blockLength() > 1
            ? group[input / columns]
            : matches(group, groupBits(key, piece.index), input / columns + 1);
    writeGgswMessage(message, input % columns, bit, secret);
  } else if (piece.index < key.dimension) {
    writePowerMessage(message, input, bits[piece.index], secret);
  } else {
    size_t code = piece.index - key.dimension + 1;
    writeAutomorphismMessage(message, input, exponentOfCode(code, ring),
                             secret);
  }
}

/// The MatrixMessage of any piece but a key switch.
void writeKeyMessage(std::span<uint64_t> message, size_t input,
                     const KeyPiece &piece, const SecretKey &secret,
                     const SecretProduct &secretProduct) {
  std::span<const uint64_t> key = secret.ringKey();
  size_t size = message.size();
  if (piece.kind == KeyPiece::Rotation) {
    writeRotationMessage(message, input, piece, secret);
  } else if (piece.kind == KeyPiece::PrivateSwitch) {
    writeGgswMessage(message, input, key[piece.index], secret);
  } else if (piece.kind == KeyPiece::Automorphism) {
    writeAutomorphismMessage(message, input, automorphismExponent(piece.index),
                             secret);
  } else {
    auto factor = SecretArray<uint64_t>::zeros(key.size());
    std::copy_n(&key[piece.index * size], size, &factor[input * size]);
    secretProduct.addTo(message, factor);
  }
}

/// Each mask word of the input has a row for each level: a small ciphertext of
/// its key bit times that power. Adds their bodies to zeros, indexed [mask
/// word][level].
void encryptSwitchingPiece(std::span<uint64_t> bodies, const KeyPiece &piece,
                           const SecretKey &secret, Generator &masks,
                           Generator &noise) {
  const model::SmallKey &key = secret.parameters().smallKeys[piece.key];
  auto [baseLog, levels] = key.keySwitch;
  std::span<const uint64_t> small = secret.smallKey(piece.key);
  noise.addNoise(bodies, model::noiseOf(key).variance(),
                 model::smallModulusLog);
  std::vector<uint32_t> wordMasks(levels * key.dimension);
  for (size_t word = 0; word < keySwitchPieceWords; ++word) {
    advanceRowMasks(wordMasks, word, key, masks);
    for (size_t level = 0; level < levels; ++level) {
      uint64_t &body = bodies[word * levels + level];
      body += secret.ringKey()[piece.index + word] *
              (gadgetPower(baseLog, level) >> 32);
      body = std::inner_product(small.begin(), small.end(),
                                &wordMasks[level * key.dimension],
                                static_cast<uint32_t>(body), std::plus(),
                                std::multiplies<uint32_t>());
    }
  }
}

} // namespace

SeededKeys generateKeys(const SecretKey &secret,
                        const ParallelFor &parallelFor) {
  const model::Parameters &parameters = secret.parameters();
  SeededKeys keys{Seed::fresh(), {}};
  keys.bodies.resize(model::evaluationKeyBytes(parameters).words());
  Seed noiseSeed = Seed::fresh();
  SecretProduct secretProduct(secret);
  std::vector<KeyPiece> pieces = keyPieces(parameters);
  parallelFor(pieces.size(), [&](size_t index) {
    const KeyPiece &piece = pieces[index];
    // Until it is complete, a body shows its noise.
    auto bodies = SecretArray<uint64_t>::zeros(piece.bodyCount);
    Generator masks(keys.seed, index), noise(noiseSeed, index);
    auto writeMessage = [&](std::span<uint64_t> message, size_t input) {
      writeKeyMessage(message, input, piece, secret, secretProduct);
    };
    if (piece.kind == KeyPiece::KeySwitch)
      encryptSwitchingPiece(bodies, piece, secret, masks, noise);
    else
      encryptMatrix(bodies, piece.shape, writeMessage, parameters.ring,
                    secretProduct, masks, noise);
    std::ranges::copy(bodies, &keys.bodies[piece.firstBody]);
  });
  return keys;
}

} // namespace lutsmith::crypto
