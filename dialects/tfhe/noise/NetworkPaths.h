// Bounds the paths through the networks of a function, for their noise.
#pragma once

#include "dialects/tfhe/Tfhe.h"
#include "runtime/ops/Network.h"

namespace lutsmith::noise {

class NetworkPaths {
public:
  /// `classic` says that private key switches will make the selectors, which
  /// the keys show only once they have parameters.
  NetworkPaths(mlir::func::FuncOp function, const tfhe::Keys &keys,
               bool classic);

  ops::Network::Path of(tfhe::NetworkOp op) const;
  /// Whether another network on its selectors may have the same leaves, and so
  /// gain the same noise. `of` charges for that, unless it is one CMux.
  bool mayRepeatAnother(tfhe::NetworkOp op) const;

private:
  ops::Variance varianceOf(mlir::Value selector) const;
  bool sharesNoisyBodies(tfhe::NetworkOp op) const;

  bool classic;
  /// The selectors of networks whose leaves may be copies of other ciphertexts.
  llvm::DenseSet<mlir::Value> onPossibleCopies;
  /// The selectors that are arguments.
  llvm::DenseMap<mlir::Value, ops::GivenSelector::Form> given;
  /// See overlapDepths.
  llvm::DenseMap<mlir::Operation *, uint32_t> overlaps;
};

inline bool isOneCmux(tfhe::NetworkOp op) {
  return op.getCmuxCount() == 1 && op.getSelectors().size() == 1;
}

/// For each network, the most CMuxes on a path whose noise another may gain.
llvm::DenseMap<mlir::Operation *, uint32_t>
overlapDepths(mlir::func::FuncOp function);

} // namespace lutsmith::noise
