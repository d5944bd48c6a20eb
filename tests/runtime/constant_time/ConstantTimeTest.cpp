// No branch and no address may depend on a secret.
//
// Valgrind reports any that depends on undefined memory, and follows such
// memory through arithmetic. So this program declares all of its entropy
// undefined. Keys, noise and whatever is decrypted all derive from that.
#include "runtime/client/SecretKey.h"
#include "runtime/core/keys/KeyGeneration.h"
#include "runtime/core/rotation/Bootstrap.h"

#include <gtest/gtest.h>
#include <memcheck.h>
#include <sys/random.h>

extern "C" int getentropy(void *buffer, size_t size) {
  bool isFull = getrandom(buffer, size, 0) == ssize_t(size);
  VALGRIND_MAKE_MEM_UNDEFINED(buffer, size);
  return isFull ? 0 : -1;
}

namespace lutsmith {
namespace {

using model::Rotating;
using model::Switching;

template <class Work> unsigned reportsDuring(Work work) {
  unsigned before = VALGRIND_COUNT_ERRORS;
  work();
  return VALGRIND_COUNT_ERRORS - before;
}

template <class Items> bool isSecret(const Items &items) {
  format::Bytes bytes = format::bytesOf(items);
  std::vector<uint8_t> undefined(bytes.size());
  return VALGRIND_GET_VBITS(bytes.data(), undefined.data(), bytes.size()) ==
             1 &&
         std::ranges::any_of(undefined, std::identity());
}

/// Small, since Valgrind is slow. It has every kind of key.
model::Parameters everyKey() {
  constexpr model::Gadget gadget{8, 2};
  return {
      {2, 256, -40},
      {{16, {4, 1}, gadget, -20, Switching::Expanded, Rotating::InBlocksOf3},
       {16, {4, 1}, gadget, -20, Switching::InRing, Rotating::InTriples},
       {16, {4, 1}, gadget, -20, Switching::Seeded, Rotating::ByAutomorphisms}},
      gadget,
      model::Selectors{gadget, gadget, {8, 1}},
      {}};
}

TEST(ConstantTime, TheCheckSeesABranchAndAnAddress) {
  crypto::SecretKey secret(everyKey());
  static volatile int table[2];
  uint64_t bit = secret.ringKey()[0];
  EXPECT_GT(reportsDuring([&] { table[0] = table[bit]; }), 0u)
      << "run this under Valgrind";
  EXPECT_GT(reportsDuring([&] {
              if (bit)
                table[1] = 1;
            }),
            0u);
}

TEST(ConstantTime, OfNoise) {
  for (double deviation : {0x1p-62, 0x1p-48, 0x1p-9}) {
    std::vector<uint64_t> noise(601);
    EXPECT_EQ(reportsDuring([&] {
                crypto::Generator(Seed::fresh(), 0)
                    .addNoise(noise, deviation * deviation, 64);
              }),
              0u);
    EXPECT_TRUE(isSecret(noise));
  }
}

TEST(ConstantTime, OfKeyGeneration) {
  crypto::SeededKeys keys;
  EXPECT_EQ(reportsDuring([&] {
              keys = crypto::generateKeys(crypto::SecretKey(everyKey()));
            }),
            0u);
  EXPECT_TRUE(isSecret(keys.bodies));
}

TEST(ConstantTime, OfEveryKindOfEncryption) {
  crypto::SecretKey secret(everyKey());
  std::vector<uint64_t> messages(3);
  VALGRIND_MAKE_MEM_UNDEFINED(messages.data(),
                              format::bytesOf(messages).size());
  EXPECT_EQ(reportsDuring([&] {
              crypto::encrypt(secret, messages);
              crypto::encryptPacked(secret, messages);
              crypto::encryptSelectors(secret, messages);
              crypto::encrypt(crypto::makePublicKey(secret),
                              secret.parameters().ring, messages);
            }),
            0u);
}

TEST(ConstantTime, OfDecryption) {
  SecretKey key = SecretKey::generate(everyKey(), /*allowInsecure=*/true);
  VALGRIND_MAKE_MEM_DEFINED(key.keySet().data(), key.keySet().size());
  // A signed number of two words, in limbs that overlap.
  format::Layout layout{.shape = {2},
                        .low = {0, uint64_t(-2)},
                        .high = {0, 1},
                        .limbs = {{0, 40, 42, 0}, {30, 0, 40, -3}},
                        .wrapBits = 66};
  for (bool isFresh : {true, false}) {
    Value value{key.keySet(), key.parameters().ring.lweDimension(), layout,
                crypto::encrypt(key.raw(), std::vector<uint64_t>(4)), isFresh};
    WideIntegers integers;
    EXPECT_EQ(reportsDuring([&] { integers = key.decrypt(value); }), 0u);
    EXPECT_TRUE(isSecret(integers.data));
  }
}

TEST(ConstantTime, OfTheDrawsThatSanitise) {
  model::Parameters parameters = everyKey();
  parameters.smallKeys.resize(1);
  parameters.selectors.reset();
  crypto::SeededKeys seeded =
      crypto::generateKeys(crypto::SecretKey(parameters));
  VALGRIND_MAKE_MEM_DEFINED(&seeded.seed, sizeof seeded.seed);
  VALGRIND_MAKE_MEM_DEFINED(seeded.bodies.data(),
                            format::bytesOf(seeded.bodies).size());
  auto keys = crypto::expandKeys(parameters, seeded.seed, seeded.bodies);
  std::vector<uint64_t> input(crypto::lweSize(parameters.ring)),
      result = input, accumulator(crypto::glweSize(parameters.ring)),
      table{uint64_t{1} << 62};
  crypto::BootstrapJob job{
      .input = input, .table = table, .accumulator = accumulator};
  crypto::SanitizingScratch scratch;
  EXPECT_EQ(reportsDuring([&] {
              crypto::prepareSanitizing(job, scratch, 0, keys);
              crypto::extractSanitized(result, job, 0, keys);
            }),
            0u);
  EXPECT_TRUE(isSecret(scratch.input) && isSecret(result));
}

} // namespace
} // namespace lutsmith
