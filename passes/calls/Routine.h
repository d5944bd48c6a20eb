// Stretches of ops that are wired alike, so that one body can stand for them.
#pragma once

#include "passes/calls/OpSequence.h"

namespace lutsmith::calls {

struct Routine {
  /// Of each call's stretch.
  std::vector<uint32_t> starts;
  /// Counted from a start. The ops that are not in the body are views, which
  /// stay with the caller. The results are those that others read.
  std::vector<uint32_t> body, results;

  /// What the body reads from outside, in each call.
  struct Input {
    std::vector<mlir::Value> values;
    /// The op's offset, and the operand's number.
    std::vector<std::pair<uint32_t, unsigned>> uses;
    /// Whether the body can read it directly, so that it needs no parameter.
    bool isCaptured;
  };
  std::vector<Input> inputs;

  /// Keeps the copies that agree with a typical one. None unless two do.
  static std::optional<Routine> match(const OpSequence &sequence,
                                      const Repeat &repeat);
};

/// Replaces their stretches with calls. The sequence is stale afterwards.
void outline(const OpSequence &sequence, llvm::ArrayRef<Routine> routines);

} // namespace lutsmith::calls
