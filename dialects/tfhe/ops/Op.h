// What the file of each op builds on. That file verifies the op, and connects
// it to its runtime operation: its work, its noise, and its stored form.
#pragma once

#include "dialects/tfhe/ActionWriter.h"
#include "dialects/tfhe/noise/Propagation.h"
#include "runtime/ops/Operations.h"

namespace lutsmith::tfhe {

using namespace mlir;
using noise::Propagation;

/// Checks in turn, and reports the first that fails.
class Checks {
public:
  explicit Checks(Operation *op) : op(op) {}
  operator LogicalResult() const { return success(holds); }

  Checks &that(bool condition, const auto &...message) {
    if (holds && !condition)
      (op->emitOpError() << ... << message);
    holds &= condition;
    return *this;
  }

  Checks &count(StringRef what, size_t expected, size_t actual) {
    return that(expected == actual, "needs ", expected, " ", what, ", got ",
                actual);
  }

  Checks &below(StringRef what, ArrayRef<int32_t> indices, int64_t limit) {
    for (int32_t index : indices)
      that(index >= 0 && index < limit, "has ", what, " ", index,
           ", outside [0, ", limit, ")");
    return *this;
  }

  Checks &lanes(ValueRange values, uint32_t lanes) {
    for (Value value : values)
      count("lanes", lanes, lanesOf(value));
    return *this;
  }

  /// Indices into the concatenated operands.
  Checks &columns(ArrayRef<int32_t> indices) {
    int64_t total = 0;
    for (Value value : op->getOperands())
      total += lanesOf(value);
    return below("column", indices, total);
  }

  Checks &noDecryption() {
    return that(llvm::none_of(op->getResults(), isPlain) ||
                    llvm::all_of(op->getOperands(), isPlain),
                "cannot make a plain value of a ciphertext");
  }

  Checks &taps(ArrayAttr lists, uint32_t precision, uint32_t interleaveLog) {
    that(precision >= 1 && precision <= 16 && interleaveLog <= 8,
         "needs a precision from 1 to 16, and at most 256 slots");
    count("lists of taps", op->getNumResults(), lists.size());
    for (size_t result = 0; holds && result < lists.size(); ++result)
      for (const model::Tap &tap : tapsOf(lists, result))
        that(!(tap.box >> (precision - 1) || tap.slot >> interleaveLog),
             "has no slot ", tap.slot, " in box ", tap.box, " to tap");
    return lanes(op->getResults(), lanesOf(op->getOperand(0)));
  }

  Checks &views(ValueRange operands, ArrayAttr lists, uint32_t lanes) {
    count("views", operands.size(), lists.size());
    for (size_t i = 0; holds && i < operands.size(); ++i) {
      ArrayRef<int32_t> view = viewOf(lists, i);
      count("lanes", lanes, view.empty() ? lanesOf(operands[i]) : view.size());
      below("lane", view, lanesOf(operands[i]));
    }
    return *this;
  }

private:
  Operation *op;
  bool holds = true;
};

inline ops::Work workOfCopy(Value value) {
  return ops::Combine::work(lanesOf(value), 1);
}

inline void writeCopy(ActionWriter &writer, Value source, Value result) {
  auto &action = writer.start<schema::CombineT>();
  action.operands = {writer.bufferOf(source)};
  action.weights = {1};
  action.bias = {0};
  action.result = writer.bufferOf(result);
}

inline bool isSelectorSum(Value selector) {
  return bool(selector.getDefiningOp<SelectorSumOp>());
}

} // namespace lutsmith::tfhe
