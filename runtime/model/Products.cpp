// Noise and time of tensor products, rotated Ggsws and sums of selectors.

#include "runtime/model/CostTerms.h"
#include "runtime/model/NoiseTerms.h"

namespace lutsmith::model {
namespace {

/// One product of two Gaussians passes 86 deviations as often as a Gaussian
/// passes 13.1, at 2^-128. This is the charge for the largest such term.
const double productCharge = cmuxTailCharge(0, 1);
const double sumCharge = cmuxTailCharge(1, 0);

/// Each of the two phases of the lowest frequency has 2 / π^2 of coloured
/// noise's energy.
constexpr double peakShare = 0.203;

} // namespace

SummedSelectorGain summedSelectorGain(uint32_t terms) {
  // The sum m gives (1 - m) c0 + m c1, and is worst with every subtracted bit
  // set. Deviations add, since operands and terms may each be correlated.
  double operands = terms / 2 * 2 + 1;
  return {operands * operands, double(terms) * terms};
}

double ggswRotationVariance(Ring ring, const SmallKey &key, Gadget ggsw) {
  PolynomialVariance row = rotationVariance(ring, key);
  double digits = digitMeanSquare(ggsw) * ring.polynomialSize;
  return digits * (sumCharge * columnsOf(ring) * ggsw.levels * row.total() +
                   productCharge * peakShare * row.coloured) +
         productVariance(ring, ggsw, columnsOf(ring)).coloured +
         throughSecret(ring, roundingVariance(ggsw.bits())).total();
}

double tensorGain() {
  // Equal operands meet equal turns: (σ1 + σ2)^2 <= 2 (V1 + V2).
  return 2 * productCharge * wholeTurnsVariance(maxTensorDimension);
}

double tensorVariance(Ring ring, Gadget trace) {
  double size = ring.polynomialSize;
  // Every coefficient of a packed operand meets turns. The constant one has the
  // noise of each automorphism, and the others that of two on average.
  PolynomialVariance step = automorphismVariance(ring, trace);
  // Rounding has met a permuted secret, so its spectrum has a peak too.
  double peaked = step.coloured +
                  throughSecret(ring, roundingVariance(trace.bits())).coloured;
  double packing =
      productCharge * std::countr_zero(ring.polynomialSize) * step.total() +
      2 * size * sumCharge * step.total() +
      size * unluckyKey * productCharge * peakShare * peaked;
  // The product's own roundings are a thousandth of this, or less.
  return 4 * wholeTurnsVariance(ring.lweDimension()) * packing;
}

double relinearisationVariance(Ring ring, Gadget schemeSwitch) {
  return ring.glweDimension * schemeSwitchVariance(ring, schemeSwitch);
}

Duration ggswAssemblyCost(Ring ring, Gadget ggsw) {
  constexpr int64_t tenthsOfATransform = 12;
  return rounded(columnsOf(ring) * columnsOf(ring) * ggsw.levels *
                 transformTime(ring) * tenthsOfATransform / 10);
}

Duration selectorTermCost(Ring ring, Gadget selector) {
  constexpr Picoseconds perEntry{550};
  return rounded(matrixSize(ring, selector, columnsOf(ring)) * perEntry);
}

Duration tensorProductCost(Ring ring, Gadget trace, Gadget schemeSwitch) {
  Duration packing =
      2 * std::countr_zero(ring.polynomialSize) * automorphismCost(ring, trace);
  Duration entries = rounded(2 * tensorGadget.levels * transformTime(ring));
  Duration unwrapping = 8ns * columnsOf(ring) * ring.polynomialSize;
  return packing + unwrapping +
         columnsOf(ring) * (entries + productCost(ring, tensorGadget, 1)) +
         ring.glweDimension *
             productCost(ring, schemeSwitch, ring.glweDimension);
}

} // namespace lutsmith::model
