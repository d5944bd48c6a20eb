// Selectors: the circuit bootstrap that makes them, in three steps, their sums,
// and the CMux that uses them.
#pragma once

#include "runtime/core/rotation/Bootstrap.h"

namespace lutsmith::crypto {

/// Step 1: a job for `bootstrap`, which may share a chunk with any others. Its
/// interleaveLog is ceil(log2 levels).
BootstrapJob selectorJob(ConstLwe input, uint32_t precision, Glwe accumulator,
                         const EvaluationKeys &keys);

/// Step 2, once for each selector of that rotation: one Lwe for each level of
/// the selectors' gadget, back to back. The taps' slots are zero.
void extractSelector(std::span<uint64_t> levels, ConstGlwe accumulator,
                     uint32_t precision, std::span<const model::Tap> taps,
                     const EvaluationKeys &keys);

/// Step 3: the private key switch if there is one, or else trace and scheme
/// switch. `out` has ggswSize(ring, selectors.gadget).
void liftSelector(Ggsw out, std::span<const uint64_t> levels,
                  const EvaluationKeys &keys, Workspace &workspace);

/// The first of the selectors that a client packed in one Glwe. Noise:
/// model::packedCmuxVariance.
void unpackSelectors(std::span<const Ggsw> outs, ConstGlwe packed,
                     const EvaluationKeys &keys, Workspace &workspace);

/// `out` may be either operand. Noise: model::cmuxVariance.
/// `upcoming` is fetched into the cache meanwhile.
void cmux(Glwe out, ConstGgsw selector, ConstGlwe ifFalse, ConstGlwe ifTrue,
          const EvaluationKeys &keys, Workspace &workspace,
          ConstGgsw upcoming = {});

/// A CMux whose operands differ only in their bodies, by `difference`. Its
/// phases are multiples of 2^-`precision`, so all but the first few digits of
/// one polynomial are zeros, and the rest of the selector is not read.
void cmuxOfBodies(Glwe out, ConstGgsw selector, ConstGlwe ifFalse,
                  std::span<const uint64_t> difference, uint32_t precision,
                  const EvaluationKeys &keys, Workspace &workspace,
                  ConstGgsw upcoming = {});

/// The XOR of selectors, for messages at half a turn: the first term, less the
/// second, plus the third, and so on. Noise: model::summedSelectorGain.
void sumSelectors(Ggsw out, std::span<const ConstGgsw> terms);

} // namespace lutsmith::crypto
