// Which build of the kernels runs, and its tables for polynomials of one size.
#pragma once

#include "runtime/simd/Kernels.h"

#include <span>
#include <string_view>
#include <vector>

namespace lutsmith::simd {

/// Those that this CPU runs, slowest first.
std::span<const Kernels *const> supportedKernels();

/// The last of `supported` for an empty name. Throws std::invalid_argument if
/// the name is not among them.
const Kernels &
kernelsNamed(std::string_view name,
             std::span<const Kernels *const> supported = supportedKernels());

/// kernelsNamed(the environment's LUTSMITH_SIMD), remembered.
const Kernels &activeKernels();

class Transform {
public:
  Transform(const Kernels &kernels, size_t polynomialSize);
  /// With the active kernels. Each thread keeps its last, since in WebAssembly
  /// the tables take longer to make than most arguments take to encrypt.
  static Transform ofSize(size_t polynomialSize);

  const Kernels &kernels() const { return *chosen; }
  /// Of the polynomials.
  size_t size() const { return polynomialSize; }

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
  /// Doubles enough to arrange a group: one leaf of each matrix.
  size_t arrangingSize(Shape shape, uint32_t bits) const {
    return matrixSize(shape) / polynomialSize * 2 * chosen->lanes *
               chosen->lanes
           << bits;
  }
  void arrangeGroup(Shape shape, uint32_t bits, double *matrices,
                    double *scratch) const {
    chosen->arrangeGroup(roots(), shape, bits, matrices, scratch);
  }
  void sumGroup(Shape shape, Group group, const double *matrices,
                double *sum) const {
    chosen->sumGroup(roots(), shape, group, matrices, sum);
  }

  /// In doubles.
  size_t spectrumSize() const { return polynomialSize + spectrumPadding; }
  size_t blockSize(BlockShape block) const {
    return chosen->blockSize(polynomialSize, block);
  }
  size_t scratchSize(const BlockStep &step) const {
    return chosen->stepScratchSize(step);
  }

  void arrangeBlock(BlockShape block, double *out, const double *matrices,
                    uint32_t count) const {
    chosen->arrangeBlock(roots(), block, out, matrices, count);
  }
  void openPolynomial(double *spectrum, const uint64_t *words) const {
    chosen->openPolynomial(roots(), spectrum, words);
  }
  void closePolynomial(uint64_t *words, double *spectrum) const {
    chosen->closePolynomial(roots(), words, spectrum);
  }
  void stepBlock(const BlockStep &step, double *scratch) const {
    chosen->stepBlock(roots(), step, scratch);
  }

private:
  struct alignas(64) CacheLine {
    double values[8];
  };

  /// `count` vectors. A lane holds e^(iπ/2N) to the power exponentOf(vector,
  /// lane).
  template <class ExponentOf>
  std::vector<CacheLine> tabulate(size_t count, size_t lanes,
                                  ExponentOf exponentOf) const;

  Roots roots() const {
    return {polynomialSize,         ofNodes.front().values,
            ofLanes.front().values, ofShifts.front().values,
            ofUnity.data(),         leafPowers.data(),
            ofPlaces.front().values};
  }

  const Kernels *chosen;
  size_t polynomialSize;
  std::vector<double> ofUnity;
  std::vector<CacheLine> ofNodes, ofLanes, ofShifts, ofPlaces;
  std::vector<uint32_t> leafPowers;
};

} // namespace lutsmith::simd
