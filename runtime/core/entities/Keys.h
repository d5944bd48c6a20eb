// The client's secret, and the server's keys as they travel and as they work.
#pragma once

#include "runtime/core/entities/Ciphertexts.h"
#include "runtime/core/random/Generator.h"
#include "runtime/platform/Memory.h"
#include "runtime/simd/Transform.h"

#include <vector>

namespace lutsmith::crypto {

/// Every key bit derives from one secret seed, which is all there is to store.
class SecretKey {
public:
  explicit SecretKey(model::Parameters parameters,
                     const Seed &seed = Seed::fresh())
      : keyParameters(std::move(parameters)), secretSeed(seed) {
    model::checkParameters(keyParameters);
    addKey(keyParameters.ring.lweDimension(), 1);
    for (const model::SmallKey &key : keyParameters.smallKeys)
      addKey(key.dimension, key.blockLength());
  }

  const model::Parameters &parameters() const { return keyParameters; }
  const Seed &seed() const { return secretSeed; }
  /// k polynomials of zeros and ones; also the key of every Lwe.
  std::span<const uint64_t> ringKey() const { return bits.front(); }
  std::span<const uint64_t> smallKey(size_t index) const {
    return bits[index + 1];
  }

private:
  void addKey(size_t dimension, uint32_t blockLength);

  model::Parameters keyParameters;
  Seed secretSeed;
  std::vector<SecretArray<uint64_t>> bits;
};

/// Ciphertexts as they travel: a public seed stands for their masks.
struct SeededBodies {
  Seed seed;
  std::vector<uint64_t> bodies;
};

/// All evaluation keys. The bodies take exactly model::evaluationKeyBytes.
struct SeededKeys : SeededBodies {};

/// The key of a key switch: a row for each mask word and level.
struct SwitchingKey {
  /// It may differ from the parameters, by LUTSMITH_KEY_SWITCH.
  model::Switching held;
  Array<uint32_t> bodies;
  /// If Expanded, the rows, each padded to smallLweSize words. If InRing,
  /// spectra in the order of RingSwitching.cpp, like the bodies. Else empty.
  Array<uint32_t> masks;
  /// Where the masks of its first piece come from.
  Seed seed;
  size_t firstStream;
};

/// The key switch into one small key, and the rotation out of it.
struct BootstrapKey {
  SwitchingKey keySwitch;
  /// The matrices of rotationShapes, back to back, or each as a block.
  Array<double> rotation;
  /// The last rows of the first k matrices, which encrypt zero to within a
  /// rounding. Sanitising uses them as a public key. The first also gives a
  /// clear table a random mask: the digits of a bare table have a peak in their
  /// spectrum, whose floating-point error the secret would amplify.
  std::vector<Array<uint64_t>> encryptedZeros;
};

/// Mask, body and padding to whole cache lines.
inline size_t smallLweSize(const model::SmallKey &key) {
  return (key.dimension + 16) / 16 * 16;
}

/// Never written after expansion, so threads may share them.
struct EvaluationKeys {
  model::Parameters parameters;
  /// The kernels whose Fourier order the keys are in.
  simd::Transform transform;
  std::vector<BootstrapKey> bootstrap;
  /// A matrix for each X -> X^g, with g = 3, 5, 9, ..., N + 1.
  Array<double> automorphisms;
  /// For each polynomial of the secret, its products with all of them.
  Array<double> schemeSwitch;
  /// The table of a circuit bootstrap: one box, with half of each power of the
  /// selectors' gadget in its slots.
  std::vector<uint64_t> selectorTable;
  /// A Ggsw of each bit of the ring's secret, as Glwes.
  Array<uint64_t> privateSwitch;
};

} // namespace lutsmith::crypto
