#pragma once

#include "tests/fhe/Interpreter.h"

#include <random>

namespace lutsmith::test {

/// A small random function, with its guards placed as the frontend places them.
class RandomProgram {
public:
  RandomProgram(mlir::MLIRContext *context, uint64_t seed);

  /// Arguments that favour zero and the ends of their ranges.
  std::vector<Tensor> drawArguments();
  /// Whether Python would have reached `op` in this run.
  bool isReached(mlir::Operation *op, const Interpreter &run) const;

  mlir::OwningOpRef<mlir::ModuleOp> module;
  mlir::func::FuncOp function;

private:
  using Value = mlir::Value;
  struct Guard {
    Value condition;
    bool holds;
  };

  int64_t draw(int64_t low, int64_t high);
  bool oneIn(int64_t n) { return draw(1, n) == 1; }
  Integer drawInteger();
  Range drawRange();
  mlir::ElementsAttr drawData(llvm::ArrayRef<int64_t> shape, int64_t low,
                              int64_t high);
  mlir::ElementsAttr data(llvm::ArrayRef<Integer> values,
                          llvm::ArrayRef<int64_t> shape = {});

  template <typename Op, typename... Arguments>
  Value make(int64_t elements, Arguments... arguments);
  template <typename Op> Value apply(Value a, Value b);
  Value constant(const Integer &value);
  Value narrow(Value x, std::optional<Integer> low,
               std::optional<Integer> high);

  Value operand();
  Value bounded(int64_t low, int64_t high);
  Value arithmetic();
  Value bits();
  Value table();
  Value movement();
  Value idiom();
  Value words();
  Value turns();
  Value calls();
  Value branch();
  Value arm(Guard guard, Value a, Value b, bool isEquality);
  void extend(int64_t steps);

  std::mt19937_64 random;
  mlir::OpBuilder builder;
  /// The number of elements in each value in `scope`.
  int64_t count;
  std::vector<Value> scope;
  std::vector<Guard> guards;
  bool isInCall = false;
  llvm::DenseMap<mlir::Operation *, std::vector<Guard>> guardsOf;
};

} // namespace lutsmith::test
