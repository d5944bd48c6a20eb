#include "passes/emit/Emit.h"

#include "dialects/fhe/Fhe.h"
#include "dialects/tfhe/ActionWriter.h"

#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace lutsmith::tfhe;

namespace lutsmith {
namespace {

class FunctionWriter {
public:
  FunctionWriter(const Keys &keys, FileBuilder &file)
      : keys(keys), file(file) {}

  LogicalResult write(func::FuncOp function) {
    target.name = function.getName();
    for (Value argument : function.getArguments())
      declare(argument);
    for (const GivenSelector &given : givenSelectors(function))
      if (given.isLifted())
        writeLift(given.value);
    firstStep = operations.empty() ? 0 : 1;
    for (Operation &op : function.front().without_terminator()) {
      if (!op.hasAttrOfType<IntegerAttr>(stepAttrName))
        return op.emitOpError("has no step; run --schedule");
      for (Value result : op.getResults())
        declare(result);
      if (!hasAction(&op))
        continue;
      schema::OperationT operation;
      operation.step = stepOf(&op);
      ActionWriter writer(keys, buffers, operation.action);
      cast<RuntimeOp>(op).write(writer);
      operations.push_back(file.store(operation));
      noteLoop(&op, operation.step);
    }
    writeRoutinesAndCalls(function);

    auto arguments = portsOf(function, argumentsAttrName);
    auto results = portsOf(function, resultsAttrName);
    auto structure =
        function->getAttrOfType<StringAttr>(fhe::structureAttrName);
    if (!function->hasAttr(argumentsAttrName) ||
        !function->hasAttr(resultsAttrName) || !structure)
      return function.emitOpError("has no ports; run --plan");
    target.structure = structure.str();
    writePorts(target.arguments, arguments, function.getArguments());
    writePorts(target.results, results,
               function.front().getTerminator()->getOperands());
    for (auto [port, known] :
         llvm::zip(target.results, noise::resultPorts(function))) {
      port->compressed_bits = known.compression.bits;
      port->packed = known.compression.packed;
    }
    if (!results.empty() &&
        results.back().getUser().contains(fhe::statusAttrName)) {
      target.status = std::move(target.results.back());
      target.results.pop_back();
    }
    if (!arguments.empty() &&
        arguments.back().getUser().contains(fhe::inheritedStatusAttrName)) {
      target.inherited_status = std::move(target.arguments.back());
      target.arguments.pop_back();
    }
    return success();
  }

  flatbuffers::Offset<schema::Function> finish() {
    auto all = [&]<class T>(const std::vector<std::unique_ptr<T>> &tables) {
      std::vector<flatbuffers::Offset<typename T::TableType>> offsets;
      for (const auto &table : tables)
        offsets.push_back(T::TableType::Pack(file, table.get()));
      return offsets;
    };
    auto ifAny = [&](const std::unique_ptr<schema::PortT> &port) {
      return port ? schema::Port::Pack(file, port.get()) : 0;
    };
    auto arguments = all(target.arguments), results = all(target.results);
    auto status = ifAny(target.status);
    auto inherited = ifAny(target.inherited_status);
    auto loops = all(target.loops);
    auto routines = all(target.routines);
    auto calls = all(target.calls);
    auto unlessEmpty = [](auto &list) {
      return list.empty() ? nullptr : &list;
    };
    return schema::CreateFunctionDirect(
        file, target.name.c_str(), &arguments, &results,
        target.structure.c_str(), &target.buffers, &operations, status,
        inherited, unlessEmpty(loops), unlessEmpty(routines),
        unlessEmpty(calls));
  }

private:
  uint32_t stepOf(Operation *op) const {
    return firstStep + op->getAttrOfType<IntegerAttr>(stepAttrName).getInt();
  }

  std::vector<uint32_t> buffersOf(ValueRange values) const {
    std::vector<uint32_t> all;
    for (Value value : values)
      all.push_back(buffers.at(value));
    return all;
  }

  /// The schedule puts routines last, in the order of their numbers.
  void writeRoutinesAndCalls(func::FuncOp function) {
    std::map<uint32_t, uint32_t> places;
    for (const auto &[number, routine] : routinesOf(function)) {
      places[number] = target.routines.size();
      uint32_t first = UINT32_MAX;
      for (Value end :
           llvm::concat<const Value>(routine.parameters, routine.yields))
        first = std::min(first, stepOf(end.getDefiningOp()));
      target.routines.push_back(std::make_unique<schema::RoutineT>(
          schema::RoutineT{{},
                           first,
                           buffersOf(routine.parameters),
                           buffersOf(routine.yields)}));
    }
    for (CallOp call : function.getOps<CallOp>())
      target.calls.push_back(std::make_unique<schema::CallT>(
          schema::CallT{{},
                        stepOf(call),
                        places.at(call.getRoutine()),
                        buffersOf(call.getInputs()),
                        buffersOf(call.getOutputs())}));
  }

  /// The schedule gives a loop's entries one step, and its exits another.
  void noteLoop(Operation *op, uint32_t step) {
    auto &loops = target.loops;
    if (auto carried = dyn_cast<CarriedOp>(op);
        carried && (loops.empty() || loops.back()->first_step != step + 1)) {
      loops.push_back(std::make_unique<schema::LoopT>());
      loops.back()->first_step = step + 1;
      loops.back()->turns = carried.getTurns();
    } else if (auto next = dyn_cast<NextTurnOp>(op)) {
      loops.back()->last_step = step;
      loops.back()->carried.emplace_back(buffers[next.getCarried()],
                                         buffers[next]);
    }
  }

