#include "runtime/simd/Transform.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lutsmith::simd {
namespace {

/// Node j stands for X^m - e^(i · angle). The root, node 1, has the angle π/2;
/// its factors are nodes 2j, with half the angle, and 2j + 1, opposite that.
long double angleOf(size_t node) {
  constexpr long double pi = std::numbers::pi_v<long double>;
  return node == 1 ? pi / 2 : angleOf(node / 2) / 2 + node % 2 * pi;
}

} // namespace

Transform::Transform(const Kernels &kernels, size_t polynomialSize)
    : chosen(&kernels), polynomialSize(polynomialSize) {
  size_t lanes = kernels.lanes, leaves = polynomialSize / 2 / lanes / lanes;
  auto set = [](std::vector<CacheLine> &table, size_t real, size_t imaginary,
                long double angle) {
    table[real / 8].values[real % 8] = static_cast<double>(std::cos(angle));
    table[imaginary / 8].values[imaginary % 8] =
        static_cast<double>(std::sin(angle));
  };

  ofNodes.resize(4 * leaves);
  for (size_t node = 1; node < 2 * leaves; ++node)
    for (size_t power = 0; power < 8; ++power) {
      size_t index = 2 * (8 * node + power);
      set(ofNodes, index, index + 1, angleOf(node) * power / 8);
    }

  ofLanes.resize(polynomialSize / 8);
  for (size_t leaf = 0; leaf < leaves; ++leaf)
    for (size_t lane = 0; lane < lanes; ++lane) {
      long double angle = angleOf((leaves + leaf) * lanes + lane);
      for (size_t power = 1; power < lanes; ++power) {
        size_t index = 2 * lanes * (leaf * (lanes - 1) + power - 1) + lane;
        set(ofLanes, index, index + lanes, angle * power / lanes);
      }
    }
}

size_t Transform::scratchSize(Shape shape) const {
  size_t rows = shape.inputs * shape.levels, lanes = chosen->lanes;
  size_t spectra = std::max<size_t>(rows, shape.outputs);
  return spectra * (polynomialSize + spectrumPadding) +
         rows * 2 * lanes * lanes + shape.levels * polynomialSize / 2;
}

} // namespace lutsmith::simd
