// Writes routines and their calls. Each value of a body gets the hull of the
// ranges that were proven for its copies, and each returned value keeps its
// own.
#include "passes/calls/Routine.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace lutsmith::fhe;

namespace lutsmith::calls {
namespace {

using Input = Routine::Input;
using Inputs = SmallVector<const Input *>;

Range hullOf(auto &&values) {
  Range all = rangeOf(*values.begin());
  for (Value value : values)
    all = hull(all, rangeOf(value));
  return all;
}

/// The inputs of each parameter. Constants share one, and so do the items of
/// one array, so that a call has few arguments to plan.
SmallVector<Inputs> groupInputs(const Routine &routine) {
  auto sourceOf = [](Value value) -> const void * {
    auto gather = value.getDefiningOp<GatherOp>();
    return gather ? gather.getInput().getAsOpaquePointer() : nullptr;
  };
  llvm::MapVector<const void *, Inputs> groups;
  for (const Input &input : routine.inputs) {
    if (input.isCaptured)
      continue;
    const void *group = &input, *source = sourceOf(input.values[0]);
    bool isScalar = countOf(input.values[0]) == 1;
    if (isScalar && llvm::all_of(input.values, [&](Value value) {
          return source ? sourceOf(value) == source : bool(constantOf(value));
        }))
      group = source;
    groups[group].push_back(&input);
  }
  return llvm::to_vector(llvm::make_second_range(groups));
}

class RoutineWriter {
public:
  RoutineWriter(const OpSequence &sequence, const Routine &routine)
      : sequence(sequence), routine(routine), groups(groupInputs(routine)),
        builder(opAt(0, routine.body[0])),
        location(opAt(0, routine.body[0])->getLoc()) {}

  /// Adds the pairs of an old value and the one that a call returns for it.
  void write(uint32_t number, std::vector<std::pair<Value, Value>> &returned) {
    Value callee;
    for (size_t copy = 0; copy < routine.starts.size(); ++copy) {
      builder.setInsertionPointAfter(opAt(copy, routine.body.back()));
      if (!callee)
        callee = writeBody(number);
      SmallVector<Value> arguments;
      for (const Inputs &group : groups)
        arguments.push_back(argumentOf(group, copy));
      Value call =
          CallOp::create(builder, location, token(), callee, arguments);
      for (auto [place, offset] : llvm::enumerate(routine.results)) {
        Value old = opAt(copy, offset)->getResult(0);
        returned.emplace_back(old,
                              ReturnedOp::create(builder, old.getLoc(),
                                                 old.getType(), call, place));
      }
    }
  }

private:
  Operation *opAt(size_t copy, uint32_t offset) const {
    return sequence.ops[routine.starts[copy] + offset];
  }
  Type typeOf(int64_t count, const Range &range) {
    return builder.getType<IntType>(count, range);
  }
  Type token() { return typeOf(1, {0, 1}); }
  IntegerAttr bound(const Integer &value) {
    return boundAttr(builder.getContext(), value);
  }

  Value argumentOf(const Inputs &group, size_t copy) {
    auto parts = llvm::map_to_vector(
        group, [&](const Input *input) { return input->values[copy]; });
    return parts.size() == 1
               ? parts[0]
               : ConcatOp::create(builder, location,
                                  typeOf(parts.size(), hullOf(parts)), parts);
  }

  Value writeParameter(const Inputs &group, uint32_t number, uint32_t slot) {
    Value first = group[0]->values[0];
    Range range = rangeOf(first);
    for (const Input *input : group)
      range = hull(range, hullOf(input->values));
    Value parameter = ParameterOp::create(
        builder, location, typeOf(group.size() * countOf(first), range),
        builder.getI32IntegerAttr(number), builder.getI32IntegerAttr(slot),
        sequence.isClear(first) ? builder.getUnitAttr() : nullptr,
        bound(range.low), bound(range.high));
    for (auto [lane, input] : llvm::enumerate(group))
      inside[input] =
          group.size() == 1
              ? parameter
              : GatherOp::create(
                    builder, location, typeOf(1, hullOf(input->values)),
                    parameter,
                    integersAttr(builder.getContext(), Integer(int64_t(lane))));
    return parameter;
  }

  Value writeBody(uint32_t number) {
    SmallVector<Value> ends;
    for (const Inputs &group : groups)
      ends.push_back(writeParameter(group, number, ends.size()));
    IRMapping clones;
    for (uint32_t offset : routine.body) {
      Range range = hullOf(llvm::map_range(routine.starts, [&](uint32_t start) {
        return sequence.ops[start + offset]->getResult(0);
      }));
      Operation *op = builder.clone(*opAt(0, offset), clones);
      setRange(op->getResult(0), range);
      if (auto assume = dyn_cast<AssumeOp>(op)) {
        assume.setLowAttr(bound(range.low));
        assume.setHighAttr(bound(range.high));
      }
    }
    for (const Input &input : routine.inputs)
      for (auto [offset, operand] : input.uses)
        if (!input.isCaptured)
          clones.lookup(opAt(0, offset))->setOperand(operand, inside[&input]);
    for (uint32_t offset : routine.results)
      ends.push_back(clones.lookup(opAt(0, offset)->getResult(0)));
    return RoutineOp::create(builder, location, token(), ends, groups.size());
  }

  const OpSequence &sequence;
  const Routine &routine;
  const SmallVector<Inputs> groups;
  OpBuilder builder;
  Location location;
  DenseMap<const Input *, Value> inside;
};

} // namespace

void outline(const OpSequence &sequence, ArrayRef<Routine> routines) {
  // Inputs are old values, so those are replaced once all calls are written.
  std::vector<std::pair<Value, Value>> returned;
  for (auto [number, routine] : llvm::enumerate(routines))
    RoutineWriter(sequence, routine).write(number, returned);
  for (auto [old, value] : returned)
    old.replaceAllUsesWith(value);
  for (const Routine &routine : routines)
    for (uint32_t start : routine.starts)
      for (uint32_t offset : llvm::reverse(routine.body))
        sequence.ops[start + offset]->erase();
}

} // namespace lutsmith::calls
