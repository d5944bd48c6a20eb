// Runs a verified function on a back end. It knows no cryptography.
#pragma once

#include "runtime/client/Team.h"
#include "runtime/executor/Backend.h"

namespace lutsmith::executor {

/// `buffers` holds the arguments before the call, and the results after it.
void execute(const format::Function &function,
             std::span<const format::Port> results, Buffers &buffers,
             Backend &backend, Team &team);

} // namespace lutsmith::executor
