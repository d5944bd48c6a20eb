#include "runtime/entities/RotationLayout.h"

namespace lutsmith::crypto {

std::vector<simd::Shape> rotationShapes(model::Ring ring,
                                        const model::SmallKey &key) {
  return std::vector(key.dimension, ggswShape(ring, key.rotation));
}

} // namespace lutsmith::crypto
