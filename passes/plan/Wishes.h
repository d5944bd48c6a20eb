// Whether a plan uses the strategies that the user prefers.
#pragma once

#include "passes/plan/Catalogue.h"
#include "passes/plan/Layout.h"

namespace lutsmith::plan {

/// The name that a candidate is reported under. Those that leave their lookups
/// to rotations have none, since the rotations are reported.
std::string_view reportedName(const Candidate &candidate);

std::set<std::string_view> unmetWishes(const Catalogue &catalogue,
                                       const Plan &plan, const Layout &layout,
                                       const parameters::Demand &demand);

} // namespace lutsmith::plan
