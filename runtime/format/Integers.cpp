#include "runtime/format/Integers.h"

#include "runtime/format/Errors.h"

#include <openssl/bn.h>

#include <bit>
#include <memory>

namespace lutsmith {

using BigNumber = std::unique_ptr<BIGNUM, decltype(&BN_free)>;

uint32_t magnitudeBits(IntegerView value) {
  uint64_t sign = wordAt(value, value.size());
  for (size_t i = value.size(); i-- > 0;)
    if (value[i] != sign)
      return 64 * i + std::bit_width(value[i] ^ sign);
  return 0;
}

void addShifted(std::span<uint64_t> sum, IntegerView term, uint32_t shift) {
  size_t first = shift / 64;
  __uint128_t carry = 0;
  for (size_t i = first; i < sum.size(); ++i) {
    carry += sum[i];
    carry += i == first ? term[0] << shift % 64 : bitsAt(term, 64 * i - shift);
    sum[i] = static_cast<uint64_t>(carry);
    carry >>= 64;
  }
}

void subtract(std::span<uint64_t> difference, IntegerView term) {
  __uint128_t carry = 1;
  for (size_t i = 0; i < difference.size(); ++i) {
    carry += difference[i];
    carry += ~wordAt(term, i);
    difference[i] = static_cast<uint64_t>(carry);
    carry >>= 64;
  }
}

void wrapInto(std::span<uint64_t> value, IntegerView low, uint32_t bits) {
  subtract(value, low);
  for (size_t i = bits / 64; i < value.size(); ++i)
    value[i] = i == bits / 64 ? lowBits(value[i], bits % 64) : 0;
  addShifted(value, low, 0);
}

WideInteger parseDecimal(const std::string &text) {
  constexpr size_t digitsPerWord = 20;
  require(text.size() <= maxIntegerWords * digitsPerWord, "an integer has ",
          text.size(), " digits, which is too wide");
  BIGNUM *parsed = nullptr;
  size_t length = BN_dec2bn(&parsed, text.c_str());
  BigNumber number(parsed, BN_free);
  require(length > 0 && length == text.size(), "'", text,
          "' is not a decimal integer");
  WideInteger value(maxIntegerWords);
  require(BN_signed_bn2lebin(parsed, reinterpret_cast<uint8_t *>(value.data()),
                             value.size() * sizeof(uint64_t)) > 0,
          "the integer ", text, " is too wide");
  value.resize(magnitudeBits(value) / 64 + 1);
  return value;
}

std::string decimal(IntegerView value) {
  BigNumber number(
      BN_signed_lebin2bn(reinterpret_cast<const uint8_t *>(value.data()),
                         value.size_bytes(), nullptr),
      BN_free);
  auto release = [](char *text) { OPENSSL_free(text); };
  std::unique_ptr<char, decltype(release)> text(number ? BN_bn2dec(number.get())
                                                       : nullptr);
  if (!text)
    throw std::bad_alloc();
  return text.get();
}

} // namespace lutsmith
