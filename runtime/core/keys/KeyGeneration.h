// Making evaluation keys, and expanding them for work.
#pragma once

#include "runtime/core/entities/Keys.h"
#include "runtime/platform/Parallel.h"

namespace lutsmith::crypto {

/// Masks and noise come from separate fresh seeds.
SeededKeys generateKeys(const SecretKey &secret,
                        const ParallelFor &parallelFor = serialFor);

/// About the memory that expandKeys takes, which a small file can make very
/// large. A compact key may take up to a quarter less.
uint64_t expandedKeyBytes(const model::Parameters &parameters);

/// Throws std::invalid_argument if model::checkParameters does, if the number
/// of bodies is wrong, or if LUTSMITH_KEY_SWITCH is.
EvaluationKeys expandKeys(const model::Parameters &parameters, const Seed &seed,
                          std::span<const uint64_t> bodies,
                          const ParallelFor &parallelFor = serialFor,
                          const simd::Kernels &kernels = simd::activeKernels());

} // namespace lutsmith::crypto
