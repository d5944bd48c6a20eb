// The primitives that the system provides: entropy, AES and SHA-256.
#pragma once

#include "runtime/platform/Memory.h"

#include <array>
#include <memory>

namespace lutsmith {

struct Seed {
  std::array<uint8_t, 32> bytes{};

  /// From the operating system on every call. The process keeps no state, so
  /// threads and forks cannot repeat a seed.
  static Seed fresh();

  ~Seed() { wipe(std::as_writable_bytes(std::span(bytes))); }
  bool operator==(const Seed &) const = default;
};

/// AES-256 in counter mode: one of the 2^64 independent streams of a seed.
class AesStream {
public:
  AesStream(const Seed &seed, uint64_t stream);

  void fill(std::span<std::byte> bytes);
  template <class Word> void fill(std::span<Word> words) {
    fill(std::as_writable_bytes(words));
  }

private:
  std::unique_ptr<void, void (*)(void *)> cipher;
};

using Digest = std::array<uint8_t, 32>;

/// Of the concatenated parts.
Digest sha256(std::initializer_list<std::span<const uint8_t>> parts);

/// For a host whose threads may still be running when the process exits.
void skipCryptoCleanupAtExit();

} // namespace lutsmith
