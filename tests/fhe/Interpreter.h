#pragma once

#include "dialects/fhe/Fhe.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace lutsmith::test {

using Tensor = std::vector<Integer>;

/// Runs a function directly, sharing only `evaluate` with the compiler. Guards
/// are the identity, as they are in Python.
class Interpreter {
public:
  /// Each approximate shift is off by `error`.
  Interpreter(mlir::func::FuncOp function, llvm::ArrayRef<Tensor> arguments,
              int error);

  const Tensor &operator[](mlir::Value value) const { return values.at(value); }
  /// Whether Python would have raised at `op`.
  bool raisedAt(mlir::Operation *op) const { return raised.contains(op); }

  std::vector<Tensor> results;
  /// The last op whose value was outside the range in its type, in any call.
  mlir::Operation *outOfRange = nullptr;

private:
  void define(mlir::Value value, Tensor tensor);
  void run(mlir::Operation *op);
  void call(fhe::CallOp op);
  Integer element(mlir::Operation *op, int64_t e);
  Integer lookup(fhe::LookupOp op, int64_t e);
  Integer automaton(fhe::AutomatonOp op, int64_t e);
  int64_t index(mlir::Operation *op, const Integer &offset, int64_t size);

  int error;
  llvm::DenseMap<mlir::Value, Tensor> values;
  llvm::DenseSet<mlir::Operation *> raised;
  /// The ops of each routine, by its number.
  llvm::DenseMap<uint32_t, std::vector<mlir::Operation *>> bodies;
  llvm::DenseMap<mlir::Value, uint32_t> routineOf;
};

} // namespace lutsmith::test
