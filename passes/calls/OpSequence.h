// A simplified function's ops in order, less its constants.
#pragma once

#include "dialects/fhe/Fhe.h"
#include "passes/calls/Repeats.h"

namespace lutsmith::calls {

class OpSequence {
public:
  explicit OpSequence(mlir::func::FuncOp function);

  std::vector<mlir::Operation *> ops;
  /// Ops that could be one op of a routine have the same.
  std::vector<Token> tokens;
  /// These also tell how far back each operand was made. They show the period
  /// of a loop that calls one function on ever other arguments.
  std::vector<Token> wiredTokens;

  /// None for a constant or an argument.
  std::optional<uint32_t> placeOf(mlir::Value value) const;
  /// For each place, how many encrypted bits are made before it and read from
  /// there on. Those that live longer than `horizon` cross any cut, and so do
  /// not count.
  std::vector<int64_t> cutCosts(uint32_t horizon) const;
  /// Of its last reader.
  uint32_t lastUseOf(uint32_t place) const { return lastUses[place]; }
  bool isClear(mlir::Value value) const { return clear.contains(value); }
  bool isInLoop(mlir::Value value) const { return loops.contains(value); }
  /// In all its elements; 0 if it is clear.
  int64_t encryptedBits(mlir::Value value) const;
  /// A rough count of the bits that each element takes through a bootstrap.
  int64_t workOf(uint32_t place) const;

private:
  void classify(mlir::Operation *op);
  /// What its token stands for.
  std::vector<uintptr_t> describe(mlir::Operation *op) const;
  std::vector<uintptr_t> describeWiring(uint32_t place) const;

  llvm::DenseMap<mlir::Value, uint32_t> places;
  std::vector<uint32_t> lastUses;
  llvm::DenseSet<mlir::Value> clear;
  /// The number of the loop whose body a value is in.
  llvm::DenseMap<mlir::Value, uint32_t> loops;
};

/// Whether it only picks elements or bits of its operand.
inline bool isView(mlir::Operation *op) {
  return llvm::isa<fhe::GatherOp, fhe::UnpackOp>(op);
}

} // namespace lutsmith::calls
