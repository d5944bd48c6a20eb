// A chunk of rotations on real ciphertexts, and what is made of them.
#pragma once

#include "runtime/client/Team.h"
#include "runtime/executor/Backend.h"
#include "runtime/executor/Inspector.h"

namespace lutsmith::executor {

/// How many accumulators one lane of the operation rotates.
uint32_t jobsPerLane(const Operation &operation,
                     const model::Parameters &parameters);

void runRotations(const Chunk &chunk, const crypto::EvaluationKeys &keys,
                  Team &team, const Inspector &inspector);

} // namespace lutsmith::executor
