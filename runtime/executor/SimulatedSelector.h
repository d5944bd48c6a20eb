// A simulated Ggsw: its integer, and the variance that its rows add to a CMux.
#pragma once

#include "runtime/model/Noise.h"

#include <bit>

namespace lutsmith::executor {

enum SelectorWord { Message, KeysVariance, SelectorWords };

inline double keysVarianceOf(std::span<const uint64_t> selector) {
  return std::bit_cast<double>(selector[KeysVariance]);
}

inline void setSelector(std::span<uint64_t> selector, uint64_t message,
                        double keysVariance) {
  selector[Message] = message;
  selector[KeysVariance] = std::bit_cast<uint64_t>(keysVariance);
}

inline void setSelector(std::span<uint64_t> selector, bool bit,
                        const model::CmuxVariance &cmux,
                        double operandVariance) {
  setSelector(selector, bit, cmux.keys + cmux.perRotated * operandVariance);
}

} // namespace lutsmith::executor
