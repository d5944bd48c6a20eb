// The noise of every primitive against the model, from both sides. Keys are
// fresh on each run, so every tolerance is at least six standard deviations of
// its estimate, counting how much keys differ.
#include "runtime/core/entities/KeyLayout.h"
#include "runtime/model/Cost.h"
#include "runtime/model/Security.h"
#include "tests/runtime/crypto/Measure.h"

#include <cmath>

namespace lutsmith::crypto {
namespace {

using model::Gadget;
using model::Ring;

/// Rotation noise is proportional to the dimension, so the least is quickest.
constexpr uint32_t dimension = model::minSecureDimension;

/// For random inputs, on which the key switch need not be accurate.
model::Parameters rotating(Ring ring, Gadget gadget) {
  return {ring, {{dimension, {1, 1}, gadget}}, {}, {}, {}};
}

TEST(Noise, OfFreshEncryptions) {
  for (Ring ring : {Ring{1, 512}, Ring{3, 512}, Ring{1, 2048}, Ring{1, 4096}}) {
    SecretKey secret({ring, {}, {}, {}, {}});
    Errors errors = freshErrors(secret, 20001);
    EXPECT_TRUE(agrees(errors, model::freshVariance(ring), 0.93, 1.08))
        << describe(ring);
  }
}

TEST(Noise, OfEveryPieceOfTheKeys) {
  // Messages are multiples of 2^-12, which leaves the noise in the low bits.
  constexpr Gadget gadget{3, 4};
  constexpr auto noiseOf = [](uint64_t phase) {
    return phase - phaseOf(messageOf(phase, 12), 12);
  };
  Ring ring{2, 1024};
  Party party({ring, {}, {}, {}, {}});
  SecretKey secret(
      {ring, {{800, gadget, {12, 1}}}, gadget, {{gadget, gadget}}, {}},
      party.secret.seed());
  SeededKeys seeded = generateKeys(secret);
  Errors keySwitch;
  uint64_t stream = 0;
  for (const KeyPiece &piece : keyPieces(secret.parameters())) {
    Generator masks(seeded.seed, stream++);
    auto bodies =
        std::span(seeded.bodies).subspan(piece.firstBody, piece.bodyCount);
    if (piece.kind == KeyPiece::KeySwitch) {
      for (uint64_t body : bodies) {
        std::vector<uint32_t> row(801, static_cast<uint32_t>(body));
        masks.fill(std::span(row).first(800));
        keySwitch.addPhase(noiseOf(smallPhase(row.data(), secret.smallKey(0))));
      }
      continue;
    }
    Errors errors;
    for (size_t at = 0; at < bodies.size(); at += ring.polynomialSize) {
      Words row(ring.lweDimension());
      masks.fill(std::span(row));
      row.insert(row.end(), &bodies[at], &bodies[at] + ring.polynomialSize);
      for (uint64_t phase : party.glwePhases(row))
        errors.addPhase(noiseOf(phase));
    }
    ASSERT_NEAR(errors.variance() / model::freshVariance(ring), 1, 0.2)
        << "piece " << stream - 1;
  }
  EXPECT_TRUE(agrees(keySwitch, model::secureVariance(800, 32), 0.9, 1.1));
}

TEST(Noise, OfTheKeySwitch) {
  // The key's noise, both parts alike, and the rounding.
  for (Gadget gadget : {Gadget{1, 14}, Gadget{3, 4}, Gadget{4, 2}}) {
    Ring ring{1, 2048};
    Party party({ring, {{700, gadget, {23, 1}}}, {}, {}, {}});
    Errors errors = switchingErrors(party, 100);
    EXPECT_TRUE(agrees(
        errors, model::keySwitchVariance(ring, {700, gadget, {}}), 0.7, 1.32))
        << describe(gadget);
  }
}

TEST(Noise, OfTheModulusSwitch) {
  SecretKey secret(rotating({1, 512}, {8, 1}));
  for (uint32_t resolutionLog : {9, 12, 17}) {
    Errors errors = modulusSwitchErrors(secret, resolutionLog, 40000);
    EXPECT_TRUE(
        agrees(errors,
               model::modulusSwitchVariance({dimension, {}, {}}, resolutionLog),
               0.95, 1.06));
    EXPECT_NEAR(std::ldexp(errors.mean(), resolutionLog), 0, 0.1);
  }
}

TEST(Noise, MakesBootstrapsFailAsOftenAsPredictedToEachSide) {
  constexpr uint32_t precision = 7, interleaveLog = 1, samples = 960;
  constexpr Ring ring{3, 512};
  constexpr model::SmallKey key{640, {2, 6}, {18, 1}};
  Party party({ring, {key}, {}, {}, {}});
  // For the message 32: -1/4 in the boxes below it, and 1/4 in those above.
  Words table;
  for (int box = 0; box < 64; ++box)
    table.resize(table.size() + 2, phaseOf((box > 32) - (box < 32), 2));
  double outcomes[4] = {};
  for (uint32_t i = 0; i < samples; ++i) {
    Words accumulator = party.rotate({{}, precision, interleaveLog, 0, table},
                                     phaseOf(32, precision));
    ++outcomes[messageOf(
        party.extractPhase(accumulator, precision, {{0, 0, 1}}), 2)];
  }
  double variance = model::keySwitchVariance(ring, key) +
                    model::modulusSwitchVariance(key, 10 - interleaveLog);
  double each = samples *
                std::exp2(model::log2FailureProbability(variance, precision)) /
                2;
  EXPECT_NEAR(outcomes[1], each, 6 * std::sqrt(each));
  EXPECT_NEAR(outcomes[3], each, 6 * std::sqrt(each));
}

TEST(Noise, OfFloatingPointInEveryBuild) {
  // So many bits that the rest of the coloured noise is negligible.
  constexpr Gadget gadget{12, 4};
  for (const simd::Kernels *kernels : simd::supportedKernels())
    for (Ring ring : {Ring{8, 256}, Ring{1, 2048}, Ring{1, 32768}})
      EXPECT_TRUE(agrees(
          transformErrors(*kernels, ring, gadget, 48),
          model::rotationVariance(ring, {1, {}, gadget}).coloured, 0.35, 1.6))
          << kernels->name << " " << describe(ring);
}

struct Setting {
  Ring ring;
  Gadget gadget;
  uint32_t extensionLog = 0;
};

std::string nameOf(const testing::TestParamInfo<Setting> &info) {
  return describe(info.param.ring) + describe(info.param.gadget) +
         (info.param.extensionLog ? "_extended" : "");
}

class RotationNoise : public testing::TestWithParam<Setting> {};

INSTANTIATE_TEST_SUITE_P(
    Rings, RotationNoise,
    testing::Values(Setting{{6, 256}, {8, 3}}, Setting{{3, 512}, {18, 1}},
                    Setting{{2, 1024}, {15, 2}}, Setting{{2, 1024}, {22, 1}, 2},
                    Setting{{1, 2048}, {23, 1}}, Setting{{1, 2048}, {16, 2}},
                    Setting{{1, 2048}, {12, 3}}, Setting{{1, 4096}, {25, 1}}),
    nameOf);

TEST_P(RotationNoise, AgreesWithTheModel) {
  auto [ring, gadget, extensionLog] = GetParam();
  Party party(rotating(ring, gadget));
  Errors errors;
  for (const Words &polynomial : rotationErrors(party, extensionLog, 96))
    for (uint64_t error : polynomial)
      errors.addPhase(error);
  EXPECT_TRUE(agrees(
      errors, model::rotationVariance(ring, {dimension, {}, gadget}).total(),
      0.55, 1.45));
}

TEST(Noise, OfTapsIsColoured) {
  constexpr Ring ring{1, 2048};
  constexpr Gadget gadget{22, 1};
  constexpr uint32_t boxes = 16;
  Party party(rotating(ring, gadget));
  std::vector<Words> rotations = rotationErrors(party, 0, 384);
  // White noise would give a third of the first, and twice the second.
  std::vector<model::Tap> cases[] = {
      {}, {{3, 0, 1}, {4, 0, -1}}, {{0, 0, -15}, {2, 1, 4}, {15, 0, 9}}};
  for (uint32_t box = 0; box < boxes; ++box)
    cases[0].push_back({box, 0, 1});
  for (const std::vector<model::Tap> &taps : cases) {
    Errors errors = tapErrors(rotations, taps, boxes);
    auto rotation = model::rotationVariance(ring, {dimension, {}, gadget});
    EXPECT_TRUE(agrees(errors, tapVariance(rotation, taps, boxes), 0.5, 1.55))
        << taps.size() << " taps";
  }
}

/// The model charges the trace 8 times its mean, for an unlucky key. Between
/// them, these gadgets let rounding, floating point and the key's noise lead.
class TraceNoise : public testing::TestWithParam<Setting> {};

INSTANTIATE_TEST_SUITE_P(
    Rings, TraceNoise,
    testing::Values(Setting{{6, 256}, {8, 8}}, Setting{{8, 256}, {4, 8}},
                    Setting{{3, 512}, {6, 5}}, Setting{{4, 512}, {14, 4}},
                    Setting{{2, 1024}, {10, 4}}, Setting{{1, 2048}, {10, 4}},
                    Setting{{1, 2048}, {20, 3}}, Setting{{1, 4096}, {7, 6}}),
    nameOf);

TEST_P(TraceNoise, OfPackingIsBounded) {
  auto [ring, trace, _] = GetParam();
  Party party({ring, {}, trace, {}, {}});
  for (uint32_t boxesLog : {1, 4})
    EXPECT_TRUE(agrees(packingErrors(party, 1 << boxesLog, 64),
                       model::packingVariance(ring, trace, boxesLog), 0.004, 1))
        << boxesLog;
}

TEST_P(TraceNoise, InSelectorsIsBounded) {
  auto [ring, trace, _] = GetParam();
  model::Selectors selectors{{4, 8}, {7, 9}};
  Party party({ring, {}, trace, selectors, {}});
  model::CmuxVariance cmux = model::cmuxVariance(ring, trace, selectors);
  EXPECT_TRUE(
      agrees(liftedCmuxErrors(party, 16), cmux.keys + cmux.rounding, 0.004, 1));
}

TEST_P(TraceNoise, InSelectorsThatShareATraceIsBounded) {
  auto [ring, trace, _] = GetParam();
  for (uint32_t levels : {2, 3, 5}) {
    model::Selectors selectors{{1, levels}, {7, 9}, {}, /*sharedTrace=*/true};
    Gadget &gadget = selectors.gadget;
    model::CmuxVariance cmux;
    // The least base at which the trace's noise leads.
    do
      ++gadget.baseLog, cmux = model::cmuxVariance(ring, trace, selectors);
    while (cmux.keys < 32 * cmux.rounding);
    Party party({ring, {}, trace, selectors, {}});
    EXPECT_TRUE(
        agrees(liftedCmuxErrors(party, 8), cmux.keys + cmux.rounding, 0.004, 1))
        << describe(gadget);
  }
}

TEST(Noise, OfTheSchemeSwitchAndOfRoundingInACmux) {
  constexpr Gadget trace{7, 8};
  for (Ring ring : {Ring{2, 1024}, Ring{1, 2048}}) {
    model::Selectors coarseSwitch{{4, 6}, {15, 2}}, coarseCmux{{4, 3}, {12, 4}};
    Party first({ring, {}, trace, coarseSwitch, {}});
    EXPECT_TRUE(agrees(liftedCmuxErrors(first, 128),
                       model::cmuxVariance(ring, trace, coarseSwitch).keys,
                       0.15, 1.2));
    Party second({ring, {}, trace, coarseCmux, {}});
    EXPECT_TRUE(agrees(liftedCmuxErrors(second, 64),
                       model::cmuxVariance(ring, trace, coarseCmux).rounding,
                       0.75, 1.28));
  }
}

TEST(Noise, OfACmuxGrowsWithItsSelectorsTaps) {
  constexpr Ring ring{2, 1024};
  constexpr Gadget rotation{16, 2}, trace{7, 7};
  constexpr model::Selectors selectors{{5, 4}, {12, 4}};
  model::Parameters parameters = rotating(ring, rotation);
  parameters.trace = trace;
  parameters.selectors = selectors;
  Party party(parameters);
  // Alternating taps make a selector from any message.
  std::vector<model::Tap> cases[] = {{{0, 0, 1}}, {}};
  for (uint32_t box = 0; box < 7; ++box)
    cases[1].push_back({box, 0, box % 2 ? -1 : 1});
  Errors errors[2];
  forRandomRotations(party, selectorJob({}, 4, {}, party.keys), 384,
                     [&](ConstGlwe accumulator) {
                       for (int i : {0, 1})
                         addCmuxErrors(
                             errors[i], party,
                             party.selector(accumulator, 4, cases[i]));
                     });
  model::CmuxVariance cmux = model::cmuxVariance(ring, trace, selectors);
  for (int i : {0, 1}) {
    double rotated = tapVariance(
        model::rotationVariance(ring, {dimension, {}, rotation}), cases[i], 8);
    EXPECT_TRUE(agrees(errors[i],
                       cmux.perRotated * rotated + cmux.keys + cmux.rounding,
                       0.5, 1.35))
        << cases[i].size() << " taps";
  }
}

} // namespace
} // namespace lutsmith::crypto
