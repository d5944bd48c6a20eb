// The compiler's account of a finished program, for `stats` and `print`.
#pragma once

#include "passes/analysis/NoiseAnalysis.h"

namespace lutsmith {

struct ReportOptions {
  unsigned threads;
  double log2FailureProbability;
  parameters::Calibration calibration;
};

/// As JSON; docs/formats.md has its fields.
std::string reportOn(mlir::ModuleOp module,
                     const noise::NoiseAnalysis &analysis,
                     const model::Parameters &parameters,
                     const ReportOptions &options);

} // namespace lutsmith
