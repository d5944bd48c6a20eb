// The passes from the prepared fhe dialect to a program file.
#pragma once

#include "dialects/tfhe/Tfhe.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"

namespace lutsmith {

#define GEN_PASS_DECL
#include "passes/Passes.h.inc"

} // namespace lutsmith
