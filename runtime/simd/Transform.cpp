#include "runtime/simd/Transform.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

namespace lutsmith::simd {
namespace {

constexpr long double pi = std::numbers::pi_v<long double>;

/// Node j stands for X^m - e^(i · angle). The root, node 1, has the angle π/2;
/// its factors are nodes 2j, with half the angle, and 2j + 1, opposite that.
long double angleOf(size_t node) {
  return node == 1 ? pi / 2 : angleOf(node / 2) / 2 + node % 2 * pi;
}

/// Real and imaginary parts in turn. All but an eighth follow by symmetry.
std::vector<double> rootsOfUnity(size_t count) {
  std::vector<double> parts(2 * count);
  size_t quarter = count / 4;
  for (size_t i = 0; i <= quarter / 2; ++i) {
    long double angle = 2 * pi * i / count;
    parts[2 * i] = parts[2 * (quarter - i) + 1] = std::cos(angle);
    parts[2 * i + 1] = parts[2 * (quarter - i)] = std::sin(angle);
  }
  for (size_t i = quarter; i < count; ++i) {
    parts[2 * i] = -parts[2 * (i - quarter) + 1];
    parts[2 * i + 1] = parts[2 * (i - quarter)];
  }
  return parts;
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
  tabulateMonomials();
}

Transform Transform::ofSize(size_t polynomialSize) {
  thread_local std::optional<Transform> last;
  if (!last || last->size() != polynomialSize)
    last.emplace(activeKernels(), polynomialSize);
  return *last;
}

void Transform::tabulateMonomials() {
  size_t size = polynomialSize, lanes = chosen->lanes, places = lanes * lanes;
  ofUnity = rootsOfUnity(4 * size);
  // The points are the last level of the tree, from node N/2 on.
  auto powerAt = [=](size_t point) {
    return std::lround(angleOf(size / 2 + point) * size / pi);
  };
  for (size_t point = 0; point < size / 2; point += places)
    leafPowers.push_back(powerAt(point));

  ofPlaces.resize(places * places / 2);
  for (size_t place = 0; place < places; ++place) {
    size_t step = powerAt(place) - powerAt(0);
    for (size_t exponent = 0; exponent < 2 * places; ++exponent)
      for (size_t part = 0; part < 2; ++part) {
        // A leaf's places are transposed.
        size_t vector = 2 * (exponent * lanes + place % lanes) + part;
        size_t index = vector * lanes + place / lanes;
        ofPlaces[index / 8].values[index % 8] =
            ofUnity[2 * (step * exponent % (4 * size)) + part];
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
