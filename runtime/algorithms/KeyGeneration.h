// Making evaluation keys, and expanding them for work.
#pragma once

#include "runtime/entities/Keys.h"

#include <functional>

namespace lutsmith::crypto {

/// Calls piece(i) once for each i < count, in any order and on any threads, and
/// returns when all have. It may throw to cancel, once no piece is running. A
/// piece takes milliseconds at most, and may throw std::bad_alloc.
using ParallelFor =
    std::function<void(size_t count, const std::function<void(size_t)> &piece)>;

/// A ParallelFor on the calling thread.
void serialFor(size_t count, const std::function<void(size_t)> &piece);

/// Masks and noise come from separate fresh seeds.
SeededKeys generateKeys(const SecretKey &secret,
                        const ParallelFor &parallelFor = serialFor);

/// The memory that expandKeys takes, which a small file can make very large.
uint64_t expandedKeyBytes(const model::Parameters &parameters);

/// Throws std::invalid_argument if model::checkParameters does, if the number
/// of bodies is wrong, or if LUTSMITH_KEY_SWITCH is.
EvaluationKeys expandKeys(const model::Parameters &parameters, const Seed &seed,
                          std::span<const uint64_t> bodies,
                          const ParallelFor &parallelFor = serialFor,
                          const simd::Kernels &kernels = simd::activeKernels());

} // namespace lutsmith::crypto
