#include "passes/optimise/Passes.h"
#include "passes/optimise/Rules.h"

#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace lutsmith::fhe;

namespace lutsmith {

#define GEN_PASS_DEF_SIMPLIFY
#include "passes/optimise/Passes.h.inc"

namespace {

/// Every op of the dialect is pure, and so has this interface.
Value foldKnownValue(ConditionallySpeculatable op, RangedBuilder &build) {
  std::optional<Integer> point = pointOf(op->getResult(0));
  return point ? build.constant(*point) : nullptr;
}

Value dropProvenAssumption(AssumeOp op, RangedBuilder &) {
  Value input = op->getOperand(0);
  return rangeOf(op).contains(rangeOf(input)) ? input : nullptr;
}

Value dropGatherInOrder(GatherOp op, RangedBuilder &) {
  Value input = op->getOperand(0);
  Integers indices = op.getIndices();
  bool isInOrder = countOf(input) == countOf(op) &&
                   llvm::all_of(llvm::seq(indices.size()), [&](int64_t e) {
                     return indices.int64At(e) == e;
                   });
  return isInOrder ? input : nullptr;
}

Value dropConcatOfOne(ConcatOp op, RangedBuilder &) {
  Value first = op->getOperand(0);
  return countOf(first) == countOf(op) ? first : nullptr;
}

LogicalResult tightenRanges(Block &body) {
  RangeAnalysis analysis;
  for (Operation &op : body.without_terminator()) {
    if (isa<NarrowOp, NonzeroOp, SettleOp>(op))
      return op.emitOpError("is a guard: run --relax-guards first");
    RangeFacts facts = analysis.infer(&op, knownRange(op.getResult(0)));
    if (failed(checkWidth(&op, facts.hull())))
      return failure();
    analysis.record(&op, std::move(facts));
  }
  return success();
}

void foldPointArguments(Block &body) {
  OpBuilder builder(body.getParentOp());
  for (BlockArgument argument : body.getArguments())
    if (std::optional<Integer> point = pointOf(argument))
      argument.replaceAllUsesWith(
          RangedBuilder(builder, &body.front(), countOf(argument))
              .constant(*point));
}

bool removeDuplicates(func::FuncOp function) {
  IRRewriter rewriter(function);
  DominanceInfo dominance;
  bool changed = false;
  eliminateCommonSubExpressions(rewriter, dominance, function, &changed);
  return changed;
}

FrozenRewritePatternSet allRules(MLIRContext *context) {
  RewritePatternSet set(context);
  Rules rules(set);
  LUTSMITH_RULE(foldKnownValue);
  LUTSMITH_RULE(dropProvenAssumption);
  LUTSMITH_RULE(dropGatherInOrder);
  LUTSMITH_RULE(dropConcatOfOne);
  for (auto add : {addArithmeticRules, addSumRules, addSelectRules, addBitRules,
                   addTableRules, addWideDivisionRules})
    add(rules);
  context->getLoadedDialect<FheDialect>()->getCanonicalizationPatterns(set);
  return set;
}

bool rewrite(func::FuncOp function, const FrozenRewritePatternSet &patterns) {
  GreedyRewriteConfig config;
  config.setUseTopDownTraversal()
      .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled)
      .enableConstantCSE(false);
  bool changed = false;
  // Stopping short of a fixed point leaves a correct program.
  (void)applyPatternsGreedily(function, patterns, config, &changed);
  return removeDuplicates(function) || changed;
}

class SimplifyPass final : public impl::SimplifyBase<SimplifyPass> {
  void runOnOperation() override {
    if (failed(simplify(getOperation())))
      signalPassFailure();
  }
};

} // namespace

LogicalResult simplify(func::FuncOp function) {
  if (failed(checkForm(function)))
    return failure();
  Block &body = function.front();
  foldPointArguments(body);
  removeDuplicates(function);
  FrozenRewritePatternSet patterns = allRules(function.getContext());
  // Rewrites tighten ranges, which allow more rewrites. A fixed number of
  // rounds keeps the work linear.
  constexpr int maxRounds = 4;
  for (int round = 0;; ++round) {
    if (failed(tightenRanges(body)))
      return failure();
    if (round == maxRounds)
      break;
    bool changed = rewrite(function, patterns);
    if (round == 0) {
      // The ops that a batch replaces must be gone before chains are counted.
      if (batchTurns(body))
        changed = rewrite(function, patterns);
      changed |= balanceChains(body);
      changed |= dropUnreadElements(body);
    }
    if (!changed)
      break;
  }
  updateResultTypes(function);
  return success();
}

} // namespace lutsmith
