// What the key of a blind rotation encrypts.
#pragma once

#include "runtime/algorithms/SecretProduct.h"
#include "runtime/entities/KeyLayout.h"

namespace lutsmith::crypto {

/// What the digits of polynomial `input` are multiplied by, in a piece of the
/// kind Rotation. `message` starts as zeros.
void writeRotationMessage(std::span<uint64_t> message, size_t input,
                          const KeyPiece &piece, const SecretKey &secret);

} // namespace lutsmith::crypto
