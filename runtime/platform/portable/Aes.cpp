// AES-256 in constant time, for targets that are built without OpenSSL. Eight
// blocks are sliced into a vector for each bit of a byte, as in Käsper and
// Schwabe, "Faster and Timing-Attack Resistant AES-GCM".
#include "runtime/platform/Crypto.h"
#include "runtime/platform/portable/Substitution.h"

#include <cstring>

namespace lutsmith {
namespace aes {
namespace {

using Block = uint8_t __attribute__((vector_size(16)));
using State = Planes<8>;
constexpr int rounds = 14;

/// Byte i of the result is byte From(i). Byte 4c + r is column c of row r.
template <auto From> Plane permuted(Plane plane) {
  return [&]<int... I>(std::integer_sequence<int, I...>) {
    return Plane(
        __builtin_shufflevector(Block(plane), Block(plane), From(I)...));
  }(std::make_integer_sequence<int, 16>());
}

constexpr int lastColumn(int i) { return 12 + i % 4; }
constexpr int previousColumn(int i) { return (i + 12) % 16; }
constexpr int shiftingRows(int i) { return (i + 4 * (i % 4)) % 16; }
template <int Rows> constexpr int raisingRows(int i) {
  return i / 4 * 4 + (i + Rows) % 4;
}

/// Between eight blocks and their planes, either way.
void transpose(State &state) {
  uint64_t mask = 0x0f0f0f0f0f0f0f0f;
#pragma GCC unroll 3
  for (int gap = 4; gap; gap /= 2, mask ^= mask << gap)
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i)
      if (!(i & gap)) {
        Plane swapped = (state[i] >> gap ^ state[i + gap]) & mask;
        state[i + gap] ^= swapped;
        state[i] ^= swapped << gap;
      }
}

/// Each byte r of a column becomes 2·(r + r') + r' + (r'' + r''').
[[gnu::always_inline]] inline State mixedColumns(const State &state) {
  State pairs, mixed;
  for (int bit = 0; bit < 8; ++bit) {
    Plane next = permuted<raisingRows<1>>(state[bit]);
    pairs[bit] = state[bit] ^ next;
    mixed[bit] = next ^ permuted<raisingRows<2>>(pairs[bit]);
  }
  for (int bit = 0; bit < 8; ++bit)
    mixed[bit] ^= pairs[(bit + 7) % 8];
  for (int bit : {1, 3, 4})
    mixed[bit] ^= pairs[7];
  return mixed;
}

/// Where the rounds' planes were spilt.
[[gnu::noinline]] void wipeStack() {
  std::array<std::byte, 4096> below;
  wipe(below);
}

class Cipher {
public:
  Cipher(const Seed &seed, uint64_t stream) : stream(stream) {
    for (int half = 0; half < 2; ++half) {
      for (Plane &block : keys[half])
        std::memcpy(&block, &seed.bytes[16 * half], sizeof block);
      transpose(keys[half]);
    }
    for (int round = 2; round <= rounds; ++round)
      deriveKey(round);
  }
  ~Cipher() {
    wipe(std::as_writable_bytes(std::span(keys)));
    wipe(std::as_writable_bytes(std::span(output)));
    wipeStack();
  }

  void fill(std::span<std::byte> bytes) {
    while (!bytes.empty()) {
      if (unused.empty())
        encryptCounters();
      size_t size = std::min(bytes.size(), unused.size());
      std::memcpy(bytes.data(), unused.data(), size);
      bytes = bytes.subspan(size);
      unused = unused.subspan(size);
    }
  }

private:
  void deriveKey(int round) {
    State last = substituted(keys[round - 1]);
    for (int bit = 0; bit < 8; ++bit) {
      Plane word = permuted<lastColumn>(last[bit]);
      if (round % 2 == 0)
        word = permuted<raisingRows<1>>(word) ^
               (bit == round / 2 - 1 ? 0x000000ff000000ff : 0);
      // Each column adds all those before it.
      Plane sums = keys[round - 2][bit];
      sums ^= permuted<previousColumn>(sums) & Plane{~0ull << 32, ~0ull};
      keys[round][bit] = sums ^ Plane{0, sums[0]} ^ word;
    }
  }

  void encryptCounters() {
    State state;
    for (Plane &block : state)
      block = Plane{__builtin_bswap64(stream), __builtin_bswap64(counter++)};
    transpose(state);
    for (int round = 0;; ++round) {
      for (int bit = 0; bit < 8; ++bit)
        state[bit] ^= keys[round][bit];
      if (round == rounds)
        break;
      state = substituted(state);
      for (Plane &plane : state)
        plane = permuted<shiftingRows>(plane);
      if (round + 1 < rounds)
        state = mixedColumns(state);
    }
    transpose(state);
    output = state;
    unused = std::as_bytes(std::span(output));
  }

  std::array<State, rounds + 1> keys;
  uint64_t stream, counter = 0;
  State output;
  std::span<const std::byte> unused;
};

} // namespace
} // namespace aes

AesStream::AesStream(const Seed &seed, uint64_t stream)
    : cipher(new aes::Cipher(seed, stream),
             [](void *own) { delete static_cast<aes::Cipher *>(own); }) {}

void AesStream::fill(std::span<std::byte> bytes) {
  static_cast<aes::Cipher *>(cipher.get())->fill(bytes);
}

} // namespace lutsmith
