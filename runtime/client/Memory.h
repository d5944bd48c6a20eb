#pragma once

#include <cstdint>

namespace lutsmith {

/// Throws std::length_error if `what` needs more memory than the machine has.
/// The system may grant such a request, and then kill the process that uses it.
void requireMemory(uint64_t bytes, const char *what);

} // namespace lutsmith
