// One set of kernels, prepared for polynomials of one size.
#pragma once

#include "runtime/simd/Dispatch.h"

#include <vector>

namespace lutsmith::simd {

class Transform {
public:
  Transform(const Kernels &kernels, size_t polynomialSize);

  const Kernels &kernels() const { return *chosen; }

  /// In doubles.
  size_t matrixSize(Shape shape) const {
    return polynomialSize * shape.inputs * shape.levels * shape.outputs;
  }
  /// Doubles enough for any call below with this shape.
  size_t scratchSize(Shape shape) const;

  void setEntry(Shape shape, double *matrix, size_t row, size_t column,
                const uint64_t *polynomial, double *scratch) const {
    chosen->setEntry(roots(), shape, matrix, row, column, polynomial, scratch);
  }
  void multiply(const Product<uint32_t> &product, double *scratch) const {
    chosen->multiplyNarrow(roots(), product, scratch);
  }
  void multiply(const Product<uint64_t> &product, double *scratch) const {
    chosen->multiplyWide(roots(), product, scratch);
  }

private:
  struct alignas(64) CacheLine {
    double values[8];
  };

  Roots roots() const {
    return {polynomialSize, ofNodes.front().values, ofLanes.front().values};
  }

  const Kernels *chosen;
  size_t polynomialSize;
  std::vector<CacheLine> ofNodes, ofLanes;
};

} // namespace lutsmith::simd
