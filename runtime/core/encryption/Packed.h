// Fresh Lwe ciphertexts that are the coefficients of Glwes. They travel in as
// few bytes as any others, but share their masks, so a weighted sum of up to N
// of them is one product of polynomials.
#pragma once

#include "runtime/core/entities/Workspace.h"

namespace lutsmith::crypto {

/// Ciphertext i is the coefficient i mod N of block i / N, whose mask is that
/// stream of the seed.
struct PackedLwes : SeededBodies {
  model::Ring ring;

  void expand(Lwe out, size_t index) const;
};

/// With fresh seeds on every call. Noise: model::freshVariance.
PackedLwes encryptPacked(const SecretKey &secret,
                         std::span<const uint64_t> phases);

/// The masks of packed ciphertexts, in Fourier form.
class PackedMasks {
public:
  /// Each mask is cut into limbs of so many bits, and so is each weight. Their
  /// products are then so far within a double that they come out exact.
  static constexpr uint32_t limbBits = 16, limbs = model::modulusLog / limbBits;

  PackedMasks(const PackedLwes &lwes, const EvaluationKeys &keys,
              Workspace &workspace);

  /// The mask of a weighted sum. It is quickest with the terms in order.
  class Sum {
  public:
    Sum(const PackedMasks &masks, Workspace &workspace);
    void add(size_t index, int64_t weight);
    /// The very words that adding the expanded ciphertexts would give.
    void finish(std::span<uint64_t> mask);

  private:
    void multiplyBlock();

    const PackedMasks &masks;
    Workspace &workspace;
    size_t block = 0;
    /// The polynomial that the block is multiplied by, and the sum of products.
    Array<uint64_t> weights, total;
  };

private:
  const EvaluationKeys &keys;
  model::Ring ring = keys.parameters.ring;
  simd::Shape shape{1, limbs *ring.glweDimension, limbBits, 1};
  /// A matrix for each block.
  Array<double> spectra;
};

} // namespace lutsmith::crypto