  void declare(Value value) {
    using enum schema::BufferKind;
    Type type = value.getType();
    buffers[value] = target.buffers.size();
    target.buffers.emplace_back(isa<PlainType>(type)  ? Plain
                                : isa<LweType>(type)  ? Lwe
                                : isa<GlweType>(type) ? Glwe
                                                      : Ggsw,
                                lanesOf(value));
  }

  /// The argument arrives as one Lwe for each level of the gadget.
  void writeLift(Value selector) {
    schema::LiftT lift;
    for (uint32_t i = 0; i < keys.declared.selectors->gadget.levels; ++i) {
      lift.operands.push_back(target.buffers.size());
      target.buffers.emplace_back(schema::BufferKind::Lwe, lanesOf(selector));
    }
    lift.result = buffers[selector];
    multiples[selector] = lift.operands;
    schema::OperationT operation;
    operation.action.Set(std::move(lift));
    operations.push_back(file.store(operation));
  }

  void writeLimb(schema::PortT &port, LimbAttr limb, Value value) {
    if (!multiples.contains(value))
      return port.limbs.push_back(
          {buffers[value], limb.getShift(), limb.getWidth(),
           isa<GgswType>(value.getType()) ? 0 : limb.getPrecision(), 0});
    for (auto [level, buffer] : llvm::enumerate(multiples[value]))
      port.limbs.emplace_back(
          buffer, limb.getShift(), 1,
          keys.declared.selectors->gadget.baseLog * (level + 1), 0);
  }

  void writePorts(std::vector<std::unique_ptr<schema::PortT>> &ports,
                  ArrayRef<PortAttr> given, ValueRange values) {
    for (PortAttr attribute : given) {
      schema::PortT &port =
          *ports.emplace_back(std::make_unique<schema::PortT>());
      DictionaryAttr user = attribute.getUser();
      if (auto name = user.getAs<StringAttr>(fhe::nameAttrName))
        port.name = name.str();
      if (auto shape = user.getAs<DenseI64ArrayAttr>(fhe::shapeAttrName))
        ActionWriter::copy(port.shape, shape.asArrayRef());
      if (auto kind = user.getAs<StringAttr>(fhe::kindAttrName))
        port.kind = llvm::StringSwitch<schema::NumberKind>(kind)
                        .Case("boolean", schema::NumberKind::Boolean)
                        .Case("fixed", schema::NumberKind::Fixed)
                        .Default(schema::NumberKind::Integer);
      if (auto bits = user.getAs<IntegerAttr>(fhe::fractionBitsAttrName))
        port.fraction_bits = bits.getValue().getZExtValue();
      if (auto encoding = user.getAs<StringAttr>(fhe::encodingAttrName))
        port.encoding = encoding.str();
      if (auto field = user.getAs<StringAttr>(fhe::fieldAttrName))
        port.field = field.str();
      port.clear = user.contains(fhe::clearAttrName);
      port.inferred = user.contains(fhe::inferredAttrName);
      port.low = attribute.getLow();
      port.high = attribute.getHigh();
      if (attribute.getOffset())
        port.offset = attribute.getOffset().str();
      port.wrap_bits = attribute.getWrapBits();
      for (auto limb : attribute.getLimbs().getAsRange<LimbAttr>()) {
        writeLimb(port, limb, values.front());
        port.packed |= llvm::any_of(values.front().getUsers(), isPackedMap);
        values = values.drop_front();
      }
    }
  }

  const Keys &keys;
  FileBuilder &file;
  /// All but the operations, which are stored as they come.
  schema::FunctionT target;
  std::vector<flatbuffers::Offset<schema::Operation>> operations;
  uint32_t firstStep = 0;
  DenseMap<Value, uint32_t> buffers;
  /// The Lwe buffers of each lifted argument.
  DenseMap<Value, std::vector<uint32_t>> multiples;
};

} // namespace

template <class T> auto FileBuilder::shared(const std::vector<T> &list) {
  constexpr bool isStruct = std::is_class_v<T>;
  auto [entry, isNew] = offsets[isStruct].try_emplace(StringRef(
      reinterpret_cast<const char *>(list.data()), list.size() * sizeof(T)));
  if (isNew) {
    if constexpr (isStruct)
      entry->second = CreateVectorOfStructs(list).o;
    else
      entry->second = CreateVector(list).o;
  }
  return entry->second;
}

flatbuffers::Offset<schema::Operation>
FileBuilder::store(const schema::OperationT &op) {
  const schema::NetworkT *network = op.action.AsNetwork();
  if (!network)
    return schema::Operation::Pack(*this, &op);
  auto viewsOf = [&](const auto &views) {
    return CreateVector<flatbuffers::Offset<schema::View>>(
        views.size(),
        [&](size_t i) { return schema::View::Pack(*this, views[i].get()); });
  };
  auto selectors = viewsOf(network->selectors);
  auto leaves = viewsOf(network->leaves);
  auto cmuxes = shared(network->cmuxes);
  auto readouts = CreateVectorOfStructs(network->readouts);
  auto values = shared(network->values);
  auto begins =
      network->begin_of_lane.empty() ? 0 : CreateVector(network->begin_of_lane);
  auto action =
      schema::CreateNetwork(*this, selectors, leaves, network->slots, cmuxes,
                            readouts, network->precision, values, begins);
  return schema::CreateOperation(*this, op.step, schema::Action::Network,
                                 action.Union());
}

FailureOr<flatbuffers::Offset<schema::Function>>
writeFunction(func::FuncOp function, const Keys &keys, FileBuilder &file) {
  FunctionWriter writer(keys, file);
  if (failed(writer.write(function)))
    return failure();
  return writer.finish();
}

} // namespace lutsmith
