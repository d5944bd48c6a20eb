// From Lwe to Glwe by automorphisms, and the tensor product of packed operands.
#pragma once

#include "runtime/core/entities/Workspace.h"

namespace lutsmith::crypto {

/// Puts entry i of 2^d <= N at the coefficient i · N / 2^d, with zeros between.
/// An empty entry is a zero. Noise: model::packingVariance.
void pack(Glwe out, std::span<const ConstLwe> entries,
          const EvaluationKeys &keys, Workspace &workspace);

/// What `pack` makes of each entry alone, in about the time that it takes for
/// one. `outs` has as many Glwes as there are entries, which are 2^d; those of
/// empty entries may be empty too. Noise: model::cmuxVariance.
void traceTogether(std::span<const Glwe> outs,
                   std::span<const ConstLwe> entries,
                   const EvaluationKeys &keys, Workspace &workspace);

/// outs[0] has 2^d entries where `pack` puts them. This gives each a Glwe of
/// its own, and multiplies it by 2^d.
void unpack(std::span<const Glwe> outs, const EvaluationKeys &keys,
            Workspace &workspace);

/// Repeats each of the `count` entries of a packed Glwe up to the next.
void fillBoxes(Glwe packed, size_t count, model::Ring ring,
               Workspace &workspace);

/// The product of two messages. Those of all three ciphertexts count
/// 2^-`precision` turns. Needs the trace and scheme-switch keys. Noise:
/// model::tensorGain.
void tensorProduct(Lwe out, ConstLwe left, ConstLwe right, uint32_t precision,
                   const EvaluationKeys &keys, Workspace &workspace);

} // namespace lutsmith::crypto
