// The matrices that make up the key of a blind rotation.
#pragma once

#include "runtime/entities/KeyLayout.h"

namespace lutsmith::crypto {

/// In the order in which they are stored, back to back.
std::vector<simd::Shape> rotationShapes(model::Ring ring,
                                        const model::SmallKey &key);

} // namespace lutsmith::crypto
