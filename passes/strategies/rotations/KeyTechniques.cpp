// The names of what the parameter search decides, so that users can prefer and
// forbid them like any strategy.
#include "passes/strategies/Strategy.h"

namespace lutsmith::plan {

using enum parameters::Technique;

extern const Strategy blockKeyStrategy{
    .name = nameOf(BlockKey),
    .needs = "a rotation",
    .technique = BlockKey,
};

extern const Strategy unfoldedStrategy{
    .name = nameOf(Unfolded),
    .needs = "a rotation that is not extended",
    .technique = Unfolded,
};

extern const Strategy automorphismStrategy{
    .name = nameOf(Automorphism),
    .needs = "a rotation that is not extended and makes no selector",
    .technique = Automorphism,
};

extern const Strategy ringKeySwitchStrategy{
    .name = nameOf(RingKeySwitch),
    .needs = "a rotation",
    .technique = RingKeySwitch,
};

extern const Strategy seededKeySwitchStrategy{
    .name = nameOf(SeededKeySwitch),
    .needs = "a rotation",
    .technique = SeededKeySwitch,
};

extern const Strategy classicCircuitBootstrapStrategy{
    .name = nameOf(ClassicCircuitBootstrap),
    .needs = "selectors that the server makes",
    .technique = ClassicCircuitBootstrap,
};

} // namespace lutsmith::plan
