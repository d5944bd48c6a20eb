// How often a path through a network can meet one selector. Those CMuxes may
// add the same noise, which Network::Path charges for.
#pragma once

#include <cstdint>
#include <span>

namespace lutsmith::ops {

struct CmuxLinks {
  uint32_t selector;
  /// The earlier CMuxes that it reads; negative for anything else.
  int32_t ifFalse, ifTrue;
};

/// Exact, unless one selector has 2^15 CMuxes; then the most that any has.
uint32_t mostReuse(std::span<const CmuxLinks> cmuxes);

} // namespace lutsmith::ops
