// Bounds on the parts of an encrypted argument's file.
#pragma once

#include "runtime/model/Quantities.h"

#include <algorithm>
#include <string_view>

namespace lutsmith::parameters {

using model::ByteCount;

/// What one function's arguments take, whatever the parameters.
struct ArgumentSizes {
  ByteCount bytes;
  uint64_t arguments = 0, ciphertexts = 0;

  /// The file's header, its two seeds, and a description with any shape.
  static constexpr ByteCount argumentHeaderBytes{448};
  static constexpr ByteCount limbHeaderBytes{24};

  /// The description also has the name, and the ends of the range in decimal.
  void addArgument(std::string_view name, std::string_view low,
                   std::string_view high) {
    bytes +=
        argumentHeaderBytes + ByteCount{name.size() + low.size() + high.size()};
    ++arguments;
  }

  /// A header, and the body of each ciphertext.
  void addLimb(uint64_t lanes) {
    bytes += limbHeaderBytes + ByteCount::ofWords(lanes);
    ciphertexts += lanes;
  }

  bool operator==(const ArgumentSizes &) const = default;

  /// Becomes a bound on this function and on another.
  void raiseTo(const ArgumentSizes &other) {
    bytes = std::max(bytes, other.bytes);
    arguments = std::max(arguments, other.arguments);
    ciphertexts = std::max(ciphertexts, other.ciphertexts);
  }
};

} // namespace lutsmith::parameters
