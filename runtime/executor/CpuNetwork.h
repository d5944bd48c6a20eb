// A network of CMuxes on real ciphertexts.
#pragma once

#include "runtime/client/Team.h"
#include "runtime/executor/Backend.h"

namespace lutsmith::executor {

/// Keeps only live nodes. Idle members of the team share a lane's CMuxes.
void runNetwork(const Slice &slice, const Buffers &buffers,
                const crypto::EvaluationKeys &keys, Team &team);

} // namespace lutsmith::executor
