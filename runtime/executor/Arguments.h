// What a function accepts, and how that gets into its buffers.
#pragma once

#include "runtime/client/Team.h"
#include "runtime/executor/Backend.h"

namespace lutsmith::executor {

/// Throws std::invalid_argument unless the program's noise and carries were
/// planned for such a value.
void requireAcceptable(const Value &value, const format::Port &port,
                       const model::Parameters &parameters);

/// Shares a whole value and expands any other, widening either. Selectors
/// are left to CpuBackend::placeSelectors.
void placeValue(const Value &value, const format::Port &port,
                const Backend &backend, Team &team, Buffers &buffers);

/// For Plain buffers, and for the simulation's Lwe ones.
void placePhases(std::span<const uint64_t> phases, const format::Port &port,
                 const Backend &backend, Buffers &buffers);

} // namespace lutsmith::executor
