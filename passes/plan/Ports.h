// How arguments come in and results go out.
#pragma once

#include "passes/plan/Encoded.h"
#include "passes/plan/Graph.h"

namespace lutsmith::plan {

/// How many digits a composable value has; see Parameters in program.fbs.
unsigned boundaryDigits(const Range &range, unsigned digitBits);

Ref lowerArgument(Builder &builder, const Site &site);
Result lowerResult(const Ref &value, const Range &declared);

} // namespace lutsmith::plan
