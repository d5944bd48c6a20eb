// The tail of a path of CMuxes, by importance sampling. A selector that is used
// r times adds √r · X · Y, for its error X and its digits Y, both Gaussian.
#include "runtime/model/Noise.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <random>

namespace lutsmith::model {
namespace {

/// So many selectors, each used so often.
struct Uses {
  uint32_t selectors, each;
};
using Path = std::vector<Uses>;

/// The tilt t at which the mean of the noise is `bound`.
double tiltFor(const Path &path, double bound, uint32_t reuse) {
  double low = 0, high = 1 / std::sqrt(reuse);
  for (int step = 0; step < 60; ++step) {
    double tilt = (low + high) / 2, mean = 0;
    for (auto [selectors, each] : path)
      mean += 1.0 * selectors * each * tilt / (1 - each * tilt * tilt);
    (mean < bound ? low : high) = tilt;
  }
  return low;
}

uint32_t reuseOf(const Path &path) {
  return std::ranges::max(path, {}, &Uses::each).each;
}

/// Given the digits, the noise is Gaussian. They are drawn as large as they are
/// when it passes the bound, and each draw is weighted by its true likelihood.
double log2Tail(const Path &path, double bound) {
  constexpr int draws = 40'000;
  double tilt = tiltFor(path, bound, reuseOf(path)), total = 0;
  std::mt19937_64 random(1);
  for (int draw = 0; draw < draws; ++draw) {
    double variance = 0, logWeight = 0;
    for (auto [selectors, each] : path) {
      double shrink = 1 - each * tilt * tilt;
      double squares =
          std::chi_squared_distribution<>(selectors)(random) / shrink;
      variance += each * squares;
      logWeight -= (selectors * std::log(shrink) + (1 - shrink) * squares) / 2;
    }
    // A margin of 1/2 is that of precision 0.
    total +=
        std::exp2(logWeight * std::numbers::log2e +
                  log2FailureProbability(variance / (4 * bound * bound), 0));
  }
  return std::log2(total / draws);
}

double log2TailAsCharged(const Path &path, uint32_t reuse) {
  constexpr double deviations = 13.1087;
  uint32_t depth = 0;
  for (auto [selectors, each] : path)
    depth += selectors * each;
  return log2Tail(path, deviations * std::sqrt(cmuxTailCharge(depth, reuse)));
}

TEST(CmuxTail, IsSampledAsTheClosedFormsGiveIt) {
  // Two products add up to a Laplace distribution.
  EXPECT_NEAR(log2Tail({{2, 1}}, 90), -90 * std::numbers::log2e, 0.1);
  EXPECT_NEAR(log2Tail({{2, 9}}, 270), -90 * std::numbers::log2e, 0.1);
}

TEST(CmuxTail, IsCoveredHoweverSelectorsAreReused) {
  for (uint32_t reuse : {1, 2, 7, 64})
    for (uint32_t most : {1, 2, 3, 8, 40, 200, 2000})
      for (Uses others :
           {Uses{0, 1}, Uses{1, (reuse + 1) / 2}, Uses{30, 1}, Uses{3000, 1}}) {
        Path path{{most, reuse}};
        if (others.selectors)
          path.push_back(others);
        EXPECT_LT(log2TailAsCharged(path, reuse), -128)
            << most << " selectors " << reuse << " times, and "
            << others.selectors << " " << others.each << " times";
      }
}

TEST(CmuxTail, WouldNotBeCoveredIfReuseWereIgnored) {
  EXPECT_GT(log2TailAsCharged({{1, 7}}, 1), -64);
}

} // namespace
} // namespace lutsmith::model
