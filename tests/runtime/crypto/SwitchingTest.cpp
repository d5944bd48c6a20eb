// The ways to hold a key switch, and the private key switch. Noise tolerances
// are at least six standard deviations, as in NoiseTest.cpp.
#include "runtime/core/switching/Switching.h"
#include "runtime/core/entities/KeyLayout.h"
#include "runtime/model/Cost.h"
#include "runtime/model/Parameters.h"
#include "runtime/model/Security.h"
#include "tests/runtime/crypto/Measure.h"

#include <gmock/gmock.h>

namespace lutsmith::crypto {
namespace {

using model::Gadget;
using model::Ring;
using model::SmallKey;
using model::Switching;
using SmallWords = std::vector<uint32_t>;

constexpr Ring shortRing{2, 256};
constexpr size_t degree = model::smallRingSize;

SmallKey keyOf(Switching switching, uint32_t dimension, Gadget gadget) {
  return {dimension, gadget, {8, 1}, 0, switching};
}

/// Every row of the first key, which is in the ring, as a small ciphertext.
std::vector<SmallWords> ringRows(const model::Parameters &parameters,
                                 const SeededKeys &seeded) {
  const SmallKey &key = parameters.smallKeys[0];
  size_t levels = key.keySwitch.levels;
  std::vector<SmallWords> rows;
  for (size_t word = 0; word < parameters.ring.lweDimension();) {
    Generator masks(seeded.seed, word / keySwitchPieceWords);
    for (size_t end = word + keySwitchPieceWords; word < end; ++word)
      for (size_t level = 0; level < levels; ++level) {
        SmallWords row(key.dimension + 1, seeded.bodies[rows.size()]);
        if (word % degree == 0)
          masks.fill(std::span(row).first(key.dimension));
        else
          for (size_t i = 0; i < key.dimension; ++i) {
            const SmallWords &before = rows[rows.size() - levels];
            row[i] = i % degree ? before[i - 1] : -before[i + degree - 1];
          }
        rows.push_back(row);
      }
  }
  return rows;
}

TEST(RingSwitch, RowsAreTurnedMasksWithTheNoiseOfTheCurve) {
  SecretKey secret(
      {{2, 1024}, {keyOf(Switching::InRing, 800, {3, 4})}, {}, {}, {}});
  std::vector<SmallWords> rows =
      ringRows(secret.parameters(), generateKeys(secret));
  Errors errors, changes;
  uint64_t previous[4] = {};
  for (size_t row = 0; row < rows.size(); ++row) {
    uint64_t noise = smallPhase(rows[row].data(), secret.smallKey(0)) -
                     secret.ringKey()[row / 4] * gadgetPower(3, row % 4);
    errors.addPhase(noise);
    changes.addPhase(noise - std::exchange(previous[row % 4], noise));
  }
  EXPECT_TRUE(agrees(errors, model::secureVariance(800, 32), 0.9, 1.1));
  EXPECT_TRUE(agrees(changes, 2 * model::secureVariance(800, 32), 0.88, 1.12));
}

TEST(RingSwitch, SumsItsRowsInEveryBuild) {
  for (Gadget gadget : {Gadget{1, 32}, Gadget{5, 3}, Gadget{30, 1}}) {
    SmallKey key = keyOf(Switching::InRing, 464, gadget);
    model::Parameters parameters{shortRing, {key}, {}, {}, {}};
    SeededKeys seeded{
        Seed::fresh(),
        randomWords(model::evaluationKeyBytes(parameters).words())};
    std::vector<SmallWords> rows = ringRows(parameters, seeded);
    std::vector<Words> inputs = randomInputs(shortRing, 2);
    // Half of its words are ties.
    inputs.push_back(randomInputs(shortRing, 1, 63 - gadget.bits())[0]);
    size_t size = smallLweSize(key);
    SmallWords exact(inputs.size() * size);
    double energy = 0;
    for (size_t job = 0; job < inputs.size(); ++job) {
      inputs[job].back() = 0;
      for (size_t row = 0; row < rows.size(); ++row) {
        int64_t digit = digitOf(inputs[job], row / gadget.levels,
                                gadget.baseLog, row % gadget.levels);
        energy += static_cast<double>(digit * digit) / inputs.size();
        for (size_t i = 0; i <= key.dimension; ++i)
          exact[job * size + i] -= digit * rows[row][i];
      }
    }
    // Spectra are rounded to steps of M words; the widest digits wrap that.
    double variance = std::min(energy * 2 * degree * 0x1p-64, 1.0) / 12;
    for (const simd::Kernels *kernels : testedKernels()) {
      SmallWords out = switched(inputs, 0,
                                expandKeys(parameters, seeded.seed,
                                           seeded.bodies, serialFor, *kernels));
      Errors errors;
      for (size_t at = 0; at < out.size(); ++at)
        if (at % size < key.dimension)
          errors.addPhase(phaseOf(out[at] - exact[at], 32));
        else
          ASSERT_EQ(out[at], exact[at]) << kernels->name;
      EXPECT_TRUE(agrees(errors, variance, 0.75, 1.25))
          << kernels->name << describe(gadget);
    }
  }
}

TEST(Noise, OfTheKeySwitchInTheRing) {
  // The key's noise, both parts alike, the input's rounding, and the spectra's.
  for (auto [dimension, gadget] : {std::pair{704u, Gadget{1, 16}},
                                   {704, {3, 4}},
                                   {704, {4, 2}},
                                   {1296, {8, 4}}})
    for (int keys = 0; keys < 2; ++keys) {
      Ring ring{4, 256};
      SmallKey key = keyOf(Switching::InRing, dimension, gadget);
      Party party({ring, {key}, {}, {}, {}});
      EXPECT_TRUE(agrees(switchingErrors(party, 100),
                         model::keySwitchVariance(ring, key), 0.6, 1.45))
          << dimension << describe(gadget);
    }
}

TEST(Noise, OfTheKeySwitchHasNoBiasOnCoarseWords) {
  // As from a 32-bit accumulator, times 2^18. Ties that all went up would give
  // 49 times the variance.
  for (Switching switching : {Switching::Expanded, Switching::InRing}) {
    SmallKey key = keyOf(switching, 1008, {4, 3});
    Party party({shortRing, {key}, {}, {}, {}});
    EXPECT_TRUE(agrees(switchingErrors(party, 20, 50),
                       model::keySwitchVariance(shortRing, key), 0.4, 6));
  }
}

class SeededSwitch : public testing::Test {
protected:
  void TearDown() override { unsetenv("LUTSMITH_KEY_SWITCH"); }

