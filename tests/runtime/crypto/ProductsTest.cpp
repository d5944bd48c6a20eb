// The noise of tensor products, rotated Ggsws and sums of selectors.
#include "runtime/model/Products.h"
#include "runtime/algorithms/DirectSelectors.h"
#include "runtime/algorithms/RotatedGgsw.h"
#include "runtime/algorithms/SelectorSum.h"
#include "runtime/algorithms/TensorProduct.h"
#include "runtime/model/Security.h"
#include "tests/runtime/crypto/Support.h"

#include <cmath>

namespace lutsmith::crypto {
namespace {

using model::Gadget;
using model::Ring;

constexpr Gadget fine{6, 9};

model::Parameters multiplying(Ring ring, Gadget trace, Gadget schemeSwitch) {
  return {ring, {}, trace, model::Selectors{{4, 4}, schemeSwitch}, {}};
}

/// Of products of random messages, each `offset` off its centre.
Errors productErrors(Party &party, uint32_t precision, bool squares,
                     size_t count, uint64_t offset = 0) {
  Errors errors;
  Words out(lweSize(party.ring));
  for (size_t done = 0; done < count; ++done) {
    Words messages = randomWords(2);
    uint64_t a = messages[0], b = messages[!squares];
    Words left = party.encrypt(phaseOf(a, precision) + offset);
    Words right = party.encrypt(phaseOf(b, precision) + offset);
    tensorProduct(out, left, squares ? left : right, precision, party.keys,
                  party.workspace);
    errors.addPhase(decrypt(party.secret, out) - phaseOf(a * b, precision));
  }
  return errors;
}

TEST(TensorNoise, GrowsWithTheOperandsAndDoublesForASquare) {
  constexpr uint32_t precision = 4;
  constexpr uint64_t offset = uint64_t{1} << 46;
  Ring ring{2, 2048};
  ASSERT_EQ(ring.lweDimension(), model::maxTensorDimension);
  Party party(multiplying(ring, {14, 3}, {22, 2}));
  double operands = std::ldexp(2 * std::pow(turns(offset), 2), 2 * precision);
  EXPECT_TRUE(agrees(productErrors(party, precision, false, 200, offset),
                     operands * model::wholeTurnsVariance(ring.lweDimension()),
                     0.55, 1.6));
  // The gain is a square's, with the charge for one product of Gaussians.
  EXPECT_TRUE(agrees(
      productErrors(party, precision, true, 200, offset),
      operands * model::tensorGain() / model::cmuxTailCharge(0, 1), 0.55, 1.6));
}

// Between them, these let rounding, floating point and the key's noise lead.
TEST(TensorNoise, OfPackingIsBounded) {
  constexpr uint32_t precision = 6;
  for (auto [ring, trace] : {std::pair<Ring, Gadget>{{1, 2048}, {10, 3}},
                             {{1, 2048}, {10, 5}},
                             {{1, 2048}, {3, 16}},
                             {{2, 1024}, {14, 4}},
                             {{3, 512}, {4, 8}},
                             {{1, 4096}, {12, 4}}}) {
    Party party(multiplying(ring, trace, fine));
    EXPECT_TRUE(
        agrees(productErrors(party, precision, true, 48),
               std::ldexp(model::tensorVariance(ring, trace), 2 * precision) +
                   model::relinearisationVariance(ring, fine),
               0.002, 0.85))
        << describe(ring) << describe(trace);
  }
}

TEST(TensorNoise, OfRelinearisationIsBounded) {
  for (Ring ring : {Ring{1, 2048}, Ring{2, 1024}})
    for (Gadget schemeSwitch : {Gadget{12, 2}, Gadget{28, 2}}) {
      Party party(multiplying(ring, {10, 4}, schemeSwitch));
      EXPECT_TRUE(agrees(productErrors(party, 1, false, 128),
                         model::relinearisationVariance(ring, schemeSwitch),
                         0.02, 1.25))
          << describe(ring) << describe(schemeSwitch);
    }
}

Array<double> rotatedGgsw(Party &party, const Array<uint64_t> &rows) {
  size_t words = glweSize(party.ring);
  Words input = randomWords(lweSize(party.ring)), rotated(rows.size());
  std::vector<BootstrapJob> jobs;
  for (size_t at = 0; at < rows.size(); at += words)
    jobs.push_back({.input = input,
                    .encryptedTable = {&rows[at], words},
                    .accumulator = {&rotated[at], words}});
  bootstrap(jobs, 0, party.keys, party.workspace);
  Array<double> ggsw(rows.size());
  assembleGgsw(ggsw, rotated, party.keys, party.workspace);
  return ggsw;
}

void expectGgswNoise(Ring ring, Gadget rotation, Gadget gadget, bool masked) {
  model::SmallKey key{model::minSecureDimension, {1, 1}, rotation};
  Party party({ring, {key}, {}, model::Selectors{gadget, {}}, {}});
  Array<uint64_t> rows = gadgetRows(party.keys.parameters);
  // A half turn is the same under every rotation.
  Words half(ring.polynomialSize, phaseOf(1, 1)), out(glweSize(ring));
  Words constants(ring.lweDimension());
  constants.insert(constants.end(), half.begin(), half.end());
  Errors errors;
  for (int rotations = 0; rotations < 8; ++rotations) {
    Array<double> ggsw = rotatedGgsw(party, rows);
    for (int tables = 0; tables < 8; ++tables) {
      rotateByGgsw(out, ggsw, masked ? party.noiselessGlwe(half) : constants, 0,
                   party.keys, party.workspace);
      for (uint64_t phase : party.glwePhases(out))
        errors.addPhase(phase - half[0]);
    }
  }
  EXPECT_TRUE(agrees(errors, model::ggswRotationVariance(ring, key, gadget),
                     0.15, masked ? 1.5 : 3))
      << describe(ring) << describe(gadget);
}

TEST(RotatedGgswNoise, ComesFromTheRowsOrTheRounding) {
  expectGgswNoise({1, 2048}, {15, 2}, {5, 3}, true);
  expectGgswNoise({2, 1024}, {18, 2}, {7, 2}, true);
  expectGgswNoise({1, 2048}, {15, 2}, {4, 2}, true);
}

TEST(RotatedGgswNoise, IsNoLargerForATableWithoutAMask) {
  expectGgswNoise({1, 2048}, {15, 2}, {5, 3}, false);
}

/// The subtracted terms are all one selector of 1, and the others one of 0.
Array<double> worstSum(const Party &party, uint32_t count) {
  uint64_t bits[] = {0, 1};
  SeededSelectors seeded = encryptSelectors(party.secret, bits);
  size_t size = ggswSize(party.ring, party.keys.parameters.selectors->gadget);
  Array<double> zero(size), one(size), sum(size);
  expandSelector(zero, seeded, 0, party.keys);
  expandSelector(one, seeded, 1, party.keys);
  std::vector<ConstGgsw> terms;
  for (uint32_t term = 0; term < count; ++term)
    terms.push_back(term % 2 ? one : zero);
  sumSelectors(sum, terms);
  return sum;
}

/// Of CMuxes on that sum, between zero and a half with opposite errors.
Errors summedCmuxErrors(Party &party, uint32_t terms, uint64_t error = 0) {
  size_t size = party.ring.polynomialSize;
  Errors errors;
  Words out(glweSize(party.ring));
  for (int done = 0; done < 48; ++done) {
    cmux(out, worstSum(party, terms), party.noiselessGlwe(Words(size, error)),
         party.noiselessGlwe(Words(size, phaseOf(1, 1) - error)), party.keys,
         party.workspace);
    for (uint64_t phase : party.glwePhases(out))
      errors.addPhase(phase - phaseOf(terms / 2, 1));
  }
  return errors;
}

model::Parameters selecting(Gadget gadget) {
  return {{1, 2048}, {}, {}, model::Selectors{gadget, {}}, {}};
}

TEST(SummedSelectorNoise, OfTheOperandsReachesItsBound) {
  constexpr uint64_t error = uint64_t{1} << 50;
  Party party(selecting({15, 2}));
  for (uint32_t terms : {1, 2, 3, 8})
    EXPECT_TRUE(agrees(summedCmuxErrors(party, terms, error),
                       model::summedSelectorGain(terms).operands *
                           std::pow(turns(error), 2),
                       0.99, 1.01))
        << terms;
}

TEST(SummedSelectorNoise, OfTheTermsAndTheRoundingIsBounded) {
  Party exact(selecting({20, 3})), coarse(selecting({8, 2}));
  double ofOne = summedCmuxErrors(exact, 1).variance();
  double rounding = model::directCmuxVariance(coarse.ring, {8, 2}).rounding;
  for (uint32_t terms : {2, 3, 8}) {
    double gain = model::summedSelectorGain(terms).own;
    EXPECT_TRUE(agrees(summedCmuxErrors(exact, terms), gain * ofOne, 0.2, 1))
        << terms;
    EXPECT_TRUE(
        agrees(summedCmuxErrors(coarse, terms), gain * rounding, 0.06, 1))
        << terms;
  }
}

} // namespace
} // namespace lutsmith::crypto
