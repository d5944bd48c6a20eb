// The variance of the noise that each primitive adds, in turns squared.
//
// A bootstrap gives a wrong answer if the noise at its input exceeds half the
// gap between messages. With 4 bits and a padding bit, that is 2^-6 turns. To
// fail less often than 2^-128, it must be 13.1 standard deviations, so the
// input, the key switch and the modulus switch share a variance of 2^-19.4.
// tests/runtime compares every formula with real ciphertexts.
#pragma once

#include "runtime/model/Parameters.h"

#include <span>

namespace lutsmith::model {

/// The variance of a polynomial's coefficient. Coloured noise has been
/// multiplied by the secret, whose mean is 1/2, so its coefficients at distance
/// j correlate as 1/2 - j/N.
struct PolynomialVariance {
  double white = 0;
  double coloured = 0;

  double total() const { return white + coloured; }
};

/// One term of an extraction: `weight` times the accumulator's coefficient
/// `slot` of box `box`.
struct Tap {
  uint32_t box = 0;
  uint32_t slot = 0;
  int64_t weight = 0;

  auto operator<=>(const Tap &) const = default;
};

/// What a sum of taps multiplies each part of a PolynomialVariance by.
struct Gain {
  double white = 0;
  double coloured = 0;
};

/// For distinct taps, sorted, each with box < `boxes`, the number that the
/// polynomial is cut into. Takes time linear in the taps.
Gain extractionGain(std::span<const Tap> taps, uint32_t boxes);

/// Of a fresh encryption under the ring's key.
double freshVariance(Ring ring);

double keySwitchVariance(Ring ring, const SmallKey &key);

/// Of the mean-compensated switch to 2^`resolutionLog` steps a turn:
/// resolutionLog = log2(2N) + log2(extension) - θ. It is proportional to the
/// key's dimension.
double modulusSwitchVariance(const SmallKey &key, uint32_t resolutionLog);

/// Whether a key with this gadget, if not in blocks, has accumulators of 32
/// bits.
bool hasNarrowAccumulator(Gadget rotation);

/// Of the accumulator after a blind rotation, extended or not.
PolynomialVariance rotationVariance(Ring ring, const SmallKey &key);

/// A bound on what packing adds to any coefficient, even when each of
/// 2^`boxesLog` or more entries is then spread over its box. If they are not
/// spread, `boxesLog` may be log2 N.
double packingVariance(Ring ring, Gadget trace, uint32_t boxesLog = 1);

/// One CMux adds perRotated · V + keys + rounding, V being the variance of the
/// extraction that its selector was made from. The first two are the noise of
/// the selector's rows, G.
struct CmuxVariance {
  double perRotated = 0;
  double keys = 0;
  double rounding = 0;
};
/// `trace` counts only if there is no private key switch.
CmuxVariance cmuxVariance(Ring ring, Gadget trace, Selectors selectors);
/// With a selector that the client encrypted, whatever the operands.
CmuxVariance directCmuxVariance(Ring ring, Gadget gadget);
/// The same, if the client packed it with others.
CmuxVariance packedCmuxVariance(Ring ring, Gadget trace, Selectors selectors);

/// What a CMux multiplies variances by, on a selector that is the sum of
/// `terms` others with alternating signs: that of its operands, and its own.
struct SummedSelectorGain {
  double operands = 1;
  double own = 1;
};
SummedSelectorGain summedSelectorGain(uint32_t terms);

/// What an encrypted table gains from a Ggsw that `key` has rotated, in place
/// of rotationVariance. It includes a charge for heavy tails.
double ggswRotationVariance(Ring ring, const SmallKey &key, Gadget ggsw);

/// Of the whole turns in an operand's phase, which multiply the noise of the
/// other. Each key bit is a half away from the mean that is compensated.
inline double wholeTurnsVariance(uint32_t lweDimension) {
  return (lweDimension / 4.0 + 1) / 12;
}

/// A tensor product at precision p has the variance 4^p times this:
/// tensorGain · (the operands' variances) + tensorVariance, and then
/// relinearisationVariance more. All include a charge for heavy tails, and the
/// first holds for every ring up to maxTensorDimension. An operand may be read
/// by several products, or be both operands of one.
double tensorGain();
double tensorVariance(Ring ring, Gadget trace);
double relinearisationVariance(Ring ring, Gadget schemeSwitch);

/// How many times G to charge for a path of `depth` CMuxes that uses no
/// selector more than `reuse` times. The noise is a sum of few products of
/// Gaussians, so its tail is heavier than its variance tells.
inline double cmuxTailCharge(uint32_t depth, uint32_t reuse) {
  // Chosen so that the exact tail of any number of such products is below
  // 2^-128. At worst, reuse leaves depth / reuse of them, each that much
  // larger.
  constexpr double perCmux = 1.3, perReuse = 48;
  return perCmux * depth + perReuse * reuse;
}

/// log2 of the probability that Gaussian noise leaves the box of a message
/// whose neighbours are 2^-`precision` away. Accurate far below 2^-1000.
double log2FailureProbability(double variance, uint32_t precision);

/// The largest variance at which that is at most `log2Probability`.
double tolerableVariance(double log2Probability, uint32_t precision);

} // namespace lutsmith::model
