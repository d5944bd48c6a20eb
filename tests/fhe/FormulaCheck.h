#pragma once

#include "passes/logic/Formula.h"
#include "passes/lower/Lower.h"
#include "tests/fhe/Interpreter.h"

#include <set>

namespace lutsmith::test {

/// The formulas of a prepared module's one function, to hold against its runs.
class FormulaCheck {
public:
  explicit FormulaCheck(mlir::ModuleOp module);

  /// Evaluates each as gates, and as a diagram on digits of `digitBits`.
  void check(const Interpreter &run, unsigned digitBits) const;

  std::vector<plan::Formula> formulas;
  /// For a decision diagram. The planner passes those over too.
  mutable std::set<const plan::Formula *> tooLarge;

private:
  plan::Source source;
  /// Of each site.
  std::vector<mlir::Value> values;
};

} // namespace lutsmith::test
