// The formulas against published numbers and against their definitions.
#include "runtime/core/entities/KeyLayout.h"
#include "runtime/model/Cost.h"
#include "runtime/model/Noise.h"
#include "runtime/model/Security.h"

#include <gmock/gmock.h>

#include <cmath>

namespace lutsmith::model {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Model, SecurityCurveGivesTheNoiseOfTfheRs) {
  struct Point {
    uint32_t dimension, modulusLog;
    double log2Deviation;
  };
  for (auto [dimension, modulusLog, log2Deviation] : {Point{736, 64, -15.6628},
                                                      {777, 64, -16.6833},
                                                      {837, 64, -18.1768},
                                                      {866, 64, -18.8987},
                                                      {904, 64, -19.8445},
                                                      {1006, 64, -22.3835},
                                                      {1098, 64, -24.6735},
                                                      {2048, 64, -48.3204},
                                                      {8192, 64, -62.0},
                                                      {739, 32, -15.7374},
                                                      {805, 32, -17.3803},
                                                      {1536, 32, -29.9997}})
    EXPECT_NEAR(std::log2(secureVariance(dimension, modulusLog)) / 2,
                log2Deviation, 1e-4);
}

SmallKey inBlocks(Rotating way, uint32_t dimension, double log2Noise = 0) {
  return {dimension, {3, 5}, {23, 1}, log2Noise, Switching::Expanded, way};
}

/// The lattice estimator gave 132 bits or more at exactly these noises.
TEST(Model, KeysHaveTheNoiseThatWasEstimated) {
  auto log2NoiseOf = [](KeyNoise key) { return std::log2(key.variance()) / 2; };
  auto curve = [](uint32_t dimension) {
    return 2.657346 - 0.02489146 * dimension;
  };
  for (uint32_t dimension : {464, 720, 784, 864})
    EXPECT_NEAR(log2NoiseOf({dimension, 32}), curve(dimension), 1e-4);
  for (uint32_t dimension : {1024, 1536, 2048})
    EXPECT_NEAR(log2NoiseOf({dimension, 64}), curve(dimension), 1e-4);
  for (auto [way, extra] : {std::pair{Rotating::InBlocksOf2, 0.5},
                            {Rotating::InBlocksOf3, 0.85},
                            {Rotating::InBlocksOf4, 1.1}})
    for (uint32_t dimension : {600, 720, 1080}) {
      KeyNoise key = noiseOf(inBlocks(way, dimension));
      EXPECT_NEAR(log2NoiseOf(key), curve(dimension) + extra, 1e-3);
      EXPECT_EQ(key.securityBits(), securityBits);
    }
}

TEST(Model, AKeyInBlocksIsSecureOnlyWhereItWasEstimated) {
  constexpr Rotating way = Rotating::InBlocksOf4;
  for (uint32_t dimension : {599, 1081}) {
    EXPECT_THAT(
        [&] {
          checkParameters({{1, 2048}, {inBlocks(way, dimension)}, {}, {}, {}});
        },
        ThrowsMessage<std::invalid_argument>(HasSubstr("from 600 to 1080")));
    EXPECT_FALSE(
        isSecure({{1, 2048}, {inBlocks(way, dimension, -8)}, {}, {}, {}}));
  }
  double ofUniformKey = std::log2(secureVariance(720, 32)) / 2;
  EXPECT_FALSE(
      isSecure({{1, 2048}, {inBlocks(way, 720, ofUniformKey)}, {}, {}, {}}));
}

/// TFHE-rs has 64-bit accumulators, and a fit to its own transform.
double rotationVarianceOfTfheRs(Ring ring, SmallKey key) {
  double k = ring.glweDimension, size = ring.polynomialSize;
  double squareBase = std::exp2(2 * key.rotation.baseLog);
  double rows = key.rotation.levels * (k + 1);
  return key.dimension *
         (rows * size * (squareBase + 2) / 12 * freshVariance(ring) +
          (1 + k * size / 2) * std::exp2(-2.0 * key.rotation.bits()) / 24 +
          0.00705 * 0x1p-106 * squareBase * std::pow(rows, 1.01827) *
              std::pow(k, 1.22003) * std::pow(size, 2.22003));
}

TEST(Model, GivesThePublishedFailureProbabilitiesOfTfheRs) {
  struct Set {
    uint32_t messageBits;
    Ring ring;
    SmallKey key;
    double norm, log2Probability;
  };
  for (auto [messageBits, ring, key, norm, log2Probability] :
       {Set{2, {4, 512}, {837, {5, 3}, {23, 1}}, 3, -128.186},
        {4, {1, 2048}, {866, {3, 5}, {23, 1}}, 5, -128.597},
        {6, {1, 8192}, {1006, {3, 7}, {15, 2}}, 9, -128.115},
        {8, {1, 65536}, {1098, {3, 7}, {11, 3}}, 17, -128.731}}) {
    double theirs = rotationVarianceOfTfheRs(ring, key);
    double variance =
        norm * norm * theirs + keySwitchVariance(ring, key) +
        modulusSwitchVariance(key, std::bit_width(ring.polynomialSize));
    // Our 32-bit key switch has a higher noise floor, which the last set meets.
    EXPECT_NEAR(log2FailureProbability(variance, messageBits + 1),
                log2Probability, messageBits == 8 ? 0.05 : 0.002);
    EXPECT_NEAR(rotationVariance(ring, key).total() / theirs, 1.2, 0.4);
  }
}

