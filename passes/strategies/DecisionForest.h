// Ensembles of trees as decision diagrams that share their features' selectors.
#pragma once

#include "passes/plan/Strategy.h"

namespace lutsmith::plan {

Ref runForest(const Site &site, const Ref &features);

} // namespace lutsmith::plan
