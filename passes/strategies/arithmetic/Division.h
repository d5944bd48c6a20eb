// What the ways to divide share: signs, and division by zero.
#pragma once

#include "passes/strategies/Strategy.h"

namespace lutsmith::plan {

struct Division {
  EncodedRef quotient, remainder;
};

/// Long division, a bit or a digit at a time. For a >= 0 and b > 0.
Division divideByLookups(const EncodedRef &a, const EncodedRef &b);

struct DivisionLowering : OpLowering {
  bool appliesTo(const Site &site) const override {
    return site.is(Operator::FloorDiv) || site.is(Operator::Mod);
  }
  EncodedRef emit(const Site &site, Operands operands) const final;

  /// For a >= 0 and b > 0.
  virtual Division divide(const Site &site, const EncodedRef &a,
                          const EncodedRef &b) const = 0;
};

} // namespace lutsmith::plan
