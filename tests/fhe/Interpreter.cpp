#include "tests/fhe/Interpreter.h"

using namespace mlir;
using namespace lutsmith::fhe;

namespace lutsmith::test {

Interpreter::Interpreter(func::FuncOp function, ArrayRef<Tensor> arguments,
                         int error)
    : error(error) {
  for (auto [argument, tensor] : llvm::zip(function.getArguments(), arguments))
    values[argument] = tensor;
  for (Operation &op : function.front().without_terminator()) {
    if (auto parameter = dyn_cast<ParameterOp>(op))
      routineOf[parameter] = parameter.getRoutine();
    else if (auto inBody =
                 llvm::find_if(op.getOperands(),
                               [&](Value x) { return routineOf.contains(x); });
             inBody != op.operand_end() && !isa<RoutineOp>(op)) {
      uint32_t routine = routineOf[*inBody];
      bodies[routineOf[op.getResult(0)] = routine].push_back(&op);
    } else if (auto called = dyn_cast<CallOp>(op))
      call(called);
    else if (!isa<RoutineOp, ReturnedOp>(op))
      run(&op);
  }
  for (Value result : function.front().getTerminator()->getOperands())
    results.push_back(values.at(result));
}

void Interpreter::define(Value value, Tensor tensor) {
  for (const Integer &x : tensor)
    if (knownRange(value) && !rangeOf(value).contains(x))
      outOfRange = value.getDefiningOp();
  values[value] = std::move(tensor);
}

void Interpreter::run(Operation *op) {
  Tensor result;
  for (int64_t e = 0; e < countOf(op->getResult(0)); ++e)
    result.push_back(element(op, e));
  define(op->getResult(0), std::move(result));
}

void Interpreter::call(CallOp op) {
  std::optional<uint32_t> number;
  for (auto [parameter, argument] :
       llvm::zip(op.getRoutine().getDefiningOp<RoutineOp>().getParameters(),
                 op.getInputs()))
    if (routineOf.contains(parameter)) {
      number = routineOf[parameter];
      define(parameter, values.at(argument));
    }
  if (number)
    for (Operation *inBody : bodies.lookup(*number))
      run(inBody);
  for (Operation *user : op->getUsers())
    define(user->getResult(0), values.at(cast<ReturnedOp>(user).getOrigin()));
}

int64_t Interpreter::index(Operation *op, const Integer &offset, int64_t size) {
  Range valid{0, size - 1};
  if (!valid.contains(offset))
    raised.insert(op);
  return int64_t(valid.clamp(offset));
}

Integer Interpreter::lookup(LookupOp op, int64_t e) {
  int64_t position = op.getNumbers() ? op.getNumbers()->int64At(e) : 0;
  for (auto [axis, x, size] : llvm::enumerate(op.getIndices(), op.getSizes())) {
    Integer origin = op.getOrigins() ? (*op.getOrigins())[axis] : 0;
    position = position * size + index(op, values.at(x)[e] - origin, size);
  }
  Integers undefined = op.getUndefined().value_or(Integers());
  for (int64_t i = 0; i < undefined.size(); ++i)
    if (undefined[i] == position)
      raised.insert(op);
  return op.getTables()[position];
}

Integer Interpreter::automaton(AutomatonOp op, int64_t e) {
  ArrayRef<Integer> words = values.at(op.getWord());
  Integer sum;
  int64_t state = 0, symbols = op.getSymbolCount();
  for (const Integer &x : words.slice(e * op.getLength(), op.getLength())) {
    int64_t position = state * symbols + index(op, x, symbols);
    sum += op.getWeights()[position];
    state = op.getNextStates().int64At(position);
  }
  return sum;
}

Integer Interpreter::element(Operation *op, int64_t e) {
  auto x = [&](unsigned operand, int64_t at) {
    return values.at(op->getOperand(operand)).at(at);
  };
  if (auto constant = dyn_cast<ConstantOp>(op))
    return constant.getValue()[e];
  if (auto binary = dyn_cast<BinaryOp>(op)) {
    if ((isa<FloorDivOp, ModOp>(op) && x(1, e) == 0) ||
        (isa<ShlOp, ShrOp>(op) && x(1, e) < 0))
      raised.insert(op);
    return evaluate(binary.getOperator(), x(0, e), x(1, e));
  }
  if (isa<SelectOp>(op))
    return x(1, e) * x(0, e) + x(2, e) * (1 - x(0, e));
  if (auto table = dyn_cast<LookupOp>(op))
    return lookup(table, e);
  if (auto pick = dyn_cast<PickOp>(op)) {
    int64_t row = pick.getRows() ? pick.getRows()->int64At(e) : 0;
    return x(0, row * pick.getSize() + index(op, x(1, e), pick.getSize()));
  }
  if (auto machine = dyn_cast<AutomatonOp>(op))
    return automaton(machine, e);
  if (auto gather = dyn_cast<GatherOp>(op))
    return x(0, gather.getIndices().int64At(e));
  if (isa<ConcatOp>(op)) {
    unsigned input = 0;
    for (; e >= countOf(op->getOperand(input)); ++input)
      e -= countOf(op->getOperand(input));
    return x(input, e);
  }
  if (auto unpack = dyn_cast<UnpackOp>(op)) {
    Integer high = floorDiv(x(0, e), powerOfTwo(unpack.getShift()));
    return unpack.getWidth() ? mod(high, powerOfTwo(*unpack.getWidth())) : high;
  }
  if (auto shift = dyn_cast<ApproximateShiftOp>(op))
    return floorDiv(x(0, e), powerOfTwo(shift.getShift())) + error;

  Integer sum;
  if (auto linear = dyn_cast<LinearOp>(op))
    for (int64_t k = linear.getStarts().int64At(e);
         k < linear.getStarts().int64At(e + 1); ++k)
      sum += linear.getWeights()[k] * x(0, linear.getColumns().int64At(k));
  else if (auto pack = dyn_cast<PackOp>(op))
    for (auto [input, shift] : llvm::enumerate(pack.getShifts()))
      sum += x(input, e) * powerOfTwo(shift);
  else
    return x(0, e);
  return sum;
}

} // namespace lutsmith::test
