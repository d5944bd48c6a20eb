// What each action requires of its buffers, its fields and the keys.
#pragma once

#include "runtime/format/Ledger.h"

namespace lutsmith::format {

/// Enters the action's reads and writes in `ledger`. Throws FormatError.
void checkAction(const schema::Operation &stored,
                 const model::Parameters &parameters, Ledger &ledger);

} // namespace lutsmith::format
