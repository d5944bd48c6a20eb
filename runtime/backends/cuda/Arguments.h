// How encrypted arguments get to the GPU. It makes the masks of most of those
// that the secret key encrypted. They are ready once the queue has run.
#pragma once

#include "runtime/backends/cuda/Steps.h"
#include "runtime/client/Value.h"

namespace lutsmith::cuda {

/// An Lwe for each element, end to end. A value with fewer limbs is widened by
/// its sign.
void placeLimb(Words out, const Value &value, size_t limb, Steps &steps);

void placeSelectors(std::span<const Address<Complex>> out,
                    const crypto::SeededSelectors &selectors, Steps &steps);

} // namespace lutsmith::cuda
