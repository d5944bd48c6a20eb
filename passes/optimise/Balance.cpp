#include "passes/optimise/Chain.h"
#include "passes/optimise/Rules.h"

#include <queue>

using namespace mlir;
using namespace lutsmith::fhe;

namespace lutsmith {
namespace {

/// A way to combine terms. Step i makes term number `terms + i`.
struct Grouping {
  SmallVector<std::pair<size_t, size_t>> steps;
  int64_t depth;

  /// Always combining the two terms that are ready first gives the least depth.
  explicit Grouping(ArrayRef<int64_t> depths) {
    using Term = std::pair<int64_t, size_t>;
    std::priority_queue<Term, std::vector<Term>, std::greater<>> ready;
    for (auto [number, termDepth] : llvm::enumerate(depths))
      ready.emplace(termDepth, number);
    while (ready.size() > 1) {
      Term first = ready.top();
      ready.pop();
      Term second = ready.top();
      ready.pop();
      ready.emplace(second.first + 1, depths.size() + steps.size());
      steps.emplace_back(first.second, second.second);
    }
    depth = ready.top().first;
  }
};

Value regroup(BinaryOp last, Chain chain, const Grouping &grouping) {
  OpBuilder builder(last);
  RangedBuilder build(builder, last);
  for (auto [step, old] : llvm::zip(grouping.steps, llvm::reverse(chain.ops))) {
    chain.terms.push_back(build.binary(
        last.getOperator(), chain.terms[step.first], chain.terms[step.second]));
    // Each source line keeps its share of the ops.
    chain.terms.back().setLoc(old->getLoc());
  }
  Value total = chain.terms.back();
  inheritRange(total, last->getResult(0));
  last->getResult(0).replaceAllUsesWith(total);
  for (Operation *op : chain.ops)
    op->erase();
  return total;
}

} // namespace

bool balanceChains(Block &body) {
  bool changed = false;
  DenseMap<Value, int64_t> depths;
  auto depthOf = [&](Value value) { return depths.lookup(value); };
  for (Operation &op : llvm::make_early_inc_range(body.without_terminator())) {
    int64_t depth = 0;
    for (Value operand : op.getOperands())
      depth = std::max(depth, depthOf(operand) + 1);
    depths[op.getResult(0)] = depth;
    if (!Chain::endsAt(&op))
      continue;
    Chain chain(&op);
    Grouping grouping(llvm::map_to_vector(chain.terms, depthOf));
    if (grouping.depth >= depth)
      continue;
    Value total = regroup(cast<BinaryOp>(op), std::move(chain), grouping);
    depths[total] = grouping.depth;
    changed = true;
  }
  return changed;
}

} // namespace lutsmith
