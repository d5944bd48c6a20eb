// Conversions of a ciphertext to another key, or to another modulus.
#pragma once

#include "runtime/core/entities/Workspace.h"

namespace lutsmith::crypto {

/// Writes smallLweSize words for each input, back to back, in one pass over the
/// key. Noise: model::keySwitchVariance.
void keySwitch(std::span<uint32_t> out, std::span<const ConstLwe> inputs,
               size_t key, const EvaluationKeys &keys);

/// Rounds a small ciphertext (mask, then body) in place to 2^`resolutionLog`
/// steps a turn, such that its phase is rounded down. Noise:
/// model::modulusSwitchVariance.
void modulusSwitch(std::span<uint32_t> ciphertext, uint32_t resolutionLog,
                   const model::SmallKey &key);

/// As modulusSwitch, but every word of the mask becomes odd, as a rotation by
/// automorphisms needs.
void modulusSwitchToOdd(std::span<uint32_t> ciphertext, uint32_t resolutionLog);

/// For each of the Lwes in `inputs`, of phase m, writes k + 1 Glwes, of phases
/// -S_i · m and then m. It takes one pass over the key.
void switchPrivately(std::span<uint64_t> out, std::span<const uint64_t> inputs,
                     const EvaluationKeys &keys);

/// The scheme switch: sum -= S_index · term. Noise:
/// model::schemeSwitchVariance.
void subtractTimesSecret(Glwe sum, ConstGlwe term, size_t index,
                         const EvaluationKeys &keys, Workspace &workspace);

/// A balanced digit of one word, recoded as in runtime/simd/Decomposition.h.
/// Words from a 32-bit accumulator often round from a tie. Those at odd places
/// round down, or the secret would add up the bias.
inline int64_t digitOf(ConstLwe input, size_t word, uint32_t baseLog,
                       size_t level) {
  int64_t sign = word % 2 ? -1 : 1;
  int64_t field = static_cast<int64_t>(sign * input[word] << (baseLog * level));
  return sign * (((field >> (63 - baseLog)) + 1) >> 1);
}

/// Turns the masks of the rows of a piece's previous mask word, all levels back
/// to back, into those of `word`.
void advanceRowMasks(std::span<uint32_t> rowMasks, size_t word,
                     const model::SmallKey &key, Generator &masks);

// The parts of a key switch in the ring, which RingSwitching.cpp explains.

/// The polynomials lie back to back.
void multiplyByX(std::span<uint32_t> polynomials);

/// For the piece that starts at the mask word `firstWord`.
void expandRingPiece(SwitchingKey &key, const model::SmallKey &small,
                     size_t firstWord, Generator &masks,
                     std::span<const uint64_t> bodies);

/// Subtracts the weighted rows from `out`, which is as for keySwitch.
void subtractRingRows(std::span<uint32_t> out, std::span<const ConstLwe> inputs,
                      size_t key, const EvaluationKeys &keys);

} // namespace lutsmith::crypto
