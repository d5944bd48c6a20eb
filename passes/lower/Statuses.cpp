#include "passes/lower/Lower.h"

using namespace mlir;
using namespace lutsmith::fhe;

namespace lutsmith::plan {
namespace {

/// Makes ops whose ranges are known, as the planner needs them.
class StatusBuilder {
public:
  StatusBuilder(OpBuilder builder, Location location)
      : builder(builder), location(location) {}

  Value isZero(Value status) {
    return create<EqualOp>(1, {0, 1}, status, constant(1, 0));
  }

  Value blankUnless(Value succeeded, Value result) {
    int64_t count = countOf(result);
    if (count > 1)
      succeeded = create<GatherOp>(count, {0, 1}, succeeded, splat(count, 0));
    const Range &range = rangeOf(result);
    return create<SelectOp>(count, range, succeeded, result,
                            constant(count, range.clamp(0)));
  }

  /// The status, with its numbers from 1 on moved up.
  Value renumber(Value status, int64_t offset) {
    auto [low, high] = rangeOf(status);
    Value moved = create<AddOp>(1, {low + offset, high + offset}, status,
                                constant(1, offset));
    return create<SelectOp>(1, {0, high + offset}, isZero(status),
                            constant(1, 0), moved);
  }

  Value firstThatIsSet(Value earlier, Value later) {
    return create<SelectOp>(1, rangeOf(earlier), isZero(earlier), later,
                            earlier);
  }

private:
  template <class Op, class... Arguments>
  Value create(int64_t count, const Range &range, Arguments... arguments) {
    return Op::create(builder, location, builder.getType<IntType>(count, range),
                      arguments...);
  }
  ElementsAttr splat(int64_t count, const Integer &value) {
    return integersAttr(builder.getContext(), value, {count});
  }
  Value constant(int64_t count, const Integer &value) {
    return create<ConstantOp>(count, {value, value}, splat(count, value));
  }

  OpBuilder builder;
  Location location;
};

bool hasRange(Type type) {
  auto integers = dyn_cast<IntType>(type);
  return integers && integers.getRange();
}

func::ReturnOp endOf(func::FuncOp function) {
  return cast<func::ReturnOp>(function.front().getTerminator());
}

/// Appends the function's exceptions, unless it cannot raise.
void numberStatus(func::FuncOp function, SmallVector<Attribute> &exceptions) {
  func::ReturnOp end = endOf(function);
  unsigned last = function.getNumResults() - 1;
  Value status = end.getOperand(last);
  if (rangeOf(status) == Range{0, 0}) {
    end->eraseOperand(last);
    return (void)function.eraseResult(last);
  }
  StatusBuilder build(OpBuilder(end), status.getLoc());
  if (!exceptions.empty())
    end.setOperand(last, build.renumber(status, exceptions.size()));
  llvm::append_range(exceptions, function.getResultAttrOfType<ArrayAttr>(
                                     last, statusAttrName));
}

/// Gives the function its arguments' status as one more argument.
void inheritStatus(func::FuncOp function, int64_t exceptionCount) {
  func::ReturnOp end = endOf(function);
  OpBuilder builder(end);
  auto only = [&](StringRef name, Attribute value) {
    return builder.getDictionaryAttr(builder.getNamedAttr(name, value));
  };
  Type type = builder.getType<IntType>(1, Range{0, exceptionCount});
  (void)function.insertArgument(
      function.getNumArguments(), type,
      only(inheritedStatusAttrName, builder.getUnitAttr()), function.getLoc());
  Value inherited = function.getArguments().back();
  if (hasStatus(function)) {
    OpOperand &own = end->getOpOperands().back();
    own.set(StatusBuilder(builder, own.get().getLoc())
                .firstThatIsSet(inherited, own.get()));
    return;
  }
  (void)function.insertResult(function.getNumResults(), type,
                              only(statusAttrName, builder.getArrayAttr({})));
  end.getOperandsMutable().append(inherited);
}

void blankResults(func::FuncOp function) {
  func::ReturnOp end = endOf(function);
  Value status = end.getOperands().back();
  Value succeeded =
      StatusBuilder(OpBuilder(end), status.getLoc()).isZero(status);
  // What reads a result, such as its sanitising, takes its location.
  for (OpOperand &use : end->getOpOperands().drop_back())
    if (!rangeOf(use.get()).isPoint() &&
        !function.getResultAttr(use.getOperandNumber(), stateAttrName))
      use.set(StatusBuilder(OpBuilder(end), use.get().getLoc())
                  .blankUnless(succeeded, use.get()));
  updateResultTypes(function);
}

void addStatusMerge(ModuleOp module, int64_t exceptionCount) {
  Location location = (*module.getOps<func::FuncOp>().begin()).getLoc();
  OpBuilder builder(module);
  Type status = builder.getType<IntType>(1, Range{0, exceptionCount});
  auto merge =
      func::FuncOp::create(location, "merge of statuses",
                           builder.getFunctionType({status, status}, status));
  merge->setAttr(mergesStatusesAttrName, builder.getUnitAttr());
  SymbolTable(module).insert(merge);
  Block *body = merge.addEntryBlock();
  builder.setInsertionPointToEnd(body);
  Value first = StatusBuilder(builder, location)
                    .firstThatIsSet(body->getArgument(0), body->getArgument(1));
  func::ReturnOp::create(builder, location, first);
}

} // namespace

bool hasStatus(func::FuncOp function) {
  unsigned count = function.getNumResults();
  return count && function.getResultAttr(count - 1, statusAttrName);
}

void prepareStatuses(ModuleOp module, const format::Exceptions &inherited,
                     bool isComposable, bool hasPublicKey) {
  OpBuilder builder(module);
  SmallVector<Attribute> exceptions;
  for (const auto &[kind, subclass, message, place] : inherited)
    exceptions.push_back(
        builder.getStrArrayAttr({kind, subclass, message, place}));
  // Reading the module refuses a function that is not prepared.
  auto functions = llvm::to_vector(llvm::make_filter_range(
      module.getOps<func::FuncOp>(), [](func::FuncOp function) {
        return function.getBody().hasOneBlock() &&
               llvm::all_of(function.getResultTypes(), hasRange);
      }));
  for (func::FuncOp function : functions)
    if (hasStatus(function))
      numberStatus(function, exceptions);
  bool passesStatuses = isComposable && !exceptions.empty();
  for (func::FuncOp function : functions) {
    // A status that came with an argument could not undo a method's changes.
    if (passesStatuses && hasPublicKey &&
        !function->hasAttr(fhe::methodAttrName))
      inheritStatus(function, exceptions.size());
    if (hasStatus(function))
      blankResults(function);
  }
  if (passesStatuses)
    addStatusMerge(module, exceptions.size());
  if (!exceptions.empty())
    module->setAttr(exceptionsAttrName, builder.getArrayAttr(exceptions));
}

} // namespace lutsmith::plan
