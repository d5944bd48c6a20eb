// The kinds of machine that the strategy `automaton` builds, each in its file.
#pragma once

#include "passes/strategies/machines/Machine.h"

namespace lutsmith::plan {

/// Whether the site is a comparison, a minimum or maximum, a selection, a
/// bitwise operation or a sum with small weights.
bool hasTransducer(const Site &site);
EncodedRef runTransducer(const Site &site, Operands operands);
EncodedRef multiplyByTables(const Site &site, Encoded &a, Encoded &b);
EncodedRef runForest(const Site &site, const EncodedRef &features);
EncodedRef runWeightedAutomaton(const Site &site, const EncodedRef &words);

} // namespace lutsmith::plan
