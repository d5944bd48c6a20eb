#include "dialects/tfhe/ops/Op.h"

namespace lutsmith::tfhe {

bool isPackedMap(Operation *op) {
  auto map = dyn_cast<MapOp>(op);
  return map && map.getPacked();
}

LogicalResult MapOp::verify() {
  size_t entries = getColumns().size(), weights = getWeights().size();
  auto starts = getStarts();
  return Checks(*this)
      .that(!starts ||
                (!starts->empty() && starts->front() == 0 &&
                 size_t(starts->back()) == entries && llvm::is_sorted(*starts)),
            "needs row starts that rise from 0 to ", entries)
      .count("rows", lanesOf(getResult()),
             starts ? starts->size() - 1 : entries)
      .count("weights", weights == 1 ? 1 : entries, weights)
      .that(!getPacked() ||
                (getInputs().size() == 1 &&
                 isa<BlockArgument>(getInputs()[0]) &&
                 llvm::all_of(getInputs()[0].getUsers(), isPackedMap)),
            "is packed, so it needs one argument, which only packed maps read")
      .columns(getColumns())
      .noDecryption();
}

ops::Work MapOp::work(const Keys &) {
  if (getPacked())
    return ops::Map::packedWork(lanesOf(getResult()), getColumns().size(),
                                lanesOf(getInputs()[0]));
  return ops::Map::work(lanesOf(getResult()), getColumns().size());
}

void MapOp::propagateNoise(Propagation &noise) {
  noise::Concatenation inputs = noise.concatenate(getInputs());
  auto starts = getStarts();
  ArrayRef<int32_t> columns = getColumns();
  ArrayRef<int64_t> weights = getWeights();
  auto sumRow = [&](noise::Form &sum, uint32_t lane) {
    uint32_t end = starts ? (*starts)[lane + 1] : lane + 1;
    for (uint32_t i = starts ? (*starts)[lane] : lane; i < end; ++i) {
      auto [form, offset] = inputs[columns[i]];
      sum.add(form, weights[weights.size() == 1 ? 0 : i], offset);
    }
  };
  noise.define(*this, noise.makeLanes(/*isUniform=*/false, sumRow));
}

void MapOp::write(ActionWriter &writer) {
  auto &action = writer.start<schema::MapT>();
  action.operands = writer.buffersOf(getInputs());
  writer.copy(action.row_starts, getStarts());
  writer.copy(action.columns, getColumns());
  writer.copy(action.weights, getWeights());
  action.packed = getPacked();
  action.result = writer.bufferOf(*this);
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
