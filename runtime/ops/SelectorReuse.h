// How often a path through a network can meet one selector. Those CMuxes may
// add the same noise, which Network::Path charges for.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace lutsmith::ops {

struct CmuxLinks {
  uint32_t selector;
  /// The earlier CMuxes that it reads; negative for anything else.
  int32_t ifFalse, ifTrue;
};

/// Exact below 2^15, and from there on the number of CMuxes.
inline uint32_t mostReuse(std::span<const CmuxLinks> cmuxes) {
  // A sweep counts a vector's worth of selectors at once.
  constexpr uint32_t width = 32;
  using Counts = std::array<int16_t, width>;
  uint32_t selectors = 0;
  for (const CmuxLinks &cmux : cmuxes)
    selectors = std::max(selectors, cmux.selector + 1);
  std::vector<Counts> counts(cmuxes.size() + 1);
  int16_t most = 1;
  for (uint32_t first = 0; first < selectors; first += width)
    for (size_t index = 1; const CmuxLinks &cmux : cmuxes) {
      Counts own = counts[std::max(cmux.ifFalse + 1, 0)];
      const Counts &other = counts[std::max(cmux.ifTrue + 1, 0)];
      for (uint32_t i = 0; i < width; ++i)
        own[i] = std::max(own[i], other[i]);
      if (cmux.selector - first < width)
        most = std::max(most, ++own[cmux.selector - first]);
      if (most == INT16_MAX)
        return cmuxes.size();
      counts[index++] = own;
    }
  return most;
}

} // namespace lutsmith::ops
