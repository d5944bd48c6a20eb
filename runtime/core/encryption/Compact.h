// Lwe ciphertexts that travel as the coefficients of Glwes, in short words.
#pragma once

#include "runtime/core/entities/Ciphertexts.h"

#include <vector>

namespace lutsmith::crypto {

/// Blocks of N ciphertexts, the last maybe fewer. A block is a Glwe's mask and
/// the coefficients of its body that are in use, padded to whole words. With
/// N = 1, a block is one Lwe.
struct CompactLwes {
  model::Ring ring;
  /// Of each coefficient, from 1 to 64.
  uint32_t bits = 0;
  uint64_t count = 0;
  std::vector<uint64_t> words;

  uint64_t blockCount() const;
  /// What `words` must be sized to.
  uint64_t wordCount() const;
  size_t entriesIn(size_t block) const;
  /// Entry i of a block is the coefficient i · stride, as `pack` leaves it.
  size_t strideIn(size_t block) const;

  /// Threads may set different blocks at once, each only once. Noise:
  /// model::compressionVariance, and none at 64 bits.
  void setBlock(size_t block, ConstGlwe ciphertext);
  void expand(Lwe out, size_t index) const;

private:
  uint64_t wordsFor(size_t entries) const;
};

} // namespace lutsmith::crypto
