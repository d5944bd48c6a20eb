// Bounds on the parts of an encrypted argument's file.
#pragma once

#include <cstdint>
#include <string_view>

namespace lutsmith::parameters {

/// The file's header, its two seeds, and a description with any shape. That has
/// the ends of the argument's range in decimal.
inline uint64_t argumentHeaderBytes(std::string_view low,
                                    std::string_view high) {
  return 448 + low.size() + high.size();
}

/// A header, and the body of each ciphertext.
inline uint64_t seededLimbBytes(uint64_t ciphertexts) {
  return 24 + sizeof(uint64_t) * ciphertexts;
}

} // namespace lutsmith::parameters
