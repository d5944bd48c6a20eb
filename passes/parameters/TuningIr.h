// Pinned parameters and calibrations, from the options of a pass.
#pragma once

#include "passes/parameters/Search.h"

#include "mlir/IR/Diagnostics.h"

namespace lutsmith::parameters {

/// Each entry is NAME:PARTS, for a primitive or for "contention".
mlir::FailureOr<Calibration> calibrationOf(mlir::Location location,
                                           llvm::ArrayRef<std::string> entries);

/// `pins` is JSON in Base64, or empty.
mlir::LogicalResult tune(Limits &limits, mlir::Location location,
                         llvm::StringRef pins,
                         llvm::ArrayRef<std::string> calibration);

} // namespace lutsmith::parameters
