// What the runtime and the formulas of a tensor product share.
#pragma once

#include "runtime/model/Parameters.h"

namespace lutsmith::model {

/// A tensor product reads its operands as real numbers, with this many bits
/// for whole turns.
inline constexpr uint32_t tensorTurnBits = 8;
/// It cuts those of one operand into these digits.
inline constexpr Gadget tensorGadget{14, 4};

/// Of the whole turns in an operand's phase, which multiply the noise of the
/// other. Each key bit is a half away from the mean that is compensated.
inline double wholeTurnsVariance(uint32_t lweDimension) {
  return (lweDimension / 4.0 + 1) / 12;
}

} // namespace lutsmith::model
