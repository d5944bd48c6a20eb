#pragma once

#include "passes/analysis/ranges/RangeAnalysis.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

namespace lutsmith {

#define GEN_PASS_DECL
#include "passes/optimise/Passes.h.inc"

/// Takes a module as the frontend writes it to one that the planner accepts:
/// every value has a range that holds unconditionally, and no guard is left.
inline void buildPreparePipeline(mlir::OpPassManager &module) {
  mlir::OpPassManager &function = module.nest<mlir::func::FuncOp>();
  function.addPass(createProveRanges());
  function.addPass(createRelaxGuards());
  function.addPass(createSimplify());
}

/// What --simplify does.
mlir::LogicalResult simplify(mlir::func::FuncOp function);
/// The rewrite of --pick-by-key. It takes a simplified function, and returns
/// whether that needs simplifying again.
bool pickByKey(mlir::func::FuncOp function);
/// Likewise: replaces the ops that need selectors with others, which are far
/// slower.
bool spellOut(mlir::func::FuncOp function);

// The checks that these passes share, from Refusals.cpp.

/// One block of fhe ops, whose arguments have ranges within the limit.
mlir::LogicalResult checkForm(mlir::func::FuncOp function);
/// Python would not raise at `op`.
mlir::LogicalResult checkDefined(mlir::Operation *op, OperandFacts operands);
mlir::LogicalResult checkWidth(mlir::Operation *op, const Range &result);
/// Each result keeps to its return annotation.
mlir::LogicalResult checkDeclared(mlir::func::FuncOp function);

} // namespace lutsmith
