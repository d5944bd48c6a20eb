include "mlir/Pass/PassBase.td"

def ProveRanges : Pass<"prove-ranges", "::mlir::func::FuncOp"> {
  let summary = "Proves the range of every value, and refuses what could raise";
  let description = [{
    Fills in every result type from the ranges of the arguments; ranges that
    were there before are ignored. Inside a branch, a range holds when the
    branch is taken.

    Refuses a divisor that may be zero, a shift count that may be negative, an
    index that may be out of range or reach an undefined entry, a result that
    may leave its declared range, and anything past the limits on width.
  }];
}

def RelaxGuards : Pass<"relax-guards", "::mlir::func::FuncOp"> {
  let summary = "Removes guards, so that every range holds unconditionally";
  let description = [{
    Follows `--prove-ranges`. Each `fhe.settle` becomes an `fhe.assume` of its
    proven range, and `fhe.narrow` and `fhe.nonzero` go: ops are total, so a
    branch that is not taken just computes values that nobody uses.

    Where such a value would make an op far more costly than the taken branch
    needs, it is cut down just before that op: to its low bits where any small
    value will do, else with `fhe.min` and `fhe.max`.
  }];
}

def Simplify : Pass<"simplify", "::mlir::func::FuncOp"> {
  let dependentDialects = ["::lutsmith::fhe::FheDialect"];
  let summary = "Makes the rewrites that pay whatever the plan";
  let description = [{
    Folds constants and whatever ranges decide, removes duplicate and dead ops
    and unread elements, turns shifts and masks into `fhe.unpack` and
    `fhe.pack`, cancels the terms of sums, trims and composes tables, balances
    long reductions, and batches the turns of a loop that do not depend on each
    other. Ranges already in the types are taken as facts, and every value
    leaves with a range.
  }];
}

def PickByKey : Pass<"pick-by-key", "::mlir::func::FuncOp"> {
  let dependentDialects = ["::lutsmith::fhe::FheDialect"];
  let summary = "Turns comparisons with many keys into one search";
  let description = [{
    A sum under the masks `x == key`, or a chain of selects on them, becomes an
    `fhe.pick` by the rank of `x` among the keys. That needs a wide table or a
    decision tree, which not all keys can run. So `--plan` plans a program both
    with this rewrite and without it.
  }];
}