  static model::Parameters parameters(Switching switching) {
    return {
        shortRing,
        {keyOf(Switching::InRing, 464, {4, 2}), keyOf(switching, 451, {3, 3})},
        {},
        {},
        {}};
  }

  EvaluationKeys load(Switching switching, const char *setting) const {
    setenv("LUTSMITH_KEY_SWITCH", setting, 1);
    return expandKeys(parameters(switching), seeded.seed, seeded.bodies);
  }

  SeededKeys seeded = generateKeys(SecretKey(parameters(Switching::Seeded)));
};

TEST_F(SeededSwitch, GivesTheWordsOfTheExpandedKeyWithoutItsMasks) {
  EvaluationKeys expanded = load(Switching::Expanded, "");
  EvaluationKeys bare = load(Switching::Seeded, "");
  EXPECT_EQ(bare.bootstrap[1].keySwitch.masks.size(), 0u);
  EXPECT_EQ(expandedKeyBytes(expanded.parameters) -
                expandedKeyBytes(bare.parameters),
            expanded.bootstrap[1].keySwitch.masks.size() * sizeof(uint32_t));
  for (size_t count : {1, 16}) {
    std::vector<Words> inputs = randomInputs(shortRing, count);
    EXPECT_EQ(switched(inputs, 1, bare), switched(inputs, 1, expanded));
  }
}

TEST_F(SeededSwitch, DrawsTheSameMasksInEveryBuild) {
  std::vector<Words> inputs = randomInputs(shortRing, 2);
  SmallWords expected = switched(inputs, 1, load(Switching::Expanded, ""));
  for (const simd::Kernels *kernels : simd::supportedKernels()) {
    EvaluationKeys keys = expandKeys(parameters(Switching::Seeded), seeded.seed,
                                     seeded.bodies, serialFor, *kernels);
    EXPECT_EQ(switched(inputs, 1, keys), expected) << kernels->name;
  }
}

TEST_F(SeededSwitch, IsChosenByTheEnvironment) {
  std::vector<Words> inputs = randomInputs(shortRing, 2);
  SmallWords expected = switched(inputs, 1, load(Switching::Expanded, ""));
  for (Switching planned : {Switching::Expanded, Switching::Seeded})
    for (auto [setting, held] : {std::pair{"expanded", Switching::Expanded},
                                 {"seeded", Switching::Seeded}}) {
      EvaluationKeys keys = load(planned, setting);
      EXPECT_EQ(keys.bootstrap[0].keySwitch.held, Switching::InRing);
      EXPECT_EQ(keys.bootstrap[1].keySwitch.held, held);
      EXPECT_EQ(switched(inputs, 1, keys), expected);
    }
  EXPECT_THAT([&] { load(Switching::Expanded, "ring"); },
              testing::ThrowsMessage<std::invalid_argument>(
                  testing::HasSubstr("LUTSMITH_KEY_SWITCH is 'ring'")));
}

/// So little noise that a ring with a small key can be precise.
constexpr Ring quietRing{2, 256, -50};

TEST(PrivateSwitch, MakesSelectorsWithOrWithoutTheOtherKeys) {
  for (Gadget other : {Gadget{}, Gadget{1, 1}}) {
    model::Parameters parameters{
        quietRing,
        {{32, {4, 5}, {15, 2}, -28, Switching::InRing}},
        {},
        {{{5, 3}, other, {14, 2}}},
        {}};
    if (other.levels)
      parameters.trace = other;
    Party party(parameters);
    Words table[2];
    for (Words &phases : table)
      phases = randomWords(quietRing.polynomialSize);
    for (uint64_t bit : {0, 1}) {
      Words accumulator =
          party.rotate(selectorJob({}, 1, {}, party.keys), phaseOf(!bit, 1));
      Words result(glweSize(quietRing));
      cmux(result, party.selector(accumulator, 1, {{0, 0, 1}}),
           party.noiselessGlwe(table[0]), party.noiselessGlwe(table[1]),
           party.keys, party.workspace);
      Words phases = party.glwePhases(result);
      for (size_t i = 0; i < phases.size(); ++i)
        ASSERT_NEAR(turns(phases[i] - table[bit][i]), 0, 0x1p-6);
    }
  }
}

TEST(Noise, OfThePrivateKeySwitchInACmux) {
  // The key's noise leads, and then the rounding.
  for (Gadget gadget : {Gadget{22, 2}, Gadget{12, 2}})
    for (Ring ring : {Ring{1, 512, -50}, quietRing}) {
      model::Selectors selectors{{3, 9}, {}, gadget};
      Party party({ring, {}, {}, selectors, {}});
      model::CmuxVariance cmux = model::cmuxVariance(ring, {}, selectors);
      EXPECT_TRUE(agrees(liftedCmuxErrors(party, 24), cmux.keys + cmux.rounding,
                         0.4, 2))
          << describe(ring) << describe(gadget);
    }
}

TEST(Noise, OfThePrivateKeySwitchHasNoBiasOnNarrowWords) {
  Party party({quietRing, {}, {}, {{{4, 1}, {}, {10, 3}}}, {}});
  Words rows(3 * glweSize(quietRing));
  Errors errors;
  for (const Words &input : randomInputs(quietRing, 200, 32)) {
    switchPrivately(rows, input, party.keys);
    errors.addPhase(party.glwePhases(Glwe(rows).last(glweSize(quietRing)))[0] -
                    decrypt(party.secret, input));
  }
  // Ties that all went up would give 49 times this.
  EXPECT_TRUE(agrees(errors, 256 * 0x1p-60 / 12, 0.45, 6));
}

} // namespace
} // namespace lutsmith::crypto
