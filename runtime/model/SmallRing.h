// The ring of a key switch that is Switching::InRing.
#pragma once

#include <cstdint>

namespace lutsmith::model {

/// The M of X^M + 1. It is part of the format of the keys.
inline constexpr uint32_t smallRingSize = 16;

} // namespace lutsmith::model
