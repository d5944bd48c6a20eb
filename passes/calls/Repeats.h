// Finds the stretches that recur in a list of tokens.
#pragma once

#include "llvm/ADT/ArrayRef.h"

#include <vector>

namespace lutsmith::calls {

using Token = uint32_t;
/// No stretch includes it.
inline constexpr Token separator = 0;

struct Repeat {
  /// They rise, and the stretches do not overlap.
  std::vector<uint32_t> starts;
  uint32_t length;
};

/// Repeats of at least `leastLength` tokens, none of which overlap. Where one
/// could start anywhere, as in a loop, it starts at the lowest of `cutCosts`.
std::vector<Repeat> findRepeats(std::vector<Token> tokens,
                                llvm::ArrayRef<int64_t> cutCosts,
                                uint32_t leastLength);

} // namespace lutsmith::calls
