#pragma once

#include "dialects/fhe/Fhe.h"

namespace lutsmith {

/// The rewrite of --roll-calls. It takes a simplified function, and returns
/// whether that needs simplifying again. If it `insists`, it takes any repeat,
/// however little that saves and however slowly it runs.
bool rollCalls(mlir::func::FuncOp function, unsigned threads, bool insists);

/// Whether a few trial plans of the function as it is take only seconds.
bool isQuickToTry(mlir::func::FuncOp function);

} // namespace lutsmith
