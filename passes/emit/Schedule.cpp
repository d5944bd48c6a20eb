#include "passes/Passes.h"
#include "passes/analysis/noise/NoiseAnalysis.h"

using namespace mlir;

namespace lutsmith {

LogicalResult schedule(func::FuncOp function, const CompileOptions &options) {
  if (function.isExternal())
    return success();
  if (failed(tfhe::verifyCalls(function)))
    return failure();
  noise::Levels levels = noise::rotationLevels(function, options.threads);
  // Within a level, the rotations come first.
  DenseMap<Operation *, uint32_t> ranks;
  std::map<std::pair<uint32_t, uint32_t>, SmallVector<Operation *>> steps;
  for (Operation &op : function.front().without_terminator()) {
    uint32_t level = levels[&op].index, rank = !tfhe::rotates(&op);
    for (Value operand : op.getOperands())
      if (Operation *source = operand.getDefiningOp();
          source && levels[source].index == level)
        rank = std::max(rank, ranks[source] + 1);
    ranks[&op] = rank;
    steps[{level, rank}].push_back(&op);
  }

  Builder builder(function);
  for (auto [step, ops] : llvm::enumerate(llvm::make_second_range(steps)))
    for (Operation *op : ops) {
      op->setAttr(tfhe::stepAttrName, builder.getI32IntegerAttr(step));
      op->moveBefore(function.front().getTerminator());
    }
  return success();
}

} // namespace lutsmith
