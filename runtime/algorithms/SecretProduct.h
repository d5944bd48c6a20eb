// Exact products with the ring's secret key.
#pragma once

#include "runtime/entities/Keys.h"

namespace lutsmith::crypto {

class SecretProduct {
public:
  explicit SecretProduct(const SecretKey &secret);

  /// out += the sum of masks[i] · S_i over the k polynomials. Threads may call
  /// this at once.
  void addTo(std::span<uint64_t> out, std::span<const uint64_t> masks) const;

private:
  simd::Transform transform;
  simd::Shape shape;
  SecretArray<double> spectra;
};

} // namespace lutsmith::crypto
