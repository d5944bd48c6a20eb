// A network of CMuxes on real ciphertexts.
#pragma once

#include "runtime/client/Team.h"
#include "runtime/executor/Backend.h"

namespace lutsmith::executor {

/// Keeps only live nodes. If the operation has too few lanes to occupy the
/// team, the team shares the CMuxes of each lane.
void runNetwork(const Slice &slice, const Buffers &buffers,
                const crypto::EvaluationKeys &keys, Team &team);

} // namespace lutsmith::executor
