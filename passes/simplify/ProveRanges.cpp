#include "passes/simplify/Passes.h"
#include "passes/simplify/Refusals.h"

using namespace mlir;

namespace lutsmith {

#define GEN_PASS_DEF_PROVERANGES
#include "passes/simplify/Passes.h.inc"

namespace {

LogicalResult prove(Operation *op, RangeAnalysis &analysis) {
  RangeFacts facts = analysis.infer(op);
  if (!facts.dead) {
    if (failed(checkDefined(op, analysis.ofOperands(op))) ||
        failed(checkWidth(op, facts.hull())))
      return failure();
  } else if (facts.hull().width() > maxValueWidth) {
    // No result depends on the value, so it may as well be 0.
    facts = RangeFacts();
    facts.dead = true;
  }
  analysis.record(op, std::move(facts));
  return success();
}

struct ProveRangesPass final : impl::ProveRangesBase<ProveRangesPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (failed(checkForm(function)))
      return signalPassFailure();
    RangeAnalysis analysis;
    for (Operation &op : function.front().without_terminator())
      if (failed(prove(&op, analysis)))
        return signalPassFailure();
    updateResultTypes(function);
    if (failed(checkDeclared(function)))
      signalPassFailure();
  }
};

} // namespace
} // namespace lutsmith
