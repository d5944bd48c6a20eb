#include "runtime/core/entities/Keys.h"

#include <algorithm>

namespace lutsmith::crypto {

/// The block's first word picks one of its bits, or none, without a branch. The
/// choice is uniform to within 2^-61. A short block is the start of a whole
/// one.
static void keepOneBit(std::span<uint64_t> block, uint32_t length) {
  auto chosen = uint64_t(__uint128_t{block[0]} * (length + 1) >> 64);
  for (size_t i = 0; i < block.size(); ++i)
    block[i] = ((chosen ^ i) - 1) >> 63;
}

void SecretKey::addKey(size_t dimension, uint32_t blockLength) {
  Generator generator(secretSeed, bits.size());
  std::span<uint64_t> key = bits.emplace_back(dimension);
  generator.fill(key);
  for (size_t at = 0; at < dimension; at += blockLength)
    if (blockLength == 1)
      key[at] &= 1;
    else
      keepOneBit(key.subspan(at, std::min<size_t>(blockLength, dimension - at)),
                 blockLength);
}

} // namespace lutsmith::crypto
