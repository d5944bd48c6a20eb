// Covers AND, XOR and choice gates with rotations.
#pragma once

#include "passes/logic/Gates.h"

namespace lutsmith::plan {

/// A function of bits as one rotation: a table of their weighted sum, modulo
/// 2^precision. Adding half a turn to the sum flips the result, so other bits
/// can be XORed on for free. For a & b, the weights are 1 and 1, and the result
/// is the top bit of two.
struct SumTable {
  llvm::SmallVector<int64_t, 4> weights;
  unsigned precision;
  /// Bit s is the result for the sum s.
  uint32_t results;
};

/// How a gate is computed: the XOR of a constant, some gates, and a rotation.
struct GateCover {
  bool flips = false;
  llvm::SmallVector<uint32_t, 4> xored, summed;
  /// Of the `summed` gates, if there are any.
  std::optional<SumTable> table;
  /// Whether several gates or terms read the gate.
  bool isShared = false;
};

/// For each gate but the inputs. Empty if rotations of this precision cannot
/// cover them.
std::vector<GateCover> coverGates(const Gates &gates, const Heap &outputs,
                                  unsigned maxPrecision);

} // namespace lutsmith::plan
