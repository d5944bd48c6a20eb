// Measures each noise formula that is not already a padded bound, closely
// enough to tell whether its charge covers it.
#include "runtime/model/Charges.h"
#include "runtime/model/Noise.h"
#include "runtime/model/Security.h"
#include "runtime/model/Transport.h"
#include "tests/runtime/crypto/Measure.h"
#include "tests/runtime/crypto/ShortKeys.h"

#include <cmath>
#include <format>
#include <iostream>

namespace lutsmith::crypto {
namespace {

using model::Gadget;
using model::Parameters;
using model::Ring;
using model::Switching;

/// A measured variance over the model's, under many keys.
class Ratios {
public:
  /// Two independent measurements under one key.
  void add(double first, double second) {
    ++keys;
    sum += (first + second) / 2;
    squares += std::pow((first + second) / 2, 2);
    products += first * second;
  }

  double mean() const { return sum / keys; }
  double standardError() const {
    return std::sqrt((squares / keys - mean() * mean()) / (keys - 1));
  }
  /// The relative variance between keys, free of the error of sampling.
  double spread() const {
    return std::max(0.0, products / keys / (mean() * mean()) - 1);
  }

  size_t keys = 0;

private:
  double sum = 0, squares = 0, products = 0;
};

constexpr size_t leastKeys = 100;
constexpr double standardErrors = 4;

/// Draws keys until the mean is known to within `precision`.
template <class Keys = Party, class Measure>
void expectCovered(const std::string &name, const Parameters &parameters,
                   double predicted, double charge, double precision,
                   Measure measure) {
  Ratios ratios;
  while (ratios.keys < leastKeys || ratios.standardError() > precision) {
    Keys keys(parameters);
    double first = measure(keys).variance();
    ratios.add(first / predicted, measure(keys).variance() / predicted);
  }
  double bound = ratios.mean() + standardErrors * ratios.standardError();
  double needed = bound * model::unluckyKeyCharge(ratios.spread());
  std::cout << std::format("{:<52} {:>5} keys  mean {:.3f}  bound {:.3f}  "
                           "spread {:.3f}  needs {:.3f}  charged {:.3f}",
                           name, ratios.keys, ratios.mean(), bound,
                           std::sqrt(ratios.spread()), needed, charge)
            << std::endl;
  EXPECT_LE(needed, charge) << name;
}

/// For noise that stays in a ciphertext.
template <class Keys = Party, class Measure>
void expectCiphertextCovered(const std::string &name,
                             const Parameters &parameters, double predicted,
                             Measure measure) {
  expectCovered<Keys>(name + " " + describe(parameters.ring), parameters,
                      predicted, model::ciphertextCharge(parameters.ring),
                      0.005, measure);
}

/// The shortest keys differ most from each other.
uint32_t leastDimension(Rotating way) {
  return model::blockLengthOf(way) > 1 ? model::minBlockKeyDimension
                                       : model::minSecureDimension;
}

Parameters withSelectors(Ring ring, model::Selectors selectors,
                         std::optional<Gadget> trace = {}) {
  return {ring, {}, trace, selectors, {}};
}

TEST(Charges, CoverFreshEncryptions) {
  for (Ring ring : {Ring{3, 512}, Ring{1, 4096}})
    expectCiphertextCovered<SecretKey>(
        "fresh", {ring, {}, {}, {}, {}}, model::freshVariance(ring),
        [](SecretKey &secret) { return freshErrors(secret, 2000); });
}

TEST(Charges, CoverKeySwitches) {
  constexpr Ring ring{5, 256};
  // The key's noise leads, both parts are alike, the input's rounding leads,
  // and in the ring the rounding of the key's spectra does.
  for (Switching switching : {Switching::Expanded, Switching::InRing})
    for (auto [dimension, gadget] : {std::pair{704u, Gadget{1, 14}},
                                     {704, {3, 4}},
                                     {704, {4, 2}},
                                     {1296, {8, 4}}}) {
      model::SmallKey key{dimension, gadget, {8, 1}, 0, switching};
      expectCovered(
          std::format("key switch{} n{}{}",
                      switching == Switching::InRing ? " in the ring" : "",
                      dimension, describe(gadget)),
          {ring, {key}, {}, {}, {}}, model::keySwitchVariance(ring, key),
          model::keySwitchCharge(ring, key), 0.0025,
          [](Party &party) { return switchingErrors(party, 100); });
    }
}

TEST(Charges, CoverRoundings) {
  constexpr uint32_t resolutionLog = 12;
  constexpr Ring ring{5, 256};
  // Boxes end at whole steps, so the body's rounding causes no failure, and the
  // model leaves it out.
  const double ofBody = std::ldexp(1.0 / 12, -2 * int(resolutionLog));
  for (Rotating rotating :
       {Rotating::InBlocksOf4, Rotating::InBlocksOf3, Rotating::InBlocksOf2,
        Rotating::Singly, Rotating::ByAutomorphisms}) {
    Parameters parameters =
        shortKey(rotating, leastDimension(rotating), ring, {8, 1});
    expectCovered<SecretKey>(
        "modulus switch, " + nameOfRotating({rotating, 0}), parameters,
        model::modulusSwitchVariance(parameters.smallKeys[0], resolutionLog) +
            ofBody,
        model::modulusSwitchCharge(parameters.smallKeys[0]), 0.0005,
        [](SecretKey &secret) {
          return modulusSwitchErrors(secret, resolutionLog, 50000);
        });
  }
  constexpr model::Compression compression{13, false};
  Parameters keyless{ring, {}, {}, {}, {}};
  expectCovered("compression", keyless,
                model::compressionVariance(keyless, compression),
                model::roundingCharge, 0.001, [&](Party &party) {
                  return compressionErrors(party, compression, 1, 10000);
                });
}

class RotationCharges : public testing::TestWithParam<Rotating> {
protected:
  /// The sum of all boxes is the extraction that depends most on the key.
  void expectRotationCovered(const std::string &term, Ring ring, Gadget gadget,
                             uint32_t boxes = 1, uint32_t extensionLog = 0) {
    Parameters parameters =
        shortKey(GetParam(), leastDimension(GetParam()), ring, gadget);
    std::vector<model::Tap> taps;
    for (uint32_t box = 0; box < boxes; ++box)
      taps.push_back({box, 0, 1});
    expectCiphertextCovered(
        nameOfRotating({GetParam(), 0}) + ": " + term + describe(gadget),
        parameters,
        tapVariance(model::rotationVariance(ring, parameters.smallKeys[0]),
                    taps, boxes),
        [&](Party &party) {
          return tapErrors(rotationErrors(party, extensionLog, 16), taps,
                           boxes);
        });
  }
};

INSTANTIATE_TEST_SUITE_P(
    All, RotationCharges,
    testing::Values(Rotating::Singly, Rotating::InPairs, Rotating::InTriples,
                    Rotating::InQuadruples, Rotating::ByAutomorphisms,
                    Rotating::InBlocksOf2, Rotating::InBlocksOf3,
                    Rotating::InBlocksOf4, Rotating::InCompactBlocksOf4),
    nameOfRotating);

TEST_P(RotationCharges, CoverEachTerm) {
  expectRotationCovered("key", {2, 256, -30}, {16, 1});
  expectRotationCovered("rounding", {2, 256, -60}, {16, 1});
  expectRotationCovered("wide rounding", {2, 256, -60}, {7, 2});
  expectRotationCovered("narrow words", {2, 256, -60}, {16, 2});
  expectRotationCovered("floating point", {2, 256, -62}, {24, 2});
  expectRotationCovered("all", {1, 2048}, {23, 1});
  if (GetParam() == Rotating::InCompactBlocksOf4)
    expectRotationCovered("narrow masks", {2, 1024, -62}, {20, 1});
  expectRotationCovered("16 taps", {2, 256, -60}, {16, 1}, 16);
  if (model::canExtend(GetParam()))
    expectRotationCovered("extended", {2, 256, -60}, {16, 1}, 1, 2);
}

TEST(Charges, CoverCmuxes) {
  for (auto [ring, gadget] :
       {std::pair<Ring, Gadget>{{3, 512}, {16, 2}}, {{1, 2048}, {14, 1}}}) {
    model::CmuxVariance cmux = model::directCmuxVariance(ring, gadget);
    expectCiphertextCovered(
        "CMux" + describe(gadget), withSelectors(ring, {gadget, {}}),
        cmux.keys + cmux.rounding,
        [](Party &party) { return directCmuxErrors(party, 64); });
  }
  for (Gadget gadget : {Gadget{22, 2}, Gadget{12, 2}}) {
    Ring ring{2, 256, -50};
    model::Selectors selectors{{3, 9}, {}, gadget};
    model::CmuxVariance cmux = model::cmuxVariance(ring, {}, selectors);
    expectCiphertextCovered(
        "private key switch" + describe(gadget), withSelectors(ring, selectors),
        cmux.keys + cmux.rounding,
        [](Party &party) { return liftedCmuxErrors(party, 8); });
  }
}

TEST(Charges, CoverARotatedGgsw) {
  // The rows' noise is charged for heavy tails, so the rounding is closest.
  constexpr Ring ring{2, 256, -60};
  constexpr Gadget gadget{4, 2};
  Parameters parameters = shortKey(Rotating::Singly, 16, ring, {15, 2});
  parameters.selectors = {gadget, {}};
  expectCiphertextCovered(
      "rotated Ggsw", parameters,
      model::ggswRotationVariance(ring, parameters.smallKeys[0], gadget),
      [](Party &party) { return rotatedGgswErrors(party, true, 8); });
}

TEST(Charges, CoverTheOperandsOfATensorProduct) {
  constexpr Ring ring{2, 256, -60};
  constexpr uint32_t precision = 4;
  constexpr uint64_t offset = uint64_t{1} << 46;
  expectCiphertextCovered(
      "tensor product", withSelectors(ring, {{4, 4}, {22, 2}}, Gadget{14, 3}),
      std::ldexp(2 * std::pow(turns(offset), 2), 2 * precision) *
          model::wholeTurnsVariance(ring.lweDimension()),
      [](Party &party) {
        return productErrors(party, precision, false, 400, offset);
      });
}

} // namespace
} // namespace lutsmith::crypto
