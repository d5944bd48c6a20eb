// Selectors that the client encrypts, and their noise against the model.
#include "runtime/core/encryption/Matrices.h"

#include "runtime/core/entities/KeyLayout.h"
#include "runtime/core/leveled/Selectors.h"
#include "runtime/model/Cost.h"
#include "tests/runtime/crypto/Measure.h"

namespace lutsmith::crypto {
namespace {

using model::Gadget;
using model::Ring;

model::Parameters keyless(Ring ring, Gadget gadget) {
  return {ring, {}, {}, model::Selectors{gadget, {}}, {}};
}

template <class Use> void forSelectors(Party &party, Words bits, Use use) {
  SeededSelectors seeded = encryptSelectors(party.secret, bits);
  Array<double> selector(
      ggswSize(party.ring, party.keys.parameters.selectors->gadget));
  for (size_t index = 0; index < bits.size(); ++index) {
    expandSelector(selector, seeded, index, party.keys);
    use(selector, bits[index]);
  }
}

Errors randomCmuxErrors(Ring ring, Gadget gadget) {
  Party party(keyless(ring, gadget));
  return directCmuxErrors(party, 256);
}

/// Between zero and the clear polynomial with the largest digits.
Errors clearCmuxErrors(Ring ring, Gadget gadget) {
  Party party(keyless(ring, gadget));
  Words zero(glweSize(ring)), clear = zero, result = zero;
  uint64_t phase = phaseOf(1, 1) - gadgetPower(gadget.baseLog, 0);
  std::fill(clear.begin() + ring.lweDimension(), clear.end(), phase);
  Errors errors;
  forSelectors(party, Words(512, 1), [&](ConstGgsw selector, uint64_t) {
    cmux(result, selector, zero, clear, party.keys, party.workspace);
    for (uint64_t selected : party.glwePhases(result))
      errors.addPhase(selected - phase);
  });
  return errors;
}

TEST(DirectSelectors, SelectWithNoEvaluationKeys) {
  for (const simd::Kernels *kernels : testedKernels()) {
    Party party(keyless({3, 512}, {10, 2}), *kernels);
    ASSERT_EQ(model::evaluationKeyBytes(party.keys.parameters).count, 0);
    Words operands[] = {randomWords(512), randomWords(512)};
    forSelectors(party, {0, 1, 1, 0}, [&](ConstGgsw selector, uint64_t bit) {
      Words result = party.noiselessGlwe(operands[0]);
      cmux(result, selector, result, party.noiselessGlwe(operands[1]),
           party.keys, party.workspace);
      Words phases = party.glwePhases(result);
      for (size_t i = 0; i < phases.size(); ++i)
        ASSERT_NEAR(turns(phases[i] - operands[bit][i]), 0, 0x1p-10);
    });
  }
}

TEST(DirectSelectors, GiveTheSameCiphertextIfOnlyBodiesDiffer) {
  for (const simd::Kernels *kernels : testedKernels()) {
    Party party(keyless({2, 1024}, {5, 3}), *kernels);
    forSelectors(party, {0, 1}, [&](ConstGgsw selector, uint64_t) {
      for (uint32_t precision : {1, 5, 6, 15, 16}) {
        Words ifFalse = randomWords(glweSize(party.ring)), ifTrue = ifFalse;
        Words difference = randomWords(1024), whole = ifFalse, part = ifFalse;
        for (size_t i = 0; i < difference.size(); ++i)
          ifTrue[2048 + i] += difference[i] <<= 64 - precision;
        cmux(whole, selector, ifFalse, ifTrue, party.keys, party.workspace);
        cmuxOfBodies(part, selector, ifFalse, difference, precision, party.keys,
                     party.workspace);
        ASSERT_EQ(part, whole) << kernels->name << " at " << precision;
      }
    });
  }
}

TEST(DirectSelectors, NeverRepeatAMask) {
  Ring ring{1, 2048};
  SecretKey secret(keyless(ring, {20, 1}));
  SeededSelectors first = encryptSelectors(secret, Words{0, 0});
  EXPECT_NE(first.seed, encryptSelectors(secret, Words{0, 0}).seed);
  ASSERT_EQ(first.bodies.size() * sizeof(uint64_t),
            2 * model::directSelectorBytes(ring, {20, 1}).count);
  // Under one mask, two bodies would differ only by their noise.
  Errors differences;
  for (size_t i = 0, words = first.bodies.size() / 2; i < words; ++i)
    differences.addPhase(first.bodies[i] - first.bodies[words + i]);
  EXPECT_TRUE(agrees(differences, 1.0 / 12, 0.9, 1.1));
}

TEST(DirectSelectors, AddTheNoiseOfTheirRows) {
  // In small rings that noise hides the transform's. Where k is 1, the model
  // allows half as much again for a clear operand.
  auto predicted = [](Ring ring, Gadget gadget) {
    return model::directCmuxVariance(ring, gadget).keys;
  };
  EXPECT_TRUE(agrees(randomCmuxErrors({3, 512}, {16, 2}),
                     predicted({3, 512}, {16, 2}), 0.93, 1.07));
  EXPECT_TRUE(agrees(randomCmuxErrors({1, 1024}, {8, 4}),
                     predicted({1, 1024}, {8, 4}), 0.62, 0.72));
  EXPECT_TRUE(agrees(clearCmuxErrors({1, 1024}, {8, 1}),
                     predicted({1, 1024}, {8, 1}), 0.6, 1.4));
}

TEST(DirectSelectors, AddTheRoundingOfTheirGadget) {
  for (Ring ring : {Ring{2, 1024}, Ring{1, 2048}})
    EXPECT_TRUE(agrees(randomCmuxErrors(ring, {14, 1}),
                       model::directCmuxVariance(ring, {14, 1}).rounding, 0.75,
                       1.28))
        << describe(ring);
}

TEST(DirectSelectors, AllowForThePeakOfAClearOperand) {
  for (Ring ring : {Ring{4, 512}, Ring{2, 1024}, Ring{1, 2048}, Ring{1, 4096}})
    EXPECT_TRUE(agrees(clearCmuxErrors(ring, {24, 1}),
                       model::directCmuxVariance(ring, {24, 1}).keys, 0.1, 1.3))
        << describe(ring);
}

/// One polynomial of selectors of these bits.
std::vector<Array<double>> unpacked(Party &party, const Words &bits) {
  std::vector<Array<double>> selectors;
  std::vector<Ggsw> outs;
  for (size_t i = 0; i < bits.size(); ++i)
    outs.push_back(selectors.emplace_back(
        ggswSize(party.ring, party.keys.parameters.selectors->gadget)));
  unpackSelectors(
      outs,
      packedSelectors(encryptSelectors(party.secret, bits), 0, party.ring),
      party.keys, party.workspace);
  return selectors;
}

TEST(PackedSelectors, SelectByTheirOwnBits) {
  model::Selectors selectors{
      .gadget = {6, 3}, .schemeSwitch = {11, 4}, .packed = 5};
  Party party({{2, 1024}, {}, Gadget{6, 7}, selectors, {}});
  Words operands[] = {randomWords(1024), randomWords(1024)};
  // The last polynomial of an argument need not be full.
  for (Words bits : {Words{0, 1, 1, 0, 1}, Words{1, 0}})
    for (size_t i = 0; const Array<double> &selector : unpacked(party, bits)) {
      Words result = party.noiselessGlwe(operands[0]);
      cmux(result, selector, result, party.noiselessGlwe(operands[1]),
           party.keys, party.workspace);
      const Words &expected = operands[bits[i++]];
      Words phases = party.glwePhases(result);
      for (size_t j = 0; j < phases.size(); ++j)
        ASSERT_NEAR(turns(phases[j] - expected[j]), 0, 0x1p-7);
    }
}

/// All the selectors of a polynomial multiply one difference, and the errors
/// are summed. That is the worst use of the noise that they share.
TEST(PackedSelectors, AddNoMoreThanTheirChargesTogether) {
  for (auto [ring, trace] : {std::pair(Ring{4, 512}, Gadget{6, 7}),
                             {{2, 1024}, {5, 8}},
                             {{2, 1024}, {15, 3}},
                             {{1, 2048}, {9, 4}},
                             {{1, 2048}, {13, 4}}})
    for (uint32_t packed : {2, 32}) {
      model::Selectors selectors{
          .gadget = {3, 8}, .schemeSwitch = {7, 9}, .packed = packed};
      Party party({ring, {}, trace, selectors, {}});
      Errors errors;
      for (int round = 0; round < 4; ++round) {
        Words zero(glweSize(ring)), operand = randomWords(zero.size());
        Words result = zero, sum(ring.polynomialSize);
        for (const Array<double> &selector : unpacked(party, Words(packed))) {
          cmux(result, selector, zero, operand, party.keys, party.workspace);
          std::ranges::transform(party.glwePhases(result), sum, sum.begin(),
                                 std::plus());
        }
        for (uint64_t error : sum)
          errors.addPhase(error);
      }
      EXPECT_TRUE(agrees(
          errors,
          packed * model::packedCmuxVariance(ring, trace, selectors).keys,
          0.0005, 1))
          << describe(ring) << ", " << describe(trace) << ", " << packed;
    }
}

} // namespace
} // namespace lutsmith::crypto
