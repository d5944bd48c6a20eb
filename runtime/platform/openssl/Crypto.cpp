#include "runtime/platform/Crypto.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>

#include <algorithm>
#include <stdexcept>

namespace lutsmith {

static void check(bool succeeded) {
  if (!succeeded)
    throw std::runtime_error("OpenSSL cannot run AES-256 or SHA-256");
}

static EVP_CIPHER_CTX *contextOf(void *cipher) {
  return static_cast<EVP_CIPHER_CTX *>(cipher);
}

AesStream::AesStream(const Seed &seed, uint64_t stream)
    : cipher(EVP_CIPHER_CTX_new(),
             [](void *own) { EVP_CIPHER_CTX_free(contextOf(own)); }) {
  // The counter is big-endian, and the stream is its upper half.
  std::array<uint8_t, 16> counter{};
  for (int i = 0; i < 8; ++i)
    counter[i] = static_cast<uint8_t>(stream >> (56 - 8 * i));
  check(cipher &&
        EVP_EncryptInit_ex(contextOf(cipher.get()), EVP_aes_256_ctr(), nullptr,
                           seed.bytes.data(), counter.data()));
}

void AesStream::fill(std::span<std::byte> bytes) {
  static constexpr std::array<uint8_t, 4096> zeros{};
  for (size_t done = 0; done < bytes.size(); done += zeros.size()) {
    int size = static_cast<int>(std::min(zeros.size(), bytes.size() - done));
    check(EVP_EncryptUpdate(contextOf(cipher.get()),
                            reinterpret_cast<uint8_t *>(bytes.data() + done),
                            &size, zeros.data(), size));
  }
}

Digest sha256(std::initializer_list<std::span<const uint8_t>> parts) {
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(
      EVP_MD_CTX_new(), EVP_MD_CTX_free);
  check(context && EVP_DigestInit_ex(context.get(), EVP_sha256(), nullptr));
  for (std::span<const uint8_t> part : parts)
    check(EVP_DigestUpdate(context.get(), part.data(), part.size()));
  Digest digest;
  check(EVP_DigestFinal_ex(context.get(), digest.data(), nullptr));
  return digest;
}

void skipCryptoCleanupAtExit() {
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
}

} // namespace lutsmith
