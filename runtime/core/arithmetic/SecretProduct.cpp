#include "runtime/core/arithmetic/SecretProduct.h"

namespace lutsmith::crypto {

/// Masks are multiplied in three limbs. A limb's product is below 2^40, so the
/// transform's error is far too small to change how it rounds.
constexpr uint32_t limbBits = 22;

SecretProduct::SecretProduct(const SecretKey &secret)
    : SecretProduct(
          simd::Transform::ofSize(secret.parameters().ring.polynomialSize),
          secret.ringKey()) {}

SecretProduct::SecretProduct(simd::Transform given,
                             std::span<const uint64_t> factors)
    : transform(std::move(given)),
      shape{uint32_t(factors.size() / transform.size()), 1, limbBits, 1},
      spectra(transform.matrixSize(shape)) {
  SecretArray<double> scratch(transform.scratchSize(shape));
  for (size_t i = 0; i < shape.inputs; ++i)
    transform.setEntry(shape, spectra.data(), i, 0,
                       &factors[i * transform.size()], scratch.data());
}

void SecretProduct::addTo(std::span<uint64_t> out,
                          std::span<const uint64_t> masks) const {
  SecretArray<double> scratch(transform.scratchSize(shape));
  auto sum = SecretArray<uint64_t>::zeros(out.size());
  SecretArray<uint64_t> limb(masks.size());
  // By Horner's rule. The kernel takes the top digit, which is the limb plus
  // the bit below it, and so the signed limbs add up to the word. A last bit
  // of one keeps the kernel from breaking ties.
  for (int shift = 2 * limbBits; shift >= 0; shift -= limbBits) {
    int gap = 64 - static_cast<int>(limbBits) - shift;
    for (size_t i = 0; i < masks.size(); ++i)
      limb[i] = (gap < 0 ? masks[i] >> -gap : masks[i] << gap) | 1;
    for (uint64_t &word : sum)
      word <<= limbBits;
    transform.multiply(simd::Product<uint64_t>{shape, spectra.data(),
                                               sum.data(), sum.data(),
                                               limb.data()},
                       scratch.data());
  }
  for (size_t i = 0; i < out.size(); ++i)
    out[i] += sum[i];
}

} // namespace lutsmith::crypto
