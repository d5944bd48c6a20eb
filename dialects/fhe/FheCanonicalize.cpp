// Shortens chains of ops that only move elements. Each pattern keeps the type
// of the result, and so holds whether or not ranges have been proven.

#include "dialects/fhe/FheEvaluate.h"

#include "mlir/IR/PatternMatch.h"

using namespace mlir;

namespace lutsmith::fhe {
namespace {

/// Some elements of a tensor.
struct Selection {
  Value source;
  std::vector<Integer> positions;

  Selection(Value source, Integers list)
      : source(source), positions(toVector(list)) {}

  /// Moves to the input of the op that made `source`, if that op only moved
  /// the selected elements, and took them all from one input.
  bool stepBack() {
    if (auto gather = source.getDefiningOp<GatherOp>()) {
      Integers indices = gather.getIndices();
      for (Integer &position : positions)
        position = indices[int64_t(position)];
      source = gather.getInput();
      return true;
    }
    auto concat = source.getDefiningOp<ConcatOp>();
    if (!concat || positions.empty())
      return false;
    auto [first, last] = std::ranges::minmax(positions);
    auto [input, start] = inputAt(concat, int64_t(first));
    if (last >= start + countOf(input))
      return false;
    for (Integer &position : positions)
      position -= start;
    source = input;
    return true;
  }

  /// The input that holds `position`, and where it starts.
  static std::pair<Value, int64_t> inputAt(ConcatOp concat, int64_t position) {
    OperandRange inputs = concat.getInputs();
    if (countOf(concat) == int64_t(inputs.size()))
      return {inputs[position], position};
    int64_t start = 0;
    for (; start + countOf(inputs.front()) <= position;
         inputs = inputs.drop_front())
      start += countOf(inputs.front());
    return {inputs.front(), start};
  }
};

/// Makes `op`, which reads its operand at the positions in the attribute
/// `name`, read the earliest tensor that holds those elements.
LogicalResult readAtSource(Operation *op, StringAttr name,
                           PatternRewriter &rewriter) {
  Value input = op->getOperand(0);
  if (!isa_and_present<GatherOp, ConcatOp>(input.getDefiningOp()))
    return failure();
  Selection selection(input, view(op->getAttrOfType<ElementsAttr>(name)));
  while (selection.stepBack())
    ;
  if (selection.source == input)
    return failure();
  rewriter.modifyOpInPlace(op, [&] {
    op->setOperand(0, selection.source);
    op->setAttr(name, integersAttr(op->getContext(), selection.positions));
  });
  return success();
}

LogicalResult gatherAtSource(GatherOp op, PatternRewriter &rewriter) {
  return readAtSource(op, op.getIndicesAttrName(), rewriter);
}

LogicalResult linearAtSource(LinearOp op, PatternRewriter &rewriter) {
  return readAtSource(op, op.getColumnsAttrName(), rewriter);
}

/// Leaves out of a concat the inputs that its only reader skips, so that they
/// need not be computed.
LogicalResult dropUnreadInputs(GatherOp op, PatternRewriter &rewriter) {
  auto concat = op.getInput().getDefiningOp<ConcatOp>();
  if (!concat || !concat->hasOneUse())
    return failure();
  Selection selection(concat, op.getIndices());
  std::vector<bool> isRead(countOf(concat));
  for (const Integer &position : selection.positions)
    isRead[int64_t(position)] = true;

  SmallVector<Value> kept;
  std::vector<int64_t> newPositions;
  int64_t total = 0;
  for (Value input : concat.getInputs()) {
    auto first = isRead.begin() + newPositions.size();
    bool keep = std::count(first, first + countOf(input), true) > 0;
    for (int64_t i = 0; i < countOf(input); ++i)
      newPositions.push_back(keep ? total++ : -1);
    if (keep)
      kept.push_back(input);
  }
  if (kept.size() == concat.getInputs().size())
    return failure();

  for (Integer &position : selection.positions)
    position = newPositions[int64_t(position)];
  auto type = IntType::get(op.getContext(), total, concat.getType().getRange());
  Value shorter = ConcatOp::create(rewriter, concat.getLoc(), type, kept);
  rewriter.modifyOpInPlace(op, [&] {
    op.setOperand(shorter);
    op.setIndicesAttr(integersAttr(op.getContext(), selection.positions));
  });
  return success();
}

/// Only the outermost concat of a nest is rewritten, which keeps a long chain
/// of appends linear.
LogicalResult flattenConcat(ConcatOp op, PatternRewriter &rewriter) {
  if (op->hasOneUse() && isa<ConcatOp>(*op->user_begin()))
    return failure();
  SmallVector<Value> flat, pending(llvm::reverse(op.getInputs()));
  while (!pending.empty()) {
    Value input = pending.pop_back_val();
    auto inner = input.getDefiningOp<ConcatOp>();
    if (inner && inner->hasOneUse())
      llvm::append_range(pending, llvm::reverse(inner.getInputs()));
    else
      flat.push_back(input);
  }
  if (llvm::equal(flat, op.getInputs()))
    return failure();
  rewriter.modifyOpInPlace(op, [&] { op->setOperands(flat); });
  return success();
}

LogicalResult joinGathers(ConcatOp op, PatternRewriter &rewriter) {
  auto first = op.getInputs().front().getDefiningOp<GatherOp>();
  if (!llvm::all_of(op.getInputs(), [&](Value input) {
        auto gather = input.getDefiningOp<GatherOp>();
        return gather && gather.getInput() == first.getInput();
      }))
    return failure();
  std::vector<Integer> positions;
  for (Value input : op.getInputs())
    llvm::append_range(positions,
                       toVector(input.getDefiningOp<GatherOp>().getIndices()));
  rewriter.replaceOpWithNewOp<GatherOp>(
      op, op.getType(), first.getInput(),
      integersAttr(op.getContext(), positions));
  return success();
}

} // namespace

void FheDialect::getCanonicalizationPatterns(
    RewritePatternSet &patterns) const {
  patterns.add(gatherAtSource);
  patterns.add(linearAtSource);
  patterns.add(dropUnreadInputs);
  patterns.add(flattenConcat);
  patterns.add(joinGathers);
}

} // namespace lutsmith::fhe
