// CMuxes are deterministic. So where two networks hold the same subdiagram on
// the same selectors, they compute the same ciphertext, noise and all.
#pragma once

#include "dialects/tfhe/Tfhe.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace lutsmith::noise {

/// For each network, the most CMuxes on a path that another may hold as well.
llvm::DenseMap<mlir::Operation *, uint32_t>
overlapDepths(mlir::func::FuncOp function);

} // namespace lutsmith::noise
