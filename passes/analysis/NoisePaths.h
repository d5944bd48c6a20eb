// The noise that the CMuxes of a network add along its paths.
#pragma once

#include "passes/analysis/NoiseAnalysis.h"

namespace lutsmith::noise {

struct PathNoise {
  /// Of the worst path.
  parameters::Noise noise;
  uint32_t depth;
  /// Whether other lanes or networks may gain the very same noise.
  bool isShared;
};

/// `given` has the selectors that are arguments, and whether each is lifted.
/// For `classic`, see NoiseAnalysis::of.
PathNoise pathNoiseOf(tfhe::NetworkOp op,
                      const llvm::DenseMap<mlir::Value, bool> &given,
                      bool classic);

} // namespace lutsmith::noise
