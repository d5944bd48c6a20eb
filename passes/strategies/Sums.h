// Linear sites on limbs that stay small enough for a lookup.
#pragma once

#include "passes/plan/Strategy.h"

namespace lutsmith::plan {

/// Of an operand of an elementwise linear site. A constant factor has none.
Integer weightOf(const Site &site, size_t operand);

/// The value of a linear site, with its last carries waiting.
Ref sumByColumns(const Site &site, Operands operands, Carry carry);

/// Lowers sums, comparisons, minima and maxima, all by one way of carrying.
class Adder : public Strategy {
public:
  bool appliesTo(const Site &site) const override;
  Ref emit(const Site &site, Operands operands) const override;
};

} // namespace lutsmith::plan
