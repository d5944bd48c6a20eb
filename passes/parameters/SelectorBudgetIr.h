#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace lutsmith::parameters {

/// What a tfhe module's other arguments, and the headers of their files, leave
/// for Limits::maxSelectorBytes.
uint64_t selectorBudget(mlir::ModuleOp module, uint64_t maxInputBytes);

} // namespace lutsmith::parameters
