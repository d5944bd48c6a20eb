// From a function's buffers to the values that it returns.
#pragma once

#include "runtime/client/EvaluationKeys.h"
#include "runtime/executor/Backend.h"

namespace lutsmith::executor {

/// Packs and rounds each result as its port says.
std::vector<Value> takeResults(std::span<const format::Port> ports,
                               const Buffers &buffers,
                               const EvaluationKeys &keys, Team &team);

} // namespace lutsmith::executor
