#include "runtime/simd/Transform.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

namespace lutsmith::simd {
namespace {

constexpr long double pi = std::numbers::pi_v<long double>;

/// Node j stands for X^m - e^(iπ/2N)^this. The root, node 1, has X^(N/2) - i;
/// its factors are nodes 2j, with half the angle, and 2j + 1, opposite that.
size_t angleOf(size_t node, size_t polynomialSize) {
  return node == 1 ? polynomialSize
                   : angleOf(node / 2, polynomialSize) / 2 +
                         node % 2 * 2 * polynomialSize;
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

template <class ExponentOf>
std::vector<Transform::CacheLine>
Transform::tabulate(size_t count, size_t lanes, ExponentOf exponentOf) const {
  std::vector<CacheLine> table((2 * count * lanes + 7) / 8);
  for (size_t vector = 0; vector < count; ++vector)
    for (size_t lane = 0; lane < lanes; ++lane) {
      size_t exponent = exponentOf(vector, lane) % (4 * polynomialSize);
      for (size_t part = 0; part < 2; ++part) {
        size_t index = (2 * vector + part) * lanes + lane;
        table[index / 8].values[index % 8] = ofUnity[2 * exponent + part];
      }
    }
  return table;
}

Transform::Transform(const Kernels &kernels, size_t polynomialSize)
    : chosen(&kernels), polynomialSize(polynomialSize),
      ofUnity(rootsOfUnity(4 * polynomialSize)) {
  size_t lanes = kernels.lanes, places = lanes * lanes;
  size_t leaves = polynomialSize / 2 / places, turn = 4 * polynomialSize;
  ofNodes = tabulate(8 * leaves, 1, [&](size_t index, size_t) {
    return index < 8 ? 0 : angleOf(index / 8, polynomialSize) / 8 * (index % 8);
  });
  for (size_t leaf = 0; leaf < leaves; ++leaf)
    leafPowers.push_back(angleOf(leaves + leaf, polynomialSize) / places / 2);

  // Negative angles wrap, which the size of a turn divides.
  auto placeOf = [&](size_t vector, size_t lane) {
    return (powerOfOutput(vector % lanes, lanes) * lanes - lane) *
           (turn / places);
  };
  auto pointOf = [&](size_t leaf, size_t vector, size_t lane) {
    return 2 * leafPowers[leaf] + placeOf(vector, lane);
  };
  size_t roots = lanes - 1;
  ofLanes = tabulate(2 * roots * leaves, lanes, [&](size_t index, size_t lane) {
    size_t point = pointOf(index / roots / 2, 0, lane),
           power = index % roots + 1;
    bool isSecond = index / roots % 2;
    return point * (isSecond ? (lane + power) % lanes - lane : lanes * power);
  });
  ofShifts = tabulate(leaves * lanes, lanes, [&](size_t vector, size_t lane) {
    return pointOf(vector / lanes, vector, lane) * lane;
  });
  ofPlaces =
      tabulate(2 * places * lanes, lanes, [&](size_t vector, size_t lane) {
        return placeOf(vector, lane) / 2 * (vector / lanes);
      });
}

Transform Transform::ofSize(size_t polynomialSize) {
  thread_local std::optional<Transform> last;
  if (!last || last->size() != polynomialSize)
    last.emplace(activeKernels(), polynomialSize);
  return *last;
}

size_t Transform::scratchSize(Shape shape) const {
  size_t rows = shape.inputs * shape.levels, lanes = chosen->lanes;
  size_t spectra = std::max<size_t>(rows, shape.outputs);
  return spectra * spectrumSize() + rows * 2 * lanes * lanes +
         shape.levels * polynomialSize / 2;
}

} // namespace lutsmith::simd
