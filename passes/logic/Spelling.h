// A value as a heap of gates, and the integer operations on such values.
#pragma once

#include "passes/logic/Gates.h"

namespace lutsmith::plan {

struct Spelling {
  Heap heap;
  /// The heap is congruent to the value modulo 2 to this power.
  unsigned exactBits = maxValueWidth;
  /// The ops in it other than wiring, and the longest chain of any ops.
  unsigned costlyOps = 0, nesting = 0;
  /// Whether `carve` has gone into it.
  bool isCarved = false;

  bool isExact() const { return exactBits == maxValueWidth; }
  /// Adds term · factor. Call `finished` after the last.
  void add(const Spelling &term, const Integer &factor);
  Spelling finished() &&;
  /// Modulo 2^width.
  Spelling wrapped(unsigned width) &&;
};

/// Whether a diagram can keep count of the heap's carries.
bool canAddUp(const Heap &heap);

Spelling bitwise(Gates &gates, const BitString &a, const BitString &b,
                 llvm::function_ref<Literal(Literal, Literal)> gate);
Spelling choice(Gates &gates, Literal condition, const Heap &ifTrue,
                const Heap &ifFalse);
/// `op` is Less, Equal, Min or Max.
std::optional<Spelling> comparison(Gates &gates, Operator op, const Heap &a,
                                   const Heap &b);

/// (sum & mask) >> shift, for a sum that no carry crosses where the mask
/// changes. Code that keeps several counters in one word comes to a plain sum
/// of bits in this way. The mask has no bit below `shift`.
std::optional<Spelling> carve(const Spelling &sum, const Integer &mask,
                              unsigned shift);

} // namespace lutsmith::plan
