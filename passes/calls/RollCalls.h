#pragma once

#include "dialects/fhe/Fhe.h"

namespace lutsmith {

/// The rewrite of --roll-calls. It takes a simplified function, and returns
/// whether that needs simplifying again. If it `insists`, it takes any repeat,
/// however little that saves and however slowly it runs.
bool rollCalls(mlir::func::FuncOp function, unsigned threads, bool insists);

} // namespace lutsmith