TEST(Model, TolerableVarianceInvertsTheFailureProbability) {
  for (auto [log2Probability, deviations] :
       {std::pair{-128.0, 13.1087}, {-64.0, 9.1553}, {-40.0, 7.1436}})
    EXPECT_NEAR(0x1p-6 / std::sqrt(tolerableVariance(log2Probability, 5)),
                deviations, 1e-4);
  for (double target = -0.001; target > -1e5; target *= 1.3) {
    double reached = log2FailureProbability(tolerableVariance(target, 9), 9);
    EXPECT_LE(reached, target);
    EXPECT_NEAR(reached / target, 1, 1e-8);
  }
}

TEST(Model, FailureProbabilityIsAccurateBeyondTheRangeOfDoubles) {
  for (double x : {24.9, 25.1, 100.0})
    EXPECT_NEAR(log2FailureProbability(0.03125 / (x * x), 1),
                static_cast<double>(std::log2(std::erfc(x * 1.0L))), 1e-6);
  EXPECT_EQ(log2FailureProbability(0, 1), -INFINITY);
}

TEST(Model, ExtractionGainSumsTheCorrelationsOfAllPairs) {
  std::vector<Tap> taps = {{0, 0, -15}, {3, 0, 2}, {3, 1, -7}, {15, 0, 4}};
  double coloured = 0;
  for (const Tap &a : taps)
    for (const Tap &b : taps)
      coloured += a.weight * b.weight *
                  (a == b ? 1 : 0.5 - std::abs(1.0 * a.box - b.box) / 16);
  EXPECT_EQ(extractionGain(taps, 16).white, 294);
  EXPECT_DOUBLE_EQ(extractionGain(taps, 16).coloured, coloured);
}

const Parameters everything{{2, 1024},
                            {{600, {2, 6}, {16, 2}}, {900, {4, 4}, {23, 1}}},
                            Gadget{10, 4},
                            Selectors{{5, 4}, {18, 2}},
                            Boundary{2, 5, 1e-9}};

TEST(Model, KeyBytesAreThoseOfThePieces) {
  Parameters parameters = everything;
  parameters.smallKeys.push_back({608, {2, 7}, {16, 2}, 0, Switching::InRing});
  parameters.selectors->privateSwitch = {12, 3};
  size_t bodies = 0;
  for (const crypto::KeyPiece &piece : crypto::keyPieces(parameters)) {
    EXPECT_EQ(piece.firstBody, bodies);
    bodies += piece.bodyCount;
  }
  EXPECT_EQ(evaluationKeyBytes(parameters).words(), bodies);
}

TEST(Model, BadParametersAreRefusedByName) {
  EXPECT_NO_THROW(checkParameters(everything));
  auto expectRefused = [](const char *cause, void (*spoil)(Parameters &)) {
    Parameters spoilt = everything;
    spoil(spoilt);
    EXPECT_THAT([&] { checkParameters(spoilt); },
                ThrowsMessage<std::invalid_argument>(HasSubstr(cause)));
  };
  using P = Parameters &;
  expectRefused("power of two", [](P p) { p.ring.polynomialSize = 1000; });
  expectRefused("GLWE dimension is 9", [](P p) { p.ring.glweDimension = 9; });
  expectRefused("LWE dimension is 256", [](P p) { p.ring = {1, 256}; });
  expectRefused("dimension is 449",
                [](P p) { p.smallKeys[1].dimension = 449; });
  expectRefused("key switch", [](P p) { p.smallKeys[0].keySwitch = {11, 3}; });
  expectRefused("multiple of 16",
                [](P p) { p.smallKeys[0].switching = Switching::InRing; });
  expectRefused("kind of key switch is 3",
                [](P p) { p.smallKeys[0].switching = Switching{3}; });
  expectRefused("kind of rotation is 9",
                [](P p) { p.smallKeys[0].rotating = Rotating{9}; });
  expectRefused("private key switch",
                [](P p) { p.selectors->privateSwitch = {0, 2}; });
  expectRefused("rotation", [](P p) { p.smallKeys[0].rotation = {0, 3}; });
  expectRefused("trace", [](P p) { p.trace = {4, 1u << 30}; });
  expectRefused("need a trace", [](P p) { p.trace.reset(); });
  expectRefused("selector", [](P p) { p.selectors->gadget = {8, 8}; });
  expectRefused("digits is 6", [](P p) { p.boundary->digitBits = 6; });
  expectRefused("variance", [](P p) { p.boundary->variance = NAN; });
}

} // namespace
} // namespace lutsmith::model
