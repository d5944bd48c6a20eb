// The search for the fastest plan.
#pragma once

#include "passes/plan/Lowering.h"

namespace lutsmith::plan {

struct PricedPlan {
  Plan plan;
  parameters::Time time;
};

/// Why no plan would do.
struct Rejection {
  std::optional<SiteId> site;
  std::string cause, advice;
};

/// The best plans that were found, the fastest first.
std::variant<std::vector<PricedPlan>, Rejection>
findPlans(const Catalogue &catalogue);

/// The boundary of a composable netlist, with its variance left open.
std::optional<model::Boundary> boundaryOf(const Netlist &netlist);

} // namespace lutsmith::plan
