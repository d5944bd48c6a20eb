// The inner loops, built once for each instruction set and chosen at start.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace lutsmith::simd {

struct Kernels {
  const char *name;
};

/// Those that this CPU runs, slowest first.
std::vector<const Kernels *> supportedKernels();

/// The fastest for an empty name. Throws std::invalid_argument if the name is
/// unknown or this CPU lacks the instructions.
const Kernels &kernelsNamed(std::string_view name);

/// kernelsNamed(the environment's LUTSMITH_SIMD), remembered.
const Kernels &activeKernels();

struct Transform {
  const Kernels *kernels;
};

} // namespace lutsmith::simd
