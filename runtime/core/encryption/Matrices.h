// Seeded matrices of Glwe rows, one row for each input polynomial and level:
// the evaluation keys, and the selectors that a client encrypts.
#pragma once

#include "runtime/core/arithmetic/SecretProduct.h"

#include <functional>

namespace lutsmith::crypto {

/// Gives, in a polynomial of zeros, what a matrix multiplies its `input` by.
using MatrixMessage =
    std::function<void(std::span<uint64_t> message, size_t input)>;

/// The MatrixMessage of a Ggsw of `bit`.
void writeGgswMessage(std::span<uint64_t> message, size_t input, uint64_t bit,
                      const SecretKey &secret);

/// Adds the bodies of the rows to zeros. Noise: model::freshVariance.
void encryptMatrix(std::span<uint64_t> bodies, simd::Shape shape,
                   const MatrixMessage &writeMessage, model::Ring ring,
                   const SecretProduct &secretProduct, Generator &masks,
                   Generator &noise);

/// Whole Glwes, from their bodies and the same masks.
void restoreMasks(std::span<uint64_t> rows, std::span<const uint64_t> bodies,
                  Generator &masks, model::Ring ring);

/// Into Fourier form, from the same masks. Returns the last row.
Array<uint64_t> expandMatrix(double *matrix, simd::Shape shape,
                             std::span<const uint64_t> bodies, Generator &masks,
                             const EvaluationKeys &keys);

/// Selectors that the client encrypts itself, so that the server needs no key.
/// Their bodies take model::givenSelectorBytes.
struct SeededSelectors : SeededBodies {};

/// With fresh seeds on every call, whole or packed as the parameters say.
/// Noise: model::directCmuxVariance or model::packedCmuxVariance.
SeededSelectors encryptSelectors(const SecretKey &secret,
                                 std::span<const uint64_t> bits);

/// The Glwe of packed selectors that has this number. With 2^d places, level j
/// of its selector i is the coefficient (i · levels + j) · N / 2^d, over 2^d.
Array<uint64_t> packedSelectors(const SeededSelectors &selectors, size_t number,
                                model::Ring ring);

/// Of those that are whole.
void expandSelector(Ggsw out, const SeededSelectors &selectors, size_t index,
                    const EvaluationKeys &keys);

} // namespace lutsmith::crypto
