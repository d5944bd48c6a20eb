#include "passes/simplify/Passes.h"
#include "passes/simplify/Refusals.h"
#include "passes/simplify/Rules.h"

#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace lutsmith::fhe;

namespace lutsmith {

#define GEN_PASS_DEF_SIMPLIFY
#include "passes/simplify/Passes.h.inc"

namespace {

/// Whether the result of `op` is its first operand, unchanged.
bool isIdentity(Operation *op) {
  Value input = op->getOperand(0);
  if (countOf(input) != countOf(op->getResult(0)))
    return false;
  if (auto assume = dyn_cast<AssumeOp>(op))
    return rangeOf(assume).contains(rangeOf(input));
  if (auto gather = dyn_cast<GatherOp>(op)) {
    Integers indices = gather.getIndices();
    return llvm::all_of(llvm::seq(indices.size()),
                        [&](int64_t e) { return indices.int64At(e) == e; });
  }
  return isa<ConcatOp>(op);
}

Value simplify(Operation *op, RangedBuilder &build) {
  if (std::optional<Integer> point = pointOf(op->getResult(0)))
    return build.constant(*point);
  if (isIdentity(op))
    return op->getOperand(0);
  if (auto binary = dyn_cast<BinaryOp>(op)) {
    Value simpler = simplifyArithmetic(binary, build);
    return simpler ? simpler : simplifyBits(binary, build);
  }
  if (auto select = dyn_cast<SelectOp>(op))
    return simplifySelect(select, build);
  if (auto unpack = dyn_cast<UnpackOp>(op))
    return simplifyUnpack(unpack, build);
  if (auto lookup = dyn_cast<LookupOp>(op))
    return simplifyLookup(lookup, build);
  if (auto pick = dyn_cast<PickOp>(op))
    return simplifyPick(pick, build);
  return nullptr;
}

struct ApplyRules final : RewritePattern {
  explicit ApplyRules(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/2, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    if (isa<ConstantOp, func::ReturnOp>(op))
      return failure();
    RangedBuilder build(rewriter, op);
    Value simpler = simplify(op, build);
    if (!simpler)
      return failure();
    inheritRange(simpler, op->getResult(0));
    rewriter.replaceOp(op, simpler);
    return success();
  }
};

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

class SimplifyPass final : public impl::SimplifyBase<SimplifyPass> {
  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet set(context);
    set.add<ApplyRules>(context);
    context->getOrLoadDialect<FheDialect>()->getCanonicalizationPatterns(set);
    patterns = std::move(set);
    return success();
  }

  bool rewrite(func::FuncOp function) const {
    GreedyRewriteConfig config;
    config.setUseTopDownTraversal()
        .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled)
        .enableConstantCSE(false);
    bool changed = false;
    // Stopping short of a fixed point leaves a correct program.
    (void)applyPatternsGreedily(function, patterns, config, &changed);
    return removeDuplicates(function) || changed;
  }

  LogicalResult run(func::FuncOp function) const {
    if (failed(checkForm(function)))
      return failure();
    Block &body = function.front();
    foldPointArguments(body);
    removeDuplicates(function);
    // Rewrites tighten ranges, which allow more rewrites. A fixed number of
    // rounds keeps the work linear.
    constexpr int maxRounds = 4;
    for (int round = 0;; ++round) {
      if (failed(tightenRanges(body)))
        return failure();
      if (round == maxRounds)
        break;
      bool changed = rewrite(function);
      if (round == 0) {
        changed |= balanceChains(body);
        changed |= dropUnreadElements(body);
      }
      if (!changed)
        break;
    }
    updateResultTypes(function);
    return success();
  }

  void runOnOperation() override {
    if (failed(run(getOperation())))
      signalPassFailure();
  }

  FrozenRewritePatternSet patterns;
};

} // namespace
} // namespace lutsmith
