// An AesStream at the speed of VAES, which is twice OpenSSL's.
#pragma once

#include "runtime/platform/Crypto.h"

#include <optional>

namespace lutsmith {

/// For public seeds only: it wipes nothing.
class MaskStream {
public:
  /// The 32-bit words in a block of AES.
  static constexpr size_t blockWords = 4;
  using RoundKeys = std::array<std::array<uint64_t, 2>, 15>;

  /// A `portable` one keeps to OpenSSL, as on a CPU without VAES.
  MaskStream(const Seed &seed, uint64_t stream, bool portable);

  /// The size must be a multiple of blockWords.
  void fill(std::span<uint32_t> words);

private:
  /// Set if it does the work, and then the round keys are unused.
  std::optional<AesStream> generator;
  [[maybe_unused]] RoundKeys roundKeys;
  [[maybe_unused]] uint64_t stream, block = 0;
};

} // namespace lutsmith
