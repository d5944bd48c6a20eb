#include "runtime/model/Sanitization.h"

#include "runtime/model/CostTerms.h"
#include "runtime/model/NoiseTerms.h"

#include <cmath>

namespace lutsmith::model {
namespace {

// The sum of the squares of a polynomial's noise passes so many times its mean
// with probability under 2^-128, by the bound of Laurent and Massart, "Adaptive
// Estimation of a Quadratic Functional by Model Selection".

/// For 256 independent coefficients; more would allow less.
constexpr double whiteEnergyTail = 2.9;
/// Two fifths of its energy lie in one frequency. The bound gives 42.5 for the
/// mean key, and the rest is for a key whose own peak is higher.
constexpr double colouredEnergyTail = 56;

} // namespace

uint32_t precisionOf(std::span<const uint64_t> table) {
  uint64_t bits = uint64_t{1} << 63;
  for (uint64_t phase : table)
    bits |= phase;
  return modulusLog - std::countr_zero(bits);
}

double mixingFloodVariance(Ring ring, const SmallKey &key, uint32_t precision) {
  auto [white, coloured] = rotationVariance(ring, key);
  double energy = ring.polynomialSize *
                  (whiteEnergyTail * white + colouredEnergyTail * coloured);
  return mixingVariance * powerOfTwo(2 * precision) * energy;
}

// The key holder sees the noise, which is a linear hint about the draws. If the
// body's draw is as large as the rest of that noise, half of each other draw's
// variance stays hidden, and a quarter can be split off as a plain LWE sample:
// Kim, Lee, Seo and Song, "Toward Practical Lattice-based Proof of Knowledge
// from Hint-MLWE".
RerandomizationDraws rerandomizationDraws(Ring ring, const SmallKey &key) {
  double factors = 8 * smoothingVariance, mask = 4 * freshVariance(ring);
  // Each encryption of zero may be off by the gadget's last power.
  double zerosNorm =
      std::sqrt(whiteEnergyTail * ring.lweDimension() * freshVariance(ring)) +
      std::sqrt(ring.glweDimension) * powerOfTwo(-int(key.rotation.bits()));
  return {factors, mask,
          factors * zerosNorm * zerosNorm + mask * ring.lweDimension()};
}

double rerandomizationVariance(Ring ring, const SmallKey &key) {
  return 2 * rerandomizationDraws(ring, key).body;
}

double sanitizedVariance(Ring ring, const SmallKey &key, uint32_t precision) {
  return 2 * mixingFloodVariance(ring, key, precision) +
         rerandomizationVariance(ring, key);
}

Duration sanitizationCost(Ring ring) {
  // Each exact product takes three passes, and a draw from a table is slowest.
  int64_t products = 3 * columnsOf(ring) * (2 * columnsOf(ring) + 2);
  constexpr Duration perMaskWord = 40ns, perTableDraw = 70ns;
  Duration draws =
      perMaskWord * ring.lweDimension() + perTableDraw * ring.polynomialSize;
  return rounded(products * 2 * transformTime(ring)) + draws;
}

} // namespace lutsmith::model
