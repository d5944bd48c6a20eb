// SHA-256 of FIPS 180-4, for targets that are built without OpenSSL.
#include "runtime/platform/Crypto.h"

#include <bit>
#include <cstring>

namespace lutsmith {
namespace {

/// The first 32 fractional bits of this root of each of the first primes.
template <size_t Count> constexpr auto rootsOfPrimes(int degree) {
  std::array<uint32_t, Count> fractions{};
  for (uint32_t number = 2, found = 0; found < Count; ++number) {
    uint32_t divisor = 2;
    while (number % divisor)
      ++divisor;
    if (divisor < number)
      continue;
    __uint128_t root = 0;
    for (uint64_t bit = uint64_t{1} << 36; bit; bit /= 2)
      if (__uint128_t x = root + bit;
          x * x * (degree == 3 ? x : 1) <= __uint128_t{number} << 32 * degree)
        root = x;
    fractions[found++] = uint32_t(root);
  }
  return fractions;
}

constexpr auto roundConstants = rootsOfPrimes<64>(3);
constexpr auto initialState = rootsOfPrimes<8>(2);

class Hash {
public:
  ~Hash() { wipe(std::as_writable_bytes(std::span(block))); }

  void add(std::span<const uint8_t> bytes) {
    while (!bytes.empty()) {
      size_t at = length % sizeof block;
      size_t size = std::min(bytes.size(), sizeof block - at);
      std::memcpy(reinterpret_cast<uint8_t *>(&block) + at, bytes.data(), size);
      bytes = bytes.subspan(size);
      if ((length += size) % sizeof block == 0)
        compress();
    }
  }

  Digest finish() {
    uint64_t bits = __builtin_bswap64(8 * length);
    for (uint8_t byte = 0x80; byte || length % sizeof block != 56; byte = 0)
      add({&byte, 1});
    add(std::bit_cast<std::array<uint8_t, 8>>(bits));
    for (uint32_t &word : state)
      word = __builtin_bswap32(word);
    return std::bit_cast<Digest>(state);
  }

private:
  void compress() {
    using std::rotr;
    auto [a, b, c, d, e, f, g, h] = state;
#pragma GCC unroll 64
    for (int i = 0; i < 64; ++i) {
      uint32_t &word = block[i % 16];
      uint32_t x = block[(i + 1) % 16], y = block[(i + 14) % 16];
      word = i < 16 ? __builtin_bswap32(word)
                    : word + (rotr(x, 7) ^ rotr(x, 18) ^ x >> 3) +
                          block[(i + 9) % 16] +
                          (rotr(y, 17) ^ rotr(y, 19) ^ y >> 10);
      uint32_t first = h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) +
                       (g ^ (e & (f ^ g))) + roundConstants[i] + word;
      uint32_t second =
          (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) | (c & (a | b)));
      h = g, g = f, f = e, e = d + first;
      d = c, c = b, b = a, a = first + second;
    }
    std::ranges::transform(state, std::array{a, b, c, d, e, f, g, h},
                           state.begin(), std::plus());
  }

  std::array<uint32_t, 8> state = initialState;
  std::array<uint32_t, 16> block;
  uint64_t length = 0;
};

} // namespace

Digest sha256(std::initializer_list<std::span<const uint8_t>> parts) {
  Hash hash;
  for (std::span<const uint8_t> part : parts)
    hash.add(part);
  return hash.finish();
}

} // namespace lutsmith
