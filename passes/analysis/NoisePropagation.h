// Carries noise forms through the ops of a function.
#pragma once

#include "passes/analysis/NoiseAnalysis.h"

namespace lutsmith::noise {

/// Appends the function's checkpoints. For `classic`, see NoiseAnalysis::of.
void propagateNoise(mlir::func::FuncOp function, const tfhe::Keys &keys,
                    bool classic, std::vector<Checkpoint> &checkpoints);

} // namespace lutsmith::noise
