// Runs a verified function on a back end. It knows no cryptography.
#pragma once

#include "runtime/client/Team.h"
#include "runtime/executor/Backend.h"

namespace lutsmith::executor {

/// Each of `rows` is one call. It holds the arguments before, and the results
/// after. The calls share their passes over the keys.
void execute(const format::Function &function,
             std::span<const format::Port> results, std::span<Buffers> rows,
             Backend &backend, Team &team);

} // namespace lutsmith::executor
