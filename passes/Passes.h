// The passes from the prepared fhe dialect to a program file. Passes.td
// describes them, and lutsmith-opt.cpp makes an MLIR pass of each function.
#pragma once

#include "dialects/fhe/Fhe.h"
#include "dialects/tfhe/Tfhe.h"
#include "passes/Options.h"

namespace lutsmith {

mlir::LogicalResult rollCallsAndSimplify(mlir::func::FuncOp,
                                         const CompileOptions &);
mlir::LogicalResult planModule(mlir::ModuleOp, const CompileOptions &);
mlir::LogicalResult schedule(mlir::func::FuncOp, const CompileOptions &);
mlir::LogicalResult selectParameters(mlir::ModuleOp, const CompileOptions &);
mlir::LogicalResult checkNoise(mlir::ModuleOp, const CompileOptions &);
mlir::LogicalResult emitProgram(mlir::ModuleOp, const CompileOptions &);

} // namespace lutsmith
