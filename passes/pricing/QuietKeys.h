// A wide sum amplifies the noise of its terms, so the rotations that feed one
// need many levels, which all the others would pay for under the same key.
//
// So this estimates the levels that each rotation needs, and sorts the
// rotations into up to three keys. If 600 need one level, 10 need two and 200
// need five, each kind gets a key. The parameter search then finds the gadgets.
#pragma once

#include "passes/pricing/Layout.h"

namespace lutsmith::plan {

/// The key of each rotation that the usual key 0 would be too noisy for, by the
/// node of its first output. Key 1 is the quietest.
llvm::DenseMap<NodeId, unsigned> findQuietKeys(const Layout &layout,
                                               const Profile &profile);

} // namespace lutsmith::plan
