// Which build of the kernels runs.
#pragma once

#include "runtime/simd/Kernels.h"

#include <span>
#include <string_view>

namespace lutsmith::simd {

/// Those that this CPU runs, slowest first.
std::span<const Kernels *const> supportedKernels();

/// The last of `supported` for an empty name. Throws std::invalid_argument if
/// the name is not among them.
const Kernels &
kernelsNamed(std::string_view name,
             std::span<const Kernels *const> supported = supportedKernels());

/// kernelsNamed(the environment's LUTSMITH_SIMD), remembered.
const Kernels &activeKernels();

} // namespace lutsmith::simd
