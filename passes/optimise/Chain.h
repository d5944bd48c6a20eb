// A tree of one associative op, such as a long sum.
#pragma once

#include "dialects/fhe/Fhe.h"

namespace lutsmith {

struct Chain {
  /// Each op comes before those that feed it.
  llvm::SmallVector<mlir::Operation *> ops;
  llvm::SmallVector<mlir::Value> terms;

  static bool endsAt(mlir::Operation *op) {
    using namespace fhe;
    return llvm::isa<AddOp, MinOp, MaxOp, AndOp, OrOp, XorOp>(op) &&
           !isLink(op);
  }

  explicit Chain(mlir::Operation *last) {
    llvm::SmallVector<mlir::Value> pending{last->getResult(0)};
    while (!pending.empty()) {
      mlir::Value value = pending.pop_back_val();
      mlir::Operation *op = value.getDefiningOp();
      if (op != last && !isLink(op)) {
        terms.push_back(value);
        continue;
      }
      ops.push_back(op);
      llvm::append_range(pending, llvm::reverse(op->getOperands()));
    }
  }

private:
  /// Whether `op` only feeds a longer chain of its own kind.
  static bool isLink(mlir::Operation *op) {
    if (!op || !op->hasOneUse())
      return false;
    mlir::Operation *user = *op->user_begin();
    return user->getName() == op->getName() &&
           user->getAttr(fhe::preferAttrName) ==
               op->getAttr(fhe::preferAttrName);
  }
};

} // namespace lutsmith
