// The operations that need no key. They are the same with and without masks.
#pragma once

#include "runtime/executor/Backend.h"

namespace lutsmith::executor {

/// Backend::keyless for buffers in the host's memory.
void runKeyless(const Slice &slice, const Buffers &buffers);

/// In nanoseconds, of a term that is one word.
inline constexpr int64_t plainTermCost = 10;

/// How many ciphertexts an operation reads and writes for one lane, on average.
int64_t termsPerLane(const Operation &operation);

} // namespace lutsmith::executor
