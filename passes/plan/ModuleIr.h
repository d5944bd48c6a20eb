// A plan as a module of the tfhe dialect.
#pragma once

#include "passes/plan/Catalogue.h"
#include "passes/plan/GraphIr.h"

namespace lutsmith::plan {

/// Throws Refusal.
mlir::OwningOpRef<mlir::ModuleOp>
writeModule(const Source &source, const Catalogue &catalogue, const Plan &plan);

} // namespace lutsmith::plan
