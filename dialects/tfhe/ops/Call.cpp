// A routine's two ends, and its calls. Only the yields are stored as
// operations. The function's lists of routines and calls have the rest.
#include "dialects/tfhe/ops/Op.h"

namespace lutsmith::tfhe {

Routines routinesOf(func::FuncOp function) {
  auto bySlot = [](auto ops) {
    auto sorted = llvm::to_vector(ops);
    std::ranges::stable_sort(sorted, {}, [](auto op) { return op.getSlot(); });
    return sorted;
  };
  Routines routines;
  for (ParameterOp op : bySlot(function.getOps<ParameterOp>()))
    routines[op.getRoutine()].parameters.push_back(op);
  for (YieldOp op : bySlot(function.getOps<YieldOp>()))
    routines[op.getRoutine()].yields.push_back(op);
  return routines;
}

LogicalResult verifyCalls(func::FuncOp function) {
  Routines routines = routinesOf(function);
  for (CallOp call : function.getOps<CallOp>()) {
    const auto &[parameters, yields] = routines[call.getRoutine()];
    if (yields.empty() ||
        !llvm::equal(TypeRange(ValueRange(parameters)),
                     call.getOperandTypes()) ||
        !llvm::equal(TypeRange(ValueRange(yields)), call.getResultTypes()))
      return call.emitOpError("needs a routine that has its types");
  }
  return success();
}

ops::Work ParameterOp::work(const Keys &) { return {}; }

void ParameterOp::propagateNoise(Propagation &noise) {
  noise.define(*this, noise.sharedByAll(noise.assumedOf(*this)));
}

void ParameterOp::write(ActionWriter &) {}

LogicalResult YieldOp::verify() {
  return Checks(*this)
      .that(getResult().use_empty(), "can be read only by calls")
      .lanes(getValue(), lanesOf(getResult()))
      .noDecryption();
}

ops::Work YieldOp::work(const Keys &) { return workOfCopy(*this); }

void YieldOp::propagateNoise(Propagation &noise) {
  noise.handOver(getValue(), *this);
}

void YieldOp::write(ActionWriter &writer) {
  writeCopy(writer, getValue(), *this);
}

ops::Work CallOp::work(const Keys &) { return {}; }

void CallOp::propagateNoise(Propagation &noise) {
  const auto &[parameters, yields] = noise.routines.at(getRoutine());
  for (auto [input, parameter] : llvm::zip(getInputs(), parameters))
    noise.handOver(input, parameter);
  // Equal arguments give equal noise, so calls are not independent.
  for (auto [output, yield] : llvm::zip(getOutputs(), yields))
    noise.define(output, noise.sharedByAll(noise.assumedOf(yield)));
}

void CallOp::write(ActionWriter &) {}

} // namespace lutsmith::tfhe
