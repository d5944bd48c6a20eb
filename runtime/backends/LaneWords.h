#pragma once

#include "runtime/core/entities/Ciphertexts.h"
#include "schema/program_generated.h"

namespace lutsmith {

/// Of one lane of a buffer, on any back end that encrypts.
inline size_t laneWords(schema::BufferKind kind, const model::Parameters &p) {
  using enum schema::BufferKind;
  return kind == Plain  ? 1
         : kind == Lwe  ? crypto::lweSize(p.ring)
         : kind == Glwe ? crypto::glweSize(p.ring)
                        : crypto::ggswSize(p.ring, p.selectors->gadget);
}

} // namespace lutsmith
