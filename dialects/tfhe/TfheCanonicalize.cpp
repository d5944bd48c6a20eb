// Merges linear ops, so that fewer ciphertexts are made.
#include "dialects/tfhe/Tfhe.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace lutsmith::tfhe {

/// Removes an identity, and takes in any sum that only this one reads. That
/// never adds terms.
LogicalResult CombineOp::canonicalize(CombineOp op, PatternRewriter &rewriter) {
  if (op.getBias().size() != 1)
    return failure();
  uint64_t bias = op.getBias()[0];
  llvm::SmallMapVector<Value, uint64_t, 8> terms;
  bool changed = false;
  for (auto [input, weight] : llvm::zip(op.getInputs(), op.getWeights())) {
    auto inner = input.getDefiningOp<CombineOp>();
    // Long sums stay as they are, or a chain would take quadratic time.
    if (!inner || !input.hasOneUse() || inner.getBias().size() != 1 ||
        inner.getInputs().size() > 8) {
      terms[input] += weight;
      continue;
    }
    changed = true;
    bias += uint64_t(inner.getBias()[0]) * weight;
    for (auto [term, factor] : llvm::zip(inner.getInputs(), inner.getWeights()))
      terms[term] += uint64_t(factor) * weight;
  }
  terms.remove_if([](const auto &term) { return term.second == 0; });

  if (terms.size() == 1 && terms.front().second == 1 && bias == 0 &&
      terms.front().first.getType() == op.getType()) {
    rewriter.replaceOp(op, terms.front().first);
    return success();
  }
  if (!changed && terms.size() == op.getInputs().size())
    return failure();
  rewriter.replaceOpWithNewOp<CombineOp>(
      op, op.getType(), llvm::to_vector(llvm::make_first_range(terms)),
      llvm::to_vector_of<int64_t>(llvm::make_second_range(terms)),
      ArrayRef{int64_t(bias)});
  return success();
}

/// Reads through a gather, which then need not be made.
LogicalResult MapOp::canonicalize(MapOp op, PatternRewriter &rewriter) {
  if (op.getInputs().size() != 1)
    return failure();
  auto inner = op.getInputs()[0].getDefiningOp<MapOp>();
  if (!inner || inner.getStarts() ||
      inner.getWeights() != ArrayRef<int64_t>{1} ||
      inner.getInputs().size() > op.getColumns().size())
    return failure();
  auto columns = llvm::map_to_vector(
      op.getColumns(), [&](int32_t lane) { return inner.getColumns()[lane]; });
  rewriter.modifyOpInPlace(op, [&] {
    op.getInputsMutable().assign(inner.getInputs());
    op.setColumns(columns);
  });
  return success();
}

} // namespace lutsmith::tfhe
