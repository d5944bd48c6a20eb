// How arguments get into a function's buffers.
#pragma once

#include "runtime/client/Team.h"
#include "runtime/executor/Backend.h"

namespace lutsmith::executor {

/// Shares a whole value and expands any other, widening either. Selectors
/// are left to CpuBackend::placeSelectors.
void placeValue(const Value &value, const format::Port &port,
                const Backend &backend, Team &team, Buffers &buffers);

/// For Plain buffers, and for the simulation's Lwe ones.
void placePhases(std::span<const uint64_t> phases, const format::Port &port,
                 const Backend &backend, Buffers &buffers);

} // namespace lutsmith::executor
