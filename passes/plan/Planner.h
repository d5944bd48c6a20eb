// The search for the fastest plan.
#pragma once

#include "passes/plan/Lowering.h"
#include "passes/plan/Rejections.h"

namespace lutsmith::plan {

struct PricedPlan {
  Plan plan;
  parameters::Time time;
};

using PlanOutcome = std::variant<std::vector<PricedPlan>, Rejection>;

/// The best plans that were found, the fastest first. `rival` is the time of
/// another form of the program, and the search ends early if it is far behind.
PlanOutcome findPlans(const CandidateTable &candidateTable,
                      parameters::Time rival = parameters::Time::never());

/// Searches the inline form of a program whose rolled form takes `rolled`,
/// under that profile. It gives up unless its first plans are clearly faster.
std::vector<PricedPlan> findPlansThatBeat(const CandidateTable &candidateTable,
                                          parameters::Time rolled,
                                          const Profile &profile);

} // namespace lutsmith::plan
