#include "runtime/core/encryption/Packed.h"
#include "runtime/core/arithmetic/Linear.h"
#include "tests/runtime/crypto/Support.h"

namespace lutsmith::crypto {
namespace {

TEST(PackedLwes, DecryptToTheirPhasesWithFreshNoise) {
  for (model::Ring ring : {model::Ring{1, 2048}, model::Ring{5, 256}}) {
    SecretKey secret({ring, {}, {}, {}, {}});
    Words phases = randomWords(2500), ciphertext(lweSize(ring));
    PackedLwes packed = encryptPacked(secret, phases);
    Errors errors;
    for (size_t index = 0; index < phases.size(); ++index) {
      packed.expand(ciphertext, index);
      errors.addPhase(decrypt(secret, ciphertext) - phases[index]);
    }
    EXPECT_TRUE(agrees(errors, model::freshVariance(ring), 0.8, 1.2));
  }
}

TEST(PackedLwes, SumToTheVeryWordsOfTheirExpansionsInEveryBuild) {
  constexpr model::Ring ring{2, 1024};
  constexpr size_t count = 2 * ring.polynomialSize + 5;
  // The largest digits, all of one sign, make the transform's error largest.
  const Words cases[] = {randomWords(count), Words(count, 0x7fff),
                         Words(count, -uint64_t{0x8000}), Words(count, 0)};
  for (const simd::Kernels *kernels : testedKernels()) {
    Party party({ring, {}, {}, {}, {}}, *kernels);
    PackedLwes packed = encryptPacked(party.secret, Words(count));
    PackedMasks masks(packed, party.keys, party.workspace);
    for (const Words &weights : cases) {
      Words expected(lweSize(ring)), term(lweSize(ring));
      PackedMasks::Sum sum(masks, party.workspace);
      // The first few come a second time, out of order.
      for (size_t i = 0; i < count + 3; ++i) {
        packed.expand(term, i % count);
        multiplyAdd(expected, term, weights[i % count]);
        sum.add(i % count, weights[i % count]);
      }
      expected.pop_back();
      Words found(expected.size());
      sum.finish(found);
      EXPECT_EQ(found, expected) << kernels->name;
    }
  }
}

} // namespace
} // namespace lutsmith::crypto
