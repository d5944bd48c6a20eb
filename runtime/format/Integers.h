// Integers of any width, as two's-complement 64-bit words, lowest first.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace lutsmith {

/// Never empty. The last word's top bit repeats for ever.
using IntegerView = std::span<const uint64_t>;
using WideInteger = std::vector<uint64_t>;

/// Holds 1024 bits and a sign.
inline constexpr uint32_t maxIntegerWords = 17;

/// A flat tensor of integers. With one word each, `data` is an array of int64.
struct WideIntegers {
  uint32_t wordsEach = 1;
  std::vector<uint64_t> data;

  size_t size() const { return data.size() / wordsEach; }
  IntegerView operator[](size_t i) const {
    return {&data[i * wordsEach], wordsEach};
  }
  std::span<uint64_t> operator[](size_t i) {
    return {&data[i * wordsEach], wordsEach};
  }
  bool operator==(const WideIntegers &) const = default;
};

inline bool isNegative(IntegerView value) { return value.back() >> 63; }

inline uint64_t wordAt(IntegerView value, size_t index) {
  return index < value.size() ? value[index] : -uint64_t{isNegative(value)};
}

/// (value >> shift) mod 2^64.
inline uint64_t bitsAt(IntegerView value, uint32_t shift) {
  uint64_t low = wordAt(value, shift / 64) >> shift % 64;
  return shift % 64 ? low | wordAt(value, shift / 64 + 1) << (64 - shift % 64)
                    : low;
}

/// word mod 2^bits.
inline uint64_t lowBits(uint64_t word, uint32_t bits) {
  return bits < 64 ? word & ((uint64_t{1} << bits) - 1) : word;
}

inline bool isLess(IntegerView a, IntegerView b) {
  if (isNegative(a) != isNegative(b))
    return isNegative(a);
  for (size_t i = std::max(a.size(), b.size()); i-- > 0;)
    if (wordAt(a, i) != wordAt(b, i))
      return wordAt(a, i) < wordAt(b, i);
  return false;
}

/// The least n for which `value` is in [-2^n, 2^n).
uint32_t magnitudeBits(IntegerView value);

/// sum += term · 2^shift, modulo the width of `sum`.
void addShifted(std::span<uint64_t> sum, IntegerView term, uint32_t shift);

/// difference -= term, modulo the width of `difference`.
void subtract(std::span<uint64_t> difference, IntegerView term);

/// Moves `value` into [low, low + 2^bits) by a multiple of 2^bits.
void wrapInto(std::span<uint64_t> value, IntegerView low, uint32_t bits);

/// In the fewest words. Throws FormatError at bad text or past maxIntegerWords.
WideInteger parseDecimal(const std::string &text);

std::string decimal(IntegerView value);

} // namespace lutsmith
