#include "runtime/algorithms/RotationKey.h"

#include "runtime/algorithms/Matrices.h"

namespace lutsmith::crypto {

void writeRotationMessage(std::span<uint64_t> message, size_t input,
                          const KeyPiece &piece, const SecretKey &secret) {
  writeGgswMessage(message, input, secret.smallKey(piece.key)[piece.index],
                   secret);
}

} // namespace lutsmith::crypto
