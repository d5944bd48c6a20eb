// The rewrites of --simplify.
//
// A rule is a function that gives a value equal to the result of `op`, or else
// null, having made no op. It takes the ranges in types as facts. Each becomes
// one MLIR pattern under its own name.
#pragma once

#include "passes/optimise/RangedBuilder.h"

#include "mlir/IR/PatternMatch.h"

namespace lutsmith {

/// Where several rules match an op, the one that was added first applies.
class Rules {
public:
  explicit Rules(mlir::RewritePatternSet &patterns) : patterns(patterns) {}

  template <class Op> using Rule = mlir::Value (*)(Op, RangedBuilder &);

  /// `Op` is an op or an interface.
  template <class Op> void add(llvm::StringRef name, Rule<Op> rule) {
    patterns.add<Pattern<Op>>(patterns.getContext(), benefit--, name, rule);
  }

private:
  template <class Op>
  using Base = std::conditional_t<mlir::detail::IsInterface<Op>::value,
                                  mlir::OpInterfaceRewritePattern<Op>,
                                  mlir::OpRewritePattern<Op>>;

  template <class Op> struct Pattern final : Base<Op> {
    Pattern(mlir::MLIRContext *context, unsigned benefit, llvm::StringRef name,
            Rule<Op> rule)
        : Base<Op>(context, benefit), rule(rule) {
      this->setDebugName(name);
    }
    Rule<Op> rule;

    mlir::LogicalResult
    matchAndRewrite(Op op, mlir::PatternRewriter &rewriter) const override {
      if (op->getNumResults() != 1 || llvm::isa<fhe::ConstantOp>(*op))
        return mlir::failure();
      RangedBuilder build(rewriter, op);
      mlir::Value simpler = rule(op, build);
      if (!simpler)
        return mlir::failure();
      inheritRange(simpler, op->getResult(0));
      rewriter.replaceOp(op, simpler);
      return mlir::success();
    }
  };

  mlir::RewritePatternSet &patterns;
  /// Above that of the dialect's own canonicalisations, for any number of
  /// rules.
  unsigned benefit = 1000;
};

#define LUTSMITH_RULE(function) rules.add(#function, function)

void addArithmeticRules(Rules &rules);
void addSumRules(Rules &rules);
void addSelectRules(Rules &rules);
/// Shifts, masks and powers of two, as fields of bits.
void addBitRules(Rules &rules);
void addTableRules(Rules &rules);
void addWideDivisionRules(Rules &rules);

/// Makes one op of the equal ops of many turns. Returns whether it found any.
bool batchTurns(mlir::Block &body);

/// Regroups chains of one associative op to shorten the longest path. Returns
/// whether it changed any.
bool balanceChains(mlir::Block &body);

/// Computes only the elements that are read. Returns whether it changed any op.
bool dropUnreadElements(mlir::Block &body);

} // namespace lutsmith
