// The noise that arguments and results gain on their way.
#pragma once

#include "runtime/model/Parameters.h"

namespace lutsmith::model {

/// What to charge each encryption under a public key, as if they were
/// independent. They are not, so this is about N times the variance of one.
double publicKeyVariance(Ring ring);

/// Of the noisiest fresh argument that the keys allow.
double argumentVariance(const Parameters &parameters);

/// How a result is made smaller before it is sent to the client.
struct Compression {
  /// Each word is rounded to this many bits; 0 leaves the result whole.
  uint32_t bits = 0;
  /// Whether N ciphertexts share one mask, which takes the trace keys.
  bool packed = false;
};

/// What `compact_values` leaves room for. It takes under half of the noise that
/// a bootstrap bears, and holds a uint64 in 4 kB.
inline Compression reservedRounding(Boundary boundary) {
  return {boundary.digitBits + 9, true};
}

double compressionVariance(const Parameters &parameters,
                           Compression compression);

} // namespace lutsmith::model
