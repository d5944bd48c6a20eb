// The automata that users write.
#pragma once

#include "passes/plan/Strategy.h"

namespace lutsmith::plan {

Ref runWeightedAutomaton(const Site &site, const Ref &words);

} // namespace lutsmith::plan
