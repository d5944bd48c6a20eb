#include "passes/analysis/NoiseOverlap.h"

using namespace mlir;
using lutsmith::tfhe::NetworkOp;

namespace lutsmith::noise {
namespace {

struct Subdiagram {
  /// Blind to lanes, so equal ciphertexts have equal hashes.
  size_t hash = 0;
  uint32_t depth = 0;
};

/// Of the node -1, the leaves and the CMuxes, in that order.
std::vector<Subdiagram> subdiagramsOf(NetworkOp op) {
  std::vector<Subdiagram> nodes(1);
  for (Value leaf : op.getLeaves())
    nodes.push_back({hash_value(leaf), 0});
  auto follow = [&](ArrayRef<int32_t> edge) {
    Subdiagram below = nodes[edge[0] + 1];
    // Where each lane has its own table, any two may be equal.
    ArrayRef<int16_t> clear;
    if (!op.getBeginOfLane())
      clear = op.getValues()
                  .drop_front(std::min<size_t>(edge[3], op.getValues().size()))
                  .take_front(edge[4]);
    below.hash = llvm::hash_combine(below.hash, edge[1], edge[2], clear);
    return below;
  };
  for (ArrayRef<int32_t> cmux = op.getCmuxes(); !cmux.empty();
       cmux = cmux.drop_front(NetworkOp::cmuxSize)) {
    Subdiagram a = follow(cmux.drop_front(1));
    Subdiagram b = follow(cmux.drop_front(1 + NetworkOp::edgeSize));
    nodes.push_back(
        {llvm::hash_combine(op.getSelectors()[cmux[0]], a.hash, b.hash),
         std::max(a.depth, b.depth) + 1});
  }
  return nodes;
}

} // namespace

DenseMap<Operation *, uint32_t> overlapDepths(func::FuncOp function) {
  DenseMap<Operation *, uint32_t> depths;
  std::unordered_map<size_t, Operation *> holders;
  for (NetworkOp op : function.getOps<NetworkOp>())
    for (auto [hash, depth] : subdiagramsOf(op))
      if (Operation *first = holders.emplace(hash, op).first->second;
          first != op)
        for (Operation *holder : {first, op.getOperation()})
          depths[holder] = std::max(depths[holder], depth);
  return depths;
}

} // namespace lutsmith::noise
