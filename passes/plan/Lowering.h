// Runs a plan's strategies over the graph.
#pragma once

#include "passes/plan/Catalogue.h"

namespace lutsmith::plan {

/// Whether each site is still read, once tables have fused what they do.
std::vector<bool> neededSites(const Catalogue &catalogue, const Plan &plan);

inline const Candidate &chosen(const Catalogue &catalogue, const Plan &plan,
                               SiteId site) {
  return catalogue.candidates[site][plan.choices[catalogue.familyOf[site]]];
}

/// Throws Refusal.
Netlist lower(const Catalogue &catalogue, const Plan &plan);

/// One candidate by itself, on operands whose every field is at hand. Throws
/// Unsuitable.
Netlist lowerAlone(const Site &site, const Candidate &candidate,
                   const Profile &profile);

} // namespace lutsmith::plan
