// Scratch memory, so that no algorithm allocates at each of its steps.
#pragma once

#include "runtime/core/entities/Keys.h"

namespace lutsmith::crypto {

/// Grows to the largest request, and keeps nothing when it does.
template <class T> class Scratch {
public:
  std::span<T> take(size_t size) {
    if (storage.size() < size)
      storage = Array<T>(size);
    return {storage.data(), size};
  }

private:
  Array<T> storage;
};

/// One for each thread, kept between calls; only rotations that are handed over
/// get a new one. It starts empty and serves any keys.
struct Workspace {
  Scratch<double> spectra;
  Scratch<double> accumulators;
  Scratch<double> groupSums;
  Scratch<uint32_t> smallLwes;
  Scratch<uint32_t> order;
  Scratch<uint32_t> narrowGlwes;
  Scratch<uint64_t> glwes;
  Scratch<uint64_t> temporary;
  Scratch<uint64_t> selectorRows;

  /// For the transform's calls with this shape.
  double *scratchFor(simd::Shape shape, const EvaluationKeys &keys) {
    return spectra.take(keys.transform.scratchSize(shape)).data();
  }
  void multiply(const simd::Product<uint64_t> &product,
                const EvaluationKeys &keys) {
    keys.transform.multiply(product, scratchFor(product.shape, keys));
  }
};

} // namespace lutsmith::crypto
