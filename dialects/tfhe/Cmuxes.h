// The diagram of a tfhe.network, whose attributes are flat lists.
#pragma once

#include "dialects/tfhe/Tfhe.h"

#include "llvm/ADT/Sequence.h"

namespace lutsmith::tfhe {

/// The fields mean what they do in the Network of program.fbs.
struct Edge {
  explicit Edge(llvm::ArrayRef<int32_t> flat)
      : node(flat[0]), rotation(flat[1]), position(flat[2]), begin(flat[3]),
        length(flat[4]) {}

  int32_t node;
  uint32_t rotation, position, begin, length;
};

struct Cmux {
  explicit Cmux(llvm::ArrayRef<int32_t> flat)
      : selector(flat[0]), ifFalse(flat.drop_front(1)),
        ifTrue(flat.drop_front(1 + NetworkOp::edgeSize)) {}

  int32_t selector;
  Edge ifFalse, ifTrue;
};

inline auto cmuxesOf(NetworkOp op) {
  return llvm::map_range(
      llvm::seq(op.getCmuxCount()), [flat = op.getCmuxes()](size_t index) {
        return Cmux(flat.drop_front(index * NetworkOp::cmuxSize));
      });
}

/// The most CMuxes on one path, of those that count.
inline uint32_t
longestPath(NetworkOp op,
            llvm::function_ref<bool(size_t index, const Cmux &)> counts) {
  // Entry 0 is the node -1.
  std::vector<uint32_t> lengths(op.getLeaves().size() + 1);
  for (size_t index = 0; const Cmux &cmux : cmuxesOf(op))
    lengths.push_back(std::max(lengths[cmux.ifFalse.node + 1],
                               lengths[cmux.ifTrue.node + 1]) +
                      counts(index++, cmux));
  return *llvm::max_element(lengths);
}

} // namespace lutsmith::tfhe
