// The masks of seeded ciphertexts: the AesStream of runtime/platform/Crypto.h.
// Their seeds are public, so AES may look its bytes up in a table.
#pragma once

#include "runtime/backends/cuda/kernels/Block.h"

namespace lutsmith::cuda {
namespace aes {

/// For each byte, the column that it becomes in a round, if it is in row 0.
/// Row r of a column is byte r of its word.
struct Table {
  uint32_t columns[256];
};

constexpr Table tabulate() {
  auto doubled = [](uint32_t x) { return x << 1 ^ (x >> 7) * 0x11b; };
  // The powers of 3 are all the field's units, and give their inverses.
  uint32_t powers[256] = {1}, inverses[256] = {};
  for (uint32_t i = 1; i < 256; ++i)
    powers[i] = powers[i - 1] ^ doubled(powers[i - 1]);
  for (uint32_t i = 0; i < 255; ++i)
    inverses[powers[i]] = powers[255 - i];
  Table table{};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t x = inverses[byte], spread = x ^ x << 1 ^ x << 2 ^ x << 3 ^ x << 4;
    uint32_t s = (spread ^ spread >> 8 ^ 0x63) & 0xff;
    table.columns[byte] =
        doubled(s) | s << 8 | s << 16 | (doubled(s) ^ s) << 24;
  }
  return table;
}
__device__ constexpr Table constantTable = tabulate();

/// AES-256, in a block's shared memory.
struct Cipher {
  static constexpr uint32_t rounds = 14;

  Table table;
  uint32_t keys[4 * (rounds + 1)];

  LUTSMITH_DEVICE uint32_t substituted(uint32_t column, uint32_t row) const {
    return (table.columns[column >> 8 * row & 0xff] >> 8 & 0xff) << 8 * row;
  }
  LUTSMITH_DEVICE uint32_t mixed(uint32_t column, uint32_t row) const {
    uint32_t first = table.columns[column >> 8 * row & 0xff];
    return first << 8 * row | first >> ((32 - 8 * row) % 32);
  }

  /// From the first eight.
  LUTSMITH_DEVICE void deriveKeys() {
    for (uint32_t i = 8; i < 4 * (rounds + 1); ++i) {
      uint32_t last = keys[i - 1];
      if (i % 4 == 0)
        last = substituted(last, 0) | substituted(last, 1) |
               substituted(last, 2) | substituted(last, 3);
      if (i % 8 == 0)
        last = (last >> 8 | last << 24) ^ 1u << (i / 8 - 1);
      keys[i] = keys[i - 8] ^ last;
    }
  }

  LUTSMITH_DEVICE void encrypt(uint32_t (&state)[4]) const {
    for (uint32_t column = 0; column < 4; ++column)
      state[column] ^= keys[column];
#pragma unroll
    for (uint32_t round = 1; round <= rounds; ++round) {
      uint32_t before[] = {state[0], state[1], state[2], state[3]};
      for (uint32_t column = 0; column < 4; ++column) {
        state[column] = keys[4 * round + column];
        for (uint32_t row = 0; row < 4; ++row)
          state[column] ^= round < rounds
                               ? mixed(before[(column + row) % 4], row)
                               : substituted(before[(column + row) % 4], row);
      }
    }
  }
};

/// A counter is the number of its stream and then its own, both big-endian.
LUTSMITH_DEVICE uint32_t bigEndian(uint32_t word) {
  return word << 24 | (word & 0xff00) << 8 | (word >> 8 & 0xff00) | word >> 24;
}

} // namespace aes

LUTSMITH_DEVICE void perform(const Expand &task, const Block &block) {
  static __shared__ aes::Cipher cipher;
  forEach(256, [&](uint32_t i) {
    cipher.table.columns[i] = aes::constantTable.columns[i];
  });
  forEach(8, [&](uint32_t i) { cipher.keys[i] = task.seed[i]; });
  __syncthreads();
  if (threadIdx.x == 0)
    cipher.deriveKeys();
  __syncthreads();
  uint32_t counters = block.maskWords() / 2;
  forEach(counters, [&](uint32_t i) {
    uint32_t state[] = {aes::bigEndian(task.stream >> 32),
                        aes::bigEndian(task.stream), 0,
                        aes::bigEndian(task.masksBefore * counters + i)};
    cipher.encrypt(state);
    task.out[2 * i] = uint64_t{state[1]} << 32 | state[0];
    task.out[2 * i + 1] = uint64_t{state[3]} << 32 | state[2];
  });
  forEach(task.bodyWords,
          [&](uint32_t i) { task.out[block.maskWords() + i] = task.body[i]; });
}

} // namespace lutsmith::cuda
