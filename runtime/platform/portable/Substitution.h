// AES's S-box as a circuit, so that no address or branch depends on a secret.
//
// It inverts in GF(256), seen as pairs a·Y + b over GF(16) with Y² = Y + λ:
//   1 / (a·Y + b) = (a·Y + a + b) / (λ·a² + (a + b)·b).
// The linear maps to that form and back are found at compile time.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

namespace lutsmith::aes {

/// One bit of each of 128 bytes.
using Plane = uint64_t __attribute__((vector_size(16)));
template <size_t Bits> using Planes = std::array<Plane, Bits>;

/// A linear map of a byte, by the images of its bits.
using LinearMap = std::array<uint8_t, 8>;

constexpr uint8_t times(uint8_t a, uint8_t b) {
  uint8_t product = 0;
  for (; b; b >>= 1, a = a << 1 ^ (a >> 7) * 0x1b)
    product ^= (b & 1) * a;
  return product;
}

constexpr uint8_t imageOf(uint8_t byte, const LinearMap &map) {
  uint8_t image = 0;
  for (int bit = 0; bit < 8; ++bit)
    image ^= (byte >> bit & 1) * map[bit];
  return image;
}

template <class Condition> constexpr uint8_t firstByte(Condition holds) {
  uint8_t byte = 0;
  while (!holds(byte))
    ++byte;
  return byte;
}

template <class Image> constexpr LinearMap linearMap(Image image) {
  LinearMap map{};
  for (int bit = 0; bit < 8; ++bit)
    map[bit] = image(1 << bit);
  return map;
}

/// In AES's field: Z, with Z⁴ = Z + 1, whose powers span GF(16). λ is Z³.
inline constexpr uint8_t z = firstByte([](uint8_t x) {
  return times(times(x, x), times(x, x)) == (x ^ 1);
}),
                         z2 = times(z, z), lambda = times(z2, z);
inline constexpr uint8_t y =
    firstByte([](uint8_t x) { return times(x, x) == (x ^ lambda); });

inline constexpr LinearMap fromPair = {
    1, z, z2, lambda, y, times(y, z), times(y, z2), times(y, lambda)};

constexpr uint8_t pairOf(uint8_t byte) {
  return firstByte([&](uint8_t x) { return imageOf(x, fromPair) == byte; });
}

inline constexpr LinearMap toPair = linearMap(pairOf);
inline constexpr LinearMap toScaledSquare = linearMap([](uint8_t pair) {
  uint8_t a = imageOf(pair >> 4, fromPair);
  return pairOf(times(lambda, times(a, a)));
});
/// Back, and through the S-box's own linear map.
inline constexpr LinearMap toOutput = linearMap([](uint8_t pair) {
  unsigned x = imageOf(pair, fromPair),
           sum = x ^ x << 1 ^ x << 2 ^ x << 3 ^ x << 4;
  return uint8_t(sum ^ sum >> 8);
});

template <LinearMap Map>
[[gnu::always_inline]] inline Planes<8> mapped(const Planes<8> &x) {
  Planes<8> image{};
  [&]<int... Entry>(std::integer_sequence<int, Entry...>) {
    ((image[Entry % 8] ^=
      Map[Entry / 8] >> Entry % 8 & 1 ? x[Entry / 8] : Plane{}),
     ...);
  }(std::make_integer_sequence<int, 64>());
  return image;
}

/// In GF(16).
[[gnu::always_inline]] inline Planes<4> times(const Planes<4> &a,
                                              const Planes<4> &b) {
  Plane a03 = a[0] ^ a[3], a23 = a[2] ^ a[3], a12 = a[1] ^ a[2];
  return {(a[0] & b[0]) ^ (a[3] & b[1]) ^ (a[2] & b[2]) ^ (a[1] & b[3]),
          (a[1] & b[0]) ^ (a03 & b[1]) ^ (a23 & b[2]) ^ (a12 & b[3]),
          (a[2] & b[0]) ^ (a[1] & b[1]) ^ (a03 & b[2]) ^ (a23 & b[3]),
          (a[3] & b[0]) ^ (a[2] & b[1]) ^ (a[1] & b[2]) ^ (a03 & b[3])};
}

/// In GF(16), by the algebraic normal form of x¹⁴.
[[gnu::always_inline]] inline Planes<4> inverse(const Planes<4> &x) {
  auto [a, b, c, d] = x;
  Plane ac = a & c, bc = b & c, bd = b & d, high = b ^ c ^ d ^ (bc & d);
  return {high ^ a ^ ac ^ bc ^ (ac & b), (a & (b ^ bd)) ^ ac ^ bc ^ bd ^ d,
          (a & (b ^ d)) ^ c ^ ac ^ d ^ (ac & d), high ^ ((a ^ c) & d) ^ bd};
}

[[gnu::always_inline]] inline Planes<8> substituted(const Planes<8> &bytes) {
  Planes<8> pair = mapped<toPair>(bytes), square = mapped<toScaledSquare>(pair);
  Planes<4> a, b, sum;
  for (int i = 0; i < 4; ++i)
    b[i] = pair[i], a[i] = pair[4 + i], sum[i] = a[i] ^ b[i];
  Planes<4> norm = times(sum, b);
  for (int i = 0; i < 4; ++i)
    norm[i] ^= square[i];
  Planes<4> factor = inverse(norm), low = times(factor, sum),
            high = times(factor, a);
  Planes<8> result = mapped<toOutput>(
      {low[0], low[1], low[2], low[3], high[0], high[1], high[2], high[3]});
  for (int bit : {0, 1, 5, 6}) // The constant 0x63.
    result[bit] = ~result[bit];
  return result;
}

} // namespace lutsmith::aes
