// The selectors of several values, as the bits of one address.
#pragma once

#include "passes/plan/Encoded.h"

namespace lutsmith::plan {

/// Selectors hold a code of each digit, so addresses are a permutation of the
/// values' bits.
struct Address {
  explicit Address(Encoded &value) {
    for (const SelectorDigit &digit : value.selectors()) {
      widths.push_back(digit.selectors.size());
      selectors.insert(selectors.end(), digit.selectors.begin(),
                       digit.selectors.end());
    }
  }

  /// Lowest first.
  std::vector<View> selectors;
  std::vector<unsigned> widths;

  /// The value's low bits at each address.
  std::vector<uint32_t> decode() const {
    std::vector<uint32_t> bits{0};
    unsigned shift = 0;
    for (unsigned width : widths) {
      bits.resize(bits.size() << width);
      for (uint32_t code = 1u << width; code-- > 0;) {
        uint32_t digit = digitOfCode(code, width) << shift;
        for (uint32_t low = 0; low < 1u << shift; ++low)
          bits[code << shift | low] = bits[low] | digit;
      }
      shift += width;
    }
    return bits;
  }
};

} // namespace lutsmith::plan
