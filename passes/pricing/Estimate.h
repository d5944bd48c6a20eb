// Counts what a plan emitted.
#pragma once

#include "passes/graph/Graph.h"
#include "passes/parameters/Choice.h"
#include "passes/pricing/Layout.h"

namespace lutsmith::plan {

/// The work is exact. The noise is that of a typical lane with independent
/// terms, or else fully correlated ones. Only the plans that reach the tfhe
/// dialect get the full analysis.
parameters::Demand estimateDemand(const Layout &layout, unsigned threads,
                                  bool assumesCorrelation = false);

/// A rough time for a demand, with no search for parameters.
parameters::Time nominalTime(const parameters::Demand &demand,
                             const parameters::Calibration &speeds);

/// A bound for every function.
parameters::ArgumentSizes measureArguments(const Layout &layout,
                                           const Graph &graph);

} // namespace lutsmith::plan
