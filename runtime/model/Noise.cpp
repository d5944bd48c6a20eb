#include "runtime/model/Noise.h"

#include "runtime/model/NoiseTerms.h"
#include "runtime/model/Security.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

namespace lutsmith::model {
namespace {

/// The natural logarithm of erfc(x).
double logErfc(double x) {
  // erfc underflows soon after this, so its asymptotic series takes over.
  constexpr double seriesStart = 25;
  if (x < seriesStart)
    return std::log(std::erfc(x));
  double inverse = 1 / (2 * x * x);
  return -x * x + std::log(std::numbers::inv_sqrtpi / x *
                           (1 - inverse + 3 * inverse * inverse));
}

/// What automorphisms add to the k + 1 rows of one level of a selector, summed
/// over all their coefficients. They leave `spread` times the noise of one
/// step, of which `peaks` have their peak where the secret has its own.
double rowsAfter(PolynomialVariance step, double spread, double peaks,
                 Ring ring, Gadget schemeSwitch) {
  double size = ring.polynomialSize;
  double white = spread * step.white + (spread - peaks) * step.coloured;
  double bodyRow = unluckyKey * 2 * size * spread * step.total();
  double maskRow =
      unluckyKey * size * size * (white + peaks * size * step.coloured / 18) +
      size * schemeSwitchVariance(ring, schemeSwitch);
  return bodyRow + ring.glweDimension * maskRow;
}

/// Each step that parts a polynomial doubles the noise so far, and adds its
/// own.
double spreadOfParting(uint32_t steps) {
  return 0.75 * (powerOfTwo(steps) - 1);
}

double tracedRows(Ring ring, Gadget trace, Selectors selectors) {
  uint32_t partings = selectors.tracedTogetherLog();
  return rowsAfter(automorphismVariance(ring, trace),
                   powerOfTwo(partings) + spreadOfParting(partings),
                   1 + partings, ring, selectors.schemeSwitch);
}

/// The selectors of one polynomial share the coloured noise of its first steps.
/// So a path that meets them all is charged as if it met one that often.
double unpackedRows(Ring ring, Gadget trace, Selectors selectors) {
  PolynomialVariance step = automorphismVariance(ring, trace);
  step.white += freshVariance(ring);
  step.coloured *= selectors.packed;
  // With fewer steps, the spread would not cover the fresh noise.
  uint32_t partings = std::max(2u, selectors.packedLog());
  return rowsAfter(step, spreadOfParting(partings), partings, ring,
                   selectors.schemeSwitch);
}

/// Likewise. The key's noise is in every coefficient; the rounding joins the
/// message, which the rows multiply by the secret.
double privatelySwitchedRows(Ring ring, Gadget gadget) {
  double dimension = ring.lweDimension();
  double keys =
      dimension * gadget.levels * digitMeanSquare(gadget) * freshVariance(ring);
  double rounding = dimension / 2 * roundingVariance(gadget.bits());
  return (dimension + ring.polynomialSize) * keys +
         throughSecret(ring, rounding).total();
}

} // namespace

Gain extractionGain(std::span<const Tap> taps, uint32_t boxes) {
  // spread = the sum over pairs i < j of w_i w_j (box_j - box_i).
  double squares = 0, sum = 0, moment = 0, spread = 0;
  for (const Tap &tap : taps) {
    auto weight = static_cast<double>(tap.weight);
    spread += weight * (sum * tap.box - moment);
    squares += weight * weight;
    sum += weight;
    moment += weight * tap.box;
  }
  return {squares, (squares + sum * sum) / 2 - 2 * spread / boxes};
}

double freshVariance(Ring ring) { return noiseOf(ring).variance(); }

double packingVariance(Ring ring, Gadget trace, uint32_t boxesLog) {
  // An entry meets every automorphism. Between the entries, the last one leaves
  // its noise everywhere, the one before on every other coefficient, and so on.
  PolynomialVariance step = automorphismVariance(ring, trace);
  double box = ring.polynomialSize >> boxesLog;
  return std::countr_zero(ring.polynomialSize) * step.total() +
         unluckyKey * (box - 1) *
             (2 * step.white + box * step.coloured * 2 / 3);
}

static CmuxVariance cmuxOnRows(Ring ring, Gadget gadget, double rows) {
  double digits = gadget.levels * digitMeanSquare(gadget);
  return {digits * throughSecret(ring, 1).total(),
          digits * rows +
              productVariance(ring, gadget, ring.glweDimension + 1).coloured,
          throughSecret(ring, roundingVariance(gadget.bits())).total()};
}

CmuxVariance cmuxVariance(Ring ring, Gadget trace, Selectors selectors) {
  return cmuxOnRows(ring, selectors.gadget,
                    selectors.privateSwitch.levels
                        ? privatelySwitchedRows(ring, selectors.privateSwitch)
                        : tracedRows(ring, trace, selectors));
}

CmuxVariance packedCmuxVariance(Ring ring, Gadget trace, Selectors selectors) {
  return cmuxOnRows(ring, selectors.gadget,
                    unpackedRows(ring, trace, selectors));
}

CmuxVariance directCmuxVariance(Ring ring, Gadget gadget) {
  // Operands may differ by a clear polynomial. At worst its digits are all B/2,
  // three times the mean square, and their spectrum has its peak where the
  // secret has its own: N^2 / π^2, against N / 2 on average.
  PolynomialVariance clear = productVariance(ring, gadget, 1);
  double peak = 2 * ring.polynomialSize / std::pow(std::numbers::pi, 2);
  return {
      0,
      std::max(productVariance(ring, gadget, ring.glweDimension + 1).total(),
               3 * (clear.white + peak * clear.coloured)),
      throughSecret(ring, roundingVariance(gadget.bits())).total()};
}

double log2FailureProbability(double variance, uint32_t precision) {
  if (variance <= 0)
    return -INFINITY;
  double margin = powerOfTwo(-1 - static_cast<int>(precision));
  return logErfc(margin / std::sqrt(2 * variance)) * std::numbers::log2e;
}

double tolerableVariance(double log2Probability, uint32_t precision) {
  if (log2Probability >= 0)
    return INFINITY;
  // ln erfc is concave and below -x^2, so Newton's method descends to the root
  // from the safe side.
  double target = log2Probability * std::numbers::ln2;
  double x = std::sqrt(-target);
  for (double step = x; step > 1e-11 * x; x -= step) {
    double value = logErfc(x);
    step = (target - value) * std::exp(value + x * x) /
           (2 * std::numbers::inv_sqrtpi);
  }
  x *= 1 + 1e-10;
  return powerOfTwo(-3 - 2 * static_cast<int>(precision)) / (x * x);
}

} // namespace lutsmith::model
