#include "passes/calls/OpSequence.h"

#include <map>
#include <numeric>

using namespace mlir;
using namespace lutsmith::fhe;

namespace lutsmith::calls {

/// Whether a clear value there costs about as little as a constant. A mask, a
/// factor or a divisor does not.
static bool mayVary(OpOperand &operand) {
  return isa<AddOp, SubOp, XorOp, LessOp, EqualOp, MinOp, MaxOp, SelectOp,
             ConcatOp>(operand.getOwner());
}

/// Whether every turn of a loop might read it.
static bool hasManyReaders(Value value) {
  constexpr unsigned many = 8;
  return value.hasNUsesOrMore(many);
}

static bool isLinear(Operation *op) {
  return isa_and_present<AddOp, SubOp, PackOp, LinearOp>(op) ||
         (isa_and_present<MulOp>(op) && constantOf(op->getOperand(1)));
}

OpSequence::OpSequence(func::FuncOp function) {
  for (BlockArgument argument : function.getArguments())
    if (function.getArgAttr(argument.getArgNumber(), clearAttrName))
      clear.insert(argument);
  std::map<std::vector<uintptr_t>, Token> known;
  auto tokenOf = [&](std::vector<uintptr_t> description) {
    return known.try_emplace(std::move(description), known.size() + 1)
        .first->second;
  };
  for (Operation &op : function.front().without_terminator()) {
    classify(&op);
    if (isa<ConstantOp>(op))
      continue;
    places[op.getResult(0)] = ops.size();
    ops.push_back(&op);
    bool endsBody = isa<CarriedOp, LoopOp, AfterLoopOp>(op);
    tokens.push_back(endsBody ? separator : tokenOf(describe(&op)));
    wiredTokens.push_back(endsBody ? separator
                                   : tokenOf(describeWiring(ops.size() - 1)));
  }
  for (auto [place, op] : llvm::enumerate(ops)) {
    uint32_t &last = lastUses.emplace_back(place);
    for (Operation *user : op->getUsers())
      last = std::max<uint32_t>(last, user->getNumResults()
                                          ? places.at(user->getResult(0))
                                          : ops.size());
  }
}

void OpSequence::classify(Operation *op) {
  Value result = op->getResult(0);
  auto carried = dyn_cast<CarriedOp>(op);
  if (carried ? carried.getClear()
              : llvm::all_of(op->getOperands(),
                             [&](Value x) { return isClear(x); }))
    clear.insert(result);
  if (carried)
    loops[result] = carried.getLoop();
  else if (!isa<AfterLoopOp>(op))
    for (Value operand : op->getOperands())
      if (isInLoop(operand))
        loops.try_emplace(result, uint32_t(loops.at(operand)));
}

std::vector<uintptr_t> OpSequence::describe(Operation *op) const {
  auto address = [](auto x) { return uintptr_t(x.getAsOpaquePointer()); };
  Value result = op->getResult(0);
  // Each call may take another item of a long array, or bit of a word.
  bool takesItem = isView(op) && hasManyReaders(op->getOperand(0));
  std::vector<uintptr_t> parts{
      address(op->getName()), address(op->getLoc()),
      takesItem || isa<AssumeOp>(op) ? 0 : address(op->getAttrDictionary()),
      uintptr_t(countOf(result)), isInLoop(result) ? loops.at(result) + 1 : 0};
  for (OpOperand &operand : op->getOpOperands()) {
    auto constant = operand.get().getDefiningOp<ConstantOp>();
    parts.insert(parts.end(),
                 {uintptr_t(countOf(operand.get())), isClear(operand.get()),
                  constant && !mayVary(operand)
                      ? address(Attribute(constant.getValueAttr()))
                      : 0});
  }
  return parts;
}

std::vector<uintptr_t> OpSequence::describeWiring(uint32_t place) const {
  std::vector<uintptr_t> parts{tokens[place]};
  for (Value operand : ops[place]->getOperands()) {
    std::optional<uint32_t> source = placeOf(operand);
    parts.push_back(source && !hasManyReaders(operand) ? place - *source : 0);
  }
  return parts;
}

std::vector<int64_t> OpSequence::cutCosts(uint32_t horizon) const {
  std::vector<int64_t> costs(ops.size() + 2);
  for (auto [place, op, last] : llvm::enumerate(ops, lastUses))
    if (last - place <= horizon) {
      costs[place + 1] += encryptedBits(op->getResult(0));
      costs[last + 1] -= encryptedBits(op->getResult(0));
    }
  std::partial_sum(costs.begin(), costs.end(), costs.begin());
  return costs;
}

std::optional<uint32_t> OpSequence::placeOf(Value value) const {
  auto found = places.find(value);
  return found == places.end() ? std::nullopt : std::optional(found->second);
}

int64_t OpSequence::encryptedBits(Value value) const {
  return isClear(value) ? 0 : countOf(value) * rangeOf(value).width();
}

int64_t OpSequence::workOf(uint32_t place) const {
  Operation *op = ops[place];
  if (isClear(op->getResult(0)) || isLinear(op) ||
      isa<GatherOp, ConcatOp, AssumeOp>(op))
    return 0;
  // A sum is paid for where its carries are needed.
  if (isa<UnpackOp>(op))
    return isLinear(op->getOperand(0).getDefiningOp())
               ? rangeOf(op->getResult(0)).width()
               : 0;
  auto widthOf = [&](unsigned operand) -> int64_t {
    return rangeOf(op->getOperand(operand)).width();
  };
  int64_t widest = rangeOf(op->getResult(0)).width();
  for (unsigned operand = 0; operand < op->getNumOperands(); ++operand)
    widest = std::max(widest, widthOf(operand));
  // These work on each pair of blocks.
  constexpr int64_t blockBits = 4;
  return isa<MulOp, FloorDivOp, ModOp>(op)
             ? std::max(widest, widthOf(0) * widthOf(1) / blockBits)
             : widest;
}

} // namespace lutsmith::calls
