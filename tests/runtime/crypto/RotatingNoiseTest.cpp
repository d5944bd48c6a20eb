// The noise of unfolded rotations and those by automorphisms, one term at a
// time. Short keys differ much in how many ones they have, which the tolerances
// allow for.
#include "runtime/core/switching/Switching.h"
#include "runtime/model/Cost.h"
#include "tests/runtime/crypto/Measure.h"
#include "tests/runtime/crypto/ShortKeys.h"

#include <algorithm>
#include <cmath>

namespace lutsmith::crypto {
namespace {

using model::Gadget;
using model::Ring;

/// Every unfolding ends in a short group.
constexpr uint32_t shortDimension = 203;

/// A term of the noise, and parameters in which it leads.
struct Term {
  const char *name;
  Ring ring;
  Gadget gadget;
};

constexpr Term ofKey{"key", {2, 256, -40}, {12, 3}};
constexpr Term ofRounding{"rounding", {2, 256, -60}, {16, 1}};
constexpr Term ofTransform{"transform", {2, 256, -62}, {24, 2}};

class RotatingNoise : public testing::TestWithParam<Rotating> {
protected:
  Party partyFor(Term term,
                 const simd::Kernels &kernels = simd::activeKernels()) const {
    return Party(shortKey(GetParam(), shortDimension, term.ring, term.gadget),
                 kernels);
  }
};

INSTANTIATE_TEST_SUITE_P(
    All, RotatingNoise,
    testing::Values(Rotating::InPairs, Rotating::InTriples,
                    Rotating::InQuadruples, Rotating::ByAutomorphisms,
                    Rotating::InBlocksOf2, Rotating::InBlocksOf3,
                    Rotating::InBlocksOf4, Rotating::InCompactBlocksOf4),
    nameOfRotating);

Errors coefficientErrors(const std::vector<Words> &polynomials) {
  Errors errors;
  for (const Words &polynomial : polynomials)
    for (uint64_t error : polynomial)
      errors.addPhase(error);
  return errors;
}

TEST_P(RotatingNoise, AgreesWithTheModel) {
  for (Term term :
       {ofKey, ofRounding, Term{"wide rounding", {2, 256, -60}, {7, 2}},
        Term{"ties", {2, 256, -60}, {10, 3}},
        Term{"narrow words", {2, 256, -60}, {16, 2}},
        Term{"all", {1, 2048}, {22, 1}}}) {
    Party party = partyFor(term);
    EXPECT_TRUE(agrees(coefficientErrors(rotationErrors(party, 0, 64)),
                       heldRotationVariance(party.keys).total(), 0.4, 1.8))
        << term.name;
  }
}

TEST_P(RotatingNoise, OfFloatingPointInEveryBuild) {
  for (const simd::Kernels *kernels : simd::supportedKernels()) {
    Party party = partyFor(ofTransform, *kernels);
    EXPECT_TRUE(agrees(coefficientErrors(rotationErrors(party, 0, 32)),
                       heldRotationVariance(party.keys).total(), 0.3, 1.6))
        << kernels->name;
  }
}

TEST_P(RotatingNoise, OfTapsHasTheRightColour) {
  constexpr uint32_t boxes = 16;
  // Colour multiplies the first by four, and halves the second.
  std::vector<model::Tap> cases[] = {{}, {{3, 0, 1}, {4, 0, -1}}};
  for (uint32_t box = 0; box < boxes; ++box)
    cases[0].push_back({box, 0, 1});
  for (Term term : {ofKey, ofRounding}) {
    Party party = partyFor(term);
    std::vector<Words> rotations = rotationErrors(party, 0, 128);
    for (const std::vector<model::Tap> &taps : cases)
      EXPECT_TRUE(agrees(
          tapErrors(rotations, taps, boxes),
          tapVariance(heldRotationVariance(party.keys), taps, boxes), 0.4, 1.9))
          << term.name << ", " << taps.size() << " taps";
  }
}

TEST_P(RotatingNoise, IsIndependentWhenJobsShareEverything) {
  const uint64_t zero = 0;
  for (Term term : {ofKey, ofRounding, ofTransform}) {
    Party party = partyFor(term);
    std::vector<Words> accumulators(model::chunkSize,
                                    Words(glweSize(party.ring)));
    std::vector<Words> each, sums;
    while (sums.size() < 24) {
      Words input = randomWords(lweSize(party.ring));
      std::vector<BootstrapJob> jobs;
      for (Words &accumulator : accumulators)
        jobs.push_back(
            {.input = input, .table = {&zero, 1}, .accumulator = accumulator});
      bootstrap(jobs, 0, party.keys, party.workspace);
      Words &sum = sums.emplace_back(party.ring.polynomialSize);
      for (const Words &accumulator : accumulators)
        std::ranges::transform(sum,
                               each.emplace_back(party.glwePhases(accumulator)),
                               sum.begin(), std::plus());
    }
    EXPECT_TRUE(agrees(coefficientErrors(each),
                       heldRotationVariance(party.keys).total(), 0.3, 1.6))
        << term.name;
    // Equal noise would make this 16.
    EXPECT_TRUE(agrees(coefficientErrors(sums),
                       model::chunkSize * coefficientErrors(each).variance(),
                       0.5, 2))
        << term.name;
  }
}

/// Trivial inputs all read one coefficient of the encryption that they start
/// from, whose phase is zero only to within a rounding.
TEST(Noise, OfRotationsByOneAmountHasNoBias) {
  constexpr size_t count = 1024;
  const uint64_t zero = 0;
  // The bias is a multiple of the first key bit.
  std::optional<Party> party;
  while (!party || party->secret.smallKey(0)[0] == 0)
    party.emplace(
        shortKey(Rotating::Singly, 16, ofRounding.ring, ofRounding.gadget));
  Words input(lweSize(party->ring)), accumulator(glweSize(party->ring));
  BootstrapJob job{
      .input = input, .table = {&zero, 1}, .accumulator = accumulator};
  uint64_t sum = 0;
  for (size_t i = 0; i < count; ++i) {
    bootstrap({&job, 1}, 0, party->keys, party->workspace);
    sum += party->extractPhase(accumulator, 1, {{0, 0, 1}});
  }
  EXPECT_LT(std::abs(turns(sum)),
            std::sqrt(count * heldRotationVariance(party->keys).total()));
}

TEST(Noise, OfATrivialCiphertextSwitchedToOddIsNone) {
  std::vector<uint32_t> words(shortDimension + 1), expected = words;
  words.back() = 5u << 21;
  expected.back() = 5;
  modulusSwitchToOdd(words, 11);
  EXPECT_EQ(words, expected);
}

TEST(Noise, OfTheModulusSwitchUnderAKeyInBlocks) {
  constexpr uint32_t resolutionLog = 11;
  for (Rotating way : {Rotating::InBlocksOf2, Rotating::InBlocksOf4}) {
    SecretKey secret(shortKey(way, 1001, ofKey.ring, {8, 1}));
    EXPECT_TRUE(agrees(modulusSwitchErrors(secret, resolutionLog, 20000),
                       model::modulusSwitchVariance(
                           secret.parameters().smallKeys[0], resolutionLog),
                       0.84, 1.17));
  }
}

/// Some kernels sum the matrices of a long chunk in another way than those of a
/// short one.
TEST(Noise, OfFloatingPointInBlocksIsWithinTheModelInLongAndShortChunks) {
  constexpr size_t keys = 4, rotationsEach = 64;
  for (Ring ring :
       {Ring{4, 512, -62}, {2, 1024, -62}, {1, 2048, -62}, {1, 4096, -62}})
    for (size_t chunk : {2, 16}) {
      double meanRatio = 0;
      for (size_t key = 0; key < keys; ++key) {
        Party party(shortKey(Rotating::InBlocksOf4, 24, ring, {22, 2}));
        std::vector<Words> errors;
        while (errors.size() < rotationsEach)
          std::ranges::move(rotationErrors(party, 0, chunk),
                            std::back_inserter(errors));
        meanRatio += coefficientErrors(errors).variance() /
                     heldRotationVariance(party.keys).total() / keys;
      }
      EXPECT_LT(meanRatio, 1) << ring.polynomialSize << ", " << chunk;
      EXPECT_GT(meanRatio, 0.3) << ring.polynomialSize << ", " << chunk;
    }
}

TEST(Noise, OfAnExtendedRotationInBlocks) {
  for (Term term : {ofKey, ofRounding, ofTransform}) {
    Party party(shortKey(Rotating::InBlocksOf4, shortDimension, term.ring,
                         term.gadget));
    EXPECT_TRUE(agrees(coefficientErrors(rotationErrors(party, 2, 32)),
                       heldRotationVariance(party.keys).total(), 0.3, 1.8))
        << term.name;
  }
}

/// The emulated kernels compact keys on every CPU.
TEST(Noise, OfCompactKeysComesFromTheBodiesOrFromNarrowMasks) {
  for (auto [ring, gadget] : {std::pair<Ring, Gadget>{{1, 256, -62}, {24, 2}},
                              {{1, 8192, -62}, {20, 1}}}) {
    model::Parameters parameters =
        shortKey(Rotating::InCompactBlocksOf4, shortDimension, ring, gadget);
    Party party(parameters, *testedKernels().back());
    double compact =
        model::rotationVariance(ring, parameters.smallKeys[0]).total();
    // The rest of the noise could not pass for the whole.
    parameters.smallKeys[0].rotating = Rotating::InBlocksOf4;
    ASSERT_LT(model::rotationVariance(ring, parameters.smallKeys[0]).total(),
              0.6 * compact);
    EXPECT_TRUE(agrees(coefficientErrors(rotationErrors(party, 0, 32)), compact,
                       0.7, 1.3));
  }
}

TEST(Noise, OfTheModulusSwitchToOdd) {
  constexpr uint32_t resolutionLog = 11;
  SecretKey secret(
      shortKey(Rotating::ByAutomorphisms, shortDimension, ofKey.ring, {8, 1}));
  Errors errors = modulusSwitchErrors(secret, resolutionLog, 40000);
  EXPECT_TRUE(agrees(errors,
                     model::modulusSwitchVariance(
                         secret.parameters().smallKeys[0], resolutionLog),
                     0.95, 1.06));
  EXPECT_NEAR(std::ldexp(errors.mean(), resolutionLog), 0, 0.15);

  std::vector<uint32_t> words(shortDimension + 1);
  Generator(Seed::fresh(), 0).fill(std::span(words));
  modulusSwitchToOdd(words, resolutionLog);
  for (uint32_t word : std::span(words).first(shortDimension))
    ASSERT_EQ(word % 2, 1u);
}

} // namespace
} // namespace lutsmith::crypto
