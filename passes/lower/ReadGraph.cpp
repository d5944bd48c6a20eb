#include "passes/lower/Lower.h"

#include "dialects/fhe/FheEvaluate.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace lutsmith::plan {
namespace {

template <class T> std::vector<T> listOf(const Integers &integers) {
  std::vector<T> list(integers.size());
  for (auto [index, item] : llvm::enumerate(list))
    item = integers.int64At(index);
  return list;
}

MatrixRef gatherOf(const Integers &lanes) {
  return std::make_shared<Matrix>(listOf<uint32_t>(lanes));
}

/// Fills in the attributes, and returns the kind, if the planner has one.
std::optional<Kind> describe(Operation *op, Site &site) {
  return TypeSwitch<Operation *, std::optional<Kind>>(op)
      .Case([&](fhe::BinaryOp binary) {
        site.op = binary.getOperator();
        return Kind::Binary;
      })
      .Case([&](fhe::ConstantOp constant) {
        site.data = constant.getValue();
        return Kind::Constant;
      })
      .Case([&](fhe::LinearOp linear) {
        site.matrix =
            std::make_shared<Matrix>(listOf<uint32_t>(linear.getStarts()),
                                     listOf<uint32_t>(linear.getColumns()),
                                     listOf<int64_t>(linear.getWeights()));
        return Kind::Linear;
      })
      .Case([&](fhe::GatherOp gather) {
        site.matrix = gatherOf(gather.getIndices());
        return Kind::Gather;
      })
      .Case([&](fhe::UnpackOp unpack) {
        site.shifts = {unsigned(unpack.getShift())};
        site.width = unpack.getWidth().value_or(0);
        return Kind::Unpack;
      })
      .Case([&](fhe::PackOp pack) {
        llvm::append_range(site.shifts, pack.getShifts());
        return Kind::Pack;
      })
      .Case([&](fhe::ApproximateShiftOp shift) {
        site.shifts = {unsigned(shift.getShift())};
        return Kind::ApproximateShift;
      })
      .Case([&](fhe::LookupOp lookup) {
        site.numbers = lookup.getNumbers();
        return Kind::Lookup;
      })
      .Case([&](fhe::PickOp pick) {
        site.domain = {0, pick.getSize() - 1};
        site.matrix =
            pick.getRows()
                ? gatherOf(*pick.getRows())
                : Matrix::gather(site.lanes, [](uint32_t) { return 0; });
        return Kind::Pick;
      })
      .Case([&](fhe::AutomatonOp automaton) {
        site.data = automaton.getWeights();
        site.numbers = automaton.getNextStates();
        site.domain = {0, automaton.getSymbolCount() - 1};
        // It only holds the matrices that are derived for the site.
        site.matrix = gatherOf({});
        return Kind::Automaton;
      })
      .Case([&](fhe::ForestOp forest) {
        site.data = forest.getLeaves();
        site.numbers = forest.getNodes();
        site.matrix = gatherOf(forest.getRoots());
        return Kind::Forest;
      })
      .Case([&](fhe::CarriedOp carried) {
        site.loop = {carried.getLoop(), carried.getTurns()};
        site.clear = carried.getClear();
        return Kind::Carried;
      })
      .Case([](fhe::LoopOp) { return Kind::Loop; })
      .Case([](fhe::AfterLoopOp) { return Kind::AfterLoop; })
      .Case([&](fhe::ParameterOp parameter) {
        site.clear = parameter.getClear();
        return Kind::Parameter;
      })
      .Case([&](fhe::RoutineOp routine) {
        site.place = routine.getParameterCount();
        return Kind::Routine;
      })
      .Case([](fhe::CallOp) { return Kind::Call; })
      .Case([&](fhe::ReturnedOp returned) {
        site.place =
            returned.getPlace() +
            returned.getCall().getDefiningOp<fhe::CallOp>().getInputs().size();
        return Kind::Returned;
      })
      .Case([](fhe::SelectOp) { return Kind::Select; })
      .Case([](fhe::ConcatOp) { return Kind::Concat; })
      .Case([](fhe::AssumeOp) { return Kind::Assume; })
      .Default([](Operation *) { return std::nullopt; });
}

LogicalResult readFunction(func::FuncOp function, Source &source) {
  if (!llvm::hasSingleElement(function.getBody()))
    return function.emitOpError("needs a body of one block");
  Graph &graph = source.graph;
  DenseMap<Value, const Site *> sites;
  auto add = [&](Value value) -> Site * {
    auto type = dyn_cast<fhe::IntType>(value.getType());
    if (!type || !type.getRange()) {
      emitError(value.getLoc(), "has no range; run --fhe-prepare");
      return nullptr;
    }
    Site &site = graph.sites.emplace_back();
    site.id = graph.sites.size() - 1;
    site.function = source.functions.size();
    site.range = *type.getRange();
    site.lanes = type.getCount();
    source.locations.push_back(value.getLoc());
    sites[value] = &site;
    return &site;
  };

  for (BlockArgument argument : function.getArguments()) {
    Site *site = add(argument);
    if (!site)
      return failure();
    site->clear =
        bool(function.getArgAttr(argument.getArgNumber(), fhe::clearAttrName));
    site->isState =
        bool(function.getArgAttr(argument.getArgNumber(), fhe::stateAttrName));
    auto name = function.getArgAttrOfType<StringAttr>(argument.getArgNumber(),
                                                      fhe::nameAttrName);
    site->name =
        name ? name.str() : "arg" + std::to_string(argument.getArgNumber());
  }
  for (Operation &op : function.front().without_terminator()) {
    Site *site = op.getNumResults() == 1 ? add(op.getResult(0)) : nullptr;
    if (!site)
      return failure();
    std::optional<Kind> kind = describe(&op, *site);
    if (!kind)
      return op.emitOpError("cannot be planned; run --fhe-prepare");
    site->kind = *kind;
    site->evaluate = fhe::laneFunction(&op);
    for (Value operand : op.getOperands())
      site->operands.push_back(sites[operand]);
    if (auto name = op.getAttrOfType<StringAttr>(fhe::preferAttrName))
      site->preferred = name.str();
  }
  for (OpOperand &result : function.front().getTerminator()->getOpOperands()) {
    const Site *site = sites[result.get()];
    auto declared = function.getResultAttrOfType<TypeAttr>(
        result.getOperandNumber(), fhe::declaredAttrName);
    graph.outputs.push_back(
        {site,
         declared ? *cast<fhe::IntType>(declared.getValue()).getRange()
                  : site->range,
         bool(function.getResultAttr(result.getOperandNumber(),
                                     fhe::stateAttrName))});
  }
  source.functions.push_back(function);
  return success();
}

} // namespace

LogicalResult readModule(ModuleOp module, Source &source) {
  for (auto function : module.getOps<func::FuncOp>())
    if (failed(readFunction(function, source)))
      return failure();
  source.graph.analyse();
  return success();
}

} // namespace lutsmith::plan
