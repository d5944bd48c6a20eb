#pragma once

#include "runtime/core/entities/Ciphertexts.h"
#include "schema/program_generated.h"

namespace lutsmith {

/// Of one lane of a buffer, once its masks are expanded.
inline size_t laneWords(schema::BufferKind kind, const model::Parameters &p) {
  using enum schema::BufferKind;
  return kind == Plain  ? 1
         : kind == Lwe  ? crypto::lweSize(p.ring)
         : kind == Glwe ? crypto::glweSize(p.ring)
                        : crypto::ggswSize(p.ring, p.selectors->gadget);
}

} // namespace lutsmith
