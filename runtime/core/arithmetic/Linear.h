// Operations that need no key and add no noise.
#pragma once

#include "runtime/core/entities/Ciphertexts.h"
#include "runtime/simd/Transform.h"

namespace lutsmith::crypto {

/// sum += weight · term, word by word, for any length and alignment.
void multiplyAdd(std::span<uint64_t> sum, std::span<const uint64_t> term,
                 int64_t weight,
                 const simd::Kernels &kernels = simd::activeKernels());

/// out = X^exponent · in, for any exponent. They must not overlap.
void rotate(Glwe out, ConstGlwe in, size_t exponent, model::Ring ring);

/// The coefficient of X^position, which continues with X^N = -1.
void sampleExtract(Lwe out, ConstGlwe in, size_t position, model::Ring ring);

/// A Glwe whose constant coefficient has the Lwe's phase. Its others are noise.
void embed(Glwe out, ConstLwe in, model::Ring ring);

/// out = X^exponent · in, for one polynomial. They must not overlap.
inline void rotatePolynomial(uint64_t *__restrict out, const uint64_t *in,
                             size_t exponent, size_t size) {
  size_t shift = exponent & (size - 1);
  uint64_t flip = exponent & size ? ~uint64_t{0} : 0;
  for (size_t i = 0; i < shift; ++i)
    out[i] = flip - (in[size - shift + i] ^ flip);
  for (size_t i = shift; i < size; ++i)
    out[i] = (in[i - shift] ^ flip) - flip;
}

} // namespace lutsmith::crypto
