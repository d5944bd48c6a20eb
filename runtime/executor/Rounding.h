// Makes composable results small enough to keep, and fit for a program again.
#pragma once

#include "runtime/executor/Server.h"

namespace lutsmith::executor {

/// The smallest form from which these keys restore a value. It has no bits if
/// there is none.
model::Compression roundingUnder(const model::Parameters &parameters);

/// Throws FormatError if the keys cannot restore it.
format::Layout restoredLayout(const Value &value,
                              const model::Parameters &parameters);

/// The keys must have a rounding, and the values be in the boundary's format.
/// Neither function looks at statuses.
std::vector<Value> roundValues(std::span<const Value *const> values,
                               const model::Parameters &parameters,
                               const Compute &compute);
std::vector<Value> restoreValues(std::span<const Value *const> values,
                                 const model::Parameters &parameters,
                                 const Compute &compute);

} // namespace lutsmith::executor
