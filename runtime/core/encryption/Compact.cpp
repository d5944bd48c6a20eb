// A whole Lwe takes 16 KB, nearly all of it mask. Two things shrink it. Up to N
// ciphertexts share the mask of one Glwe, and each word keeps only its top
// bits, which adds noise. So 100 ciphertexts at kN = 2048 and 16 bits take 4.3
// KB.
#include "runtime/core/encryption/Compact.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <numeric>

namespace lutsmith::crypto {
namespace {

/// The nearest phase that has only its top `bits` bits.
uint64_t rounded(uint64_t phase, uint32_t bits) {
  uint64_t step = uint64_t{1} << (64 - bits);
  return (phase + step / 2) & -step;
}

void writeField(uint64_t *words, size_t index, uint32_t bits, uint64_t phase) {
  size_t at = index * bits / 64, shift = index * bits % 64;
  uint64_t field = rounded(phase, bits) >> (64 - bits);
  words[at] |= field << shift;
  if (shift + bits > 64)
    words[at + 1] |= field >> (64 - shift);
}

uint64_t readField(const uint64_t *words, size_t index, uint32_t bits) {
  size_t at = index * bits / 64, shift = index * bits % 64;
  uint64_t field = words[at] >> shift;
  if (shift + bits > 64)
    field |= words[at + 1] << (64 - shift);
  return field << (64 - bits);
}

} // namespace

uint64_t CompactLwes::blockCount() const {
  return (count + ring.polynomialSize - 1) / ring.polynomialSize;
}

uint64_t CompactLwes::wordsFor(size_t entries) const {
  return ((ring.lweDimension() + entries) * bits + 63) / 64;
}

uint64_t CompactLwes::wordCount() const {
  size_t size = ring.polynomialSize;
  return count / size * wordsFor(size) +
         (count % size ? wordsFor(count % size) : 0);
}

size_t CompactLwes::entriesIn(size_t block) const {
  return std::min<size_t>(ring.polynomialSize,
                          count - block * ring.polynomialSize);
}

size_t CompactLwes::strideIn(size_t block) const {
  return ring.polynomialSize / std::bit_ceil(entriesIn(block));
}

void CompactLwes::setBlock(size_t block, ConstGlwe ciphertext) {
  assert(ciphertext.size() == glweSize(ring) && words.size() == wordCount());
  size_t size = ring.polynomialSize, dimension = ring.lweDimension();
  uint64_t *fields = &words[block * wordsFor(size)];
  // A key bit is 1/2 on average, so the body takes half of each rounding error.
  std::vector<uint64_t> halves(size);
  for (size_t i = 0; i < dimension; ++i) {
    writeField(fields, i, bits, ciphertext[i]);
    halves[i & (size - 1)] +=
        static_cast<int64_t>(rounded(ciphertext[i], bits) - ciphertext[i]) / 2;
  }
  std::partial_sum(halves.begin(), halves.end(), halves.begin());
  for (size_t entry = 0; entry < entriesIn(block); ++entry) {
    size_t at = entry * strideIn(block);
    writeField(fields, dimension + entry, bits,
               ciphertext[dimension + at] + 2 * halves[at] - halves.back());
  }
}

void CompactLwes::expand(Lwe out, size_t index) const {
  assert(out.size() == lweSize(ring) && index < count);
  size_t size = ring.polynomialSize, dimension = ring.lweDimension();
  size_t block = index / size, entry = index % size;
  size_t at = entry * strideIn(block);
  const uint64_t *fields = &words[block * wordsFor(size)];
  for (size_t first = 0; first < dimension; first += size)
    for (size_t i = 0; i < size; ++i) {
      uint64_t word = readField(fields, first + ((at - i) & (size - 1)), bits);
      out[first + i] = i <= at ? word : -word;
    }
  out[dimension] = readField(fields, dimension + entry, bits);
}

} // namespace lutsmith::crypto
