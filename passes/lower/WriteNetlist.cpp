// Writes the nodes of a netlist as tfhe ops. Here messages become phases: the
// message m of a node that is read at precision p has the phase m / 2^p.
#include "passes/lower/Lower.h"

using namespace mlir;

namespace lutsmith::plan {

namespace {

uint64_t phaseOf(uint64_t message, unsigned precision) {
  return message << (64 - precision);
}

struct NetlistWriter {
  /// The node's phase is the value's plus the bias, which its readers add.
  struct Biased {
    Value value;
    uint64_t bias = 0;
  };

  struct StoredDiagram {
    IntegerAttr slots;
    DenseI32ArrayAttr cmuxes, readouts, beginOfLane;
    DenseI16ArrayAttr values;
  };

  const Layout &layout;
  OpBuilder &builder;
  const Bindings &arguments;
  Location location = builder.getUnknownLoc();
  std::vector<Biased> values = std::vector<Biased>(layout.netlist.nodes.size());
  DenseMap<std::pair<NodeId, unsigned>, Value> selectorValues{};
  /// By the call and the yield.
  DenseMap<std::pair<NodeId, NodeId>, Value> outputsOfCalls{};
  DenseMap<std::tuple<NodeId, unsigned, Type>, Value> rescaled{};

  Type typeOf(NodeId id) const {
    if (layout[id].plain)
      return builder.getType<tfhe::PlainType>(layout[id].lanes);
    return builder.getType<tfhe::LweType>(layout[id].lanes);
  }

  /// An op with one result, which is the node.
  template <class Op> void emit(NodeId id, auto &&...operands) {
    values[id].value = Op::create(builder, location, typeOf(id), operands...);
  }

  DenseI32ArrayAttr indices(ArrayRef<uint32_t> list) {
    return builder.getDenseI32ArrayAttr(
        {reinterpret_cast<const int32_t *>(list.data()), list.size()});
  }

  Attribute lanesOf(const MatrixRef &gather) {
    return indices(gather ? ArrayRef(gather->columns) : ArrayRef<uint32_t>());
  }

  FlatSymbolRefAttr keyOf(ops::RotationKind kind) {
    return FlatSymbolRefAttr::get(builder.getContext(), smallKeyName(kind.key));
  }

  /// Defines a node by a value that has its message at `precision`.
  void define(NodeId id, Value value, unsigned precision) {
    if (unsigned excess = precision - layout.precisions[id])
      value = tfhe::CombineOp::create(builder, location, value.getType(), value,
                                      ArrayRef{int64_t{1} << excess},
                                      ArrayRef{int64_t{0}});
    values[id].value = value;
  }

  Value at(NodeId id, unsigned precision, Type type = {}) {
    auto [value, bias] = values[id];
    type = type ? type : value.getType();
    unsigned excess = layout.precisions[id] - precision;
    if (excess == 0 && bias == 0 && type == value.getType())
      return value;
    Value &result = rescaled[{id, precision, type}];
    if (!result)
      result = tfhe::CombineOp::create(builder, location, type, value,
                                       ArrayRef{int64_t{1} << excess},
                                       ArrayRef{int64_t(bias << excess)});
    return result;
  }

  Value ciphertext(NodeId id, unsigned precision) {
    return at(id, precision, builder.getType<tfhe::LweType>(layout[id].lanes));
  }

  void write(NodeId id, const Input &input) {
    values[id] = {arguments.at(id),
                  -phaseOf(input.base, layout.precisions[id])};
  }

  void write(NodeId id, const GivenSelector &) {
    selectorValues[{id, 0}] = arguments.at(id);
  }

  /// Its network has defined it.
  void write(NodeId, const Readout &) {}

  void write(NodeId id, const Constant &constant) {
    std::vector<int64_t> phases(layout[id].lanes);
    for (auto [lane, phase] : llvm::enumerate(phases))
      phase = phaseOf(constant.value(lane), layout.precisions[id]);
    emit<tfhe::CombineOp>(id, ValueRange(), ArrayRef<int64_t>(), phases);
  }

  void write(NodeId id, const Sum &sum) {
    // Read at the finer precision, the dividend is the quotient.
    unsigned precision = layout.precisions[id] + sum.dropped;
    uint64_t bias = phaseOf(sum.input.constant, precision);
    SmallVector<Value> inputs;
    SmallVector<int64_t> weights;
    for (Term term : sum.input.terms)
      if (int64_t factor = layout.factor(term, precision)) {
        inputs.push_back(values[term.node].value);
        weights.push_back(factor);
        bias += values[term.node].bias * factor;
      }
    emit<tfhe::CombineOp>(id, inputs, weights, ArrayRef{int64_t(bias)});
  }

  void write(NodeId id, const Map &map) {
    unsigned precision = layout.precisions[id];
    const Matrix *matrix = map.matrix.get();
    SmallVector<Value> inputs;
    std::vector<int64_t> weights{1};
    bool isPacked = layout.isPacked(map.operands[0]);
    if (matrix && matrix->isGather()) {
      // A gather rescales as it goes, and leaves the bias to its readers.
      NodeId operand = map.operands[0];
      unsigned excess = layout.precisions[operand] - precision;
      inputs = {values[operand].value};
      weights[0] <<= excess;
      values[id].bias = values[operand].bias << excess;
    } else {
      // Nothing else may read a packed argument, even to rescale it.
      unsigned excess =
          isPacked ? layout.precisions[map.operands[0]] - precision : 0;
      for (NodeId operand : map.operands)
        inputs.push_back(at(operand, precision + excess));
      if (matrix && !matrix->weights.empty())
        weights = matrix->weights;
      for (int64_t &weight : weights)
        weight = llvm::SignExtend64(weight, precision) << excess;
    }
    auto inOrder = llvm::seq(matrix ? 0 : layout[id].lanes);
    emit<tfhe::MapOp>(
        id, inputs,
        matrix && !matrix->isGather() ? indices(matrix->starts) : nullptr,
        matrix ? indices(matrix->columns) : indices(llvm::to_vector(inOrder)),
        builder.getDenseI64ArrayAttr(llvm::all_equal(weights)
                                         ? ArrayRef(weights).take_front()
                                         : ArrayRef(weights)),
        isPacked);
  }

  void write(NodeId id, const Product &product) {
    Interval range = layout[product.factor].range;
    Value operand = at(product.operand, layout.precisions[id]);
    emit<tfhe::ScaleOp>(id, operand, at(product.factor, range.bits()),
                        range.bits(), range.low, range.high);
  }

  void write(NodeId id, const Take &take) {
    unsigned bits = layout[take.index].range.bits();
    // Rescaling the lanes that are taken spares a copy of all the others.
    unsigned precision = layout.precisions[take.operand];
    auto [operand, bias] = values[take.operand];
    Value index = at(take.index, bits);
    define(id,
           tfhe::TakeOp::create(builder, location, typeOf(id), operand, index,
                                bits, take.low, take.size,
                                indices(*take.rows).asArrayRef()),
           precision);
    values[id].bias = bias << (precision - layout.precisions[id]);
  }

  void write(NodeId id, const Carried &carried) {
    emit<tfhe::CarriedOp>(id, at(carried.initial, layout.precisions[id]),
                          carried.loop.number, carried.loop.turns);
  }

  void write(NodeId id, const NextTurn &next) {
    emit<tfhe::NextTurnOp>(id, values[next.carried].value,
                           at(next.value, layout.precisions[id]));
  }

  void write(NodeId id, const Parameter &parameter) {
    emit<tfhe::ParameterOp>(id, parameter.routine, /*slot=*/id);
  }

  void write(NodeId id, const Yield &yield) {
    emit<tfhe::YieldOp>(id, at(yield.value, layout.precisions[id]),
                        yield.routine, /*slot=*/id);
  }

  void write(NodeId id, const Call &call) {
    SmallVector<Value> inputs;
    for (auto [argument, parameter] :
         llvm::zip(call.arguments, call.routine->parameters))
      inputs.push_back(
          at(argument, layout[parameter].limit, typeOf(parameter)));
    auto yields = llvm::filter_to_vector(
        call.routine->yields, [&](NodeId id) { return layout.precisions[id]; });
    auto op = tfhe::CallOp::create(
        builder, location,
        llvm::map_to_vector(yields, [&](NodeId id) { return typeOf(id); }),
        inputs, call.routine->number);
    for (auto [yield, result] : llvm::zip(yields, op.getOutputs()))
      outputsOfCalls[{id, yield}] = result;
  }

  void write(NodeId id, const Returned &returned) {
    define(id, outputsOfCalls.at({returned.call, returned.yield}),
           layout.precisions[returned.yield]);
  }

  void write(NodeId id, const TensorProduct &product) {
    unsigned precision = layout.precisions[id];
    Value left = ciphertext(product.left, precision);
    emit<tfhe::TensorProductOp>(id, left, ciphertext(product.right, precision),
                                precision);
  }

  void write(NodeId id, const Lookup &lookup) {
    if (values[id].value)
      return;
    const Node &node = layout[id];
    const Rotation &rotation = layout.rotationOf(id);
    ops::RotationKind kind = layout.kindOf(rotation);
    SmallVector<Attribute> taps;
    SmallVector<StringRef> strategies;
    for (const Rotation::Output &output : rotation.outputs) {
      taps.push_back(tfhe::tapsAttr(builder.getContext(), output.taps));
      if (output.use.lookup->splitsDomain)
        strategies = {"fdfb-chain"};
    }
    if (!rotation.sharing.empty())
      strategies.push_back(rotation.sharing);

    std::vector<uint64_t> phases = rotation.phases();
    Value input = at(lookup.input, rotation.precision + lookup.roundedBits);
    auto op = tfhe::BootstrapOp::create(
        builder, location, SmallVector<Type>(taps.size(), typeOf(id)), input,
        Value(), node.plain ? nullptr : keyOf(kind), kind.precision,
        kind.interleaveLog,
        kind.maxExtensionLog
            ? indices({kind.minExtensionLog, kind.maxExtensionLog})
            : nullptr,
        builder.getDenseI64ArrayAttr(
            {reinterpret_cast<const int64_t *>(phases.data()), phases.size()}),
        lookup.variants.tableOfLane ? indices(*lookup.variants.tableOfLane)
                                    : nullptr,
        builder.getArrayAttr(taps), lookup.roundedBits > 0, kind.sanitizes);
    if (!strategies.empty())
      op->setAttr(tfhe::strategiesAttrName,
                  builder.getStrArrayAttr(strategies));
    for (auto [output, result] : llvm::zip(rotation.outputs, op.getResults()))
      values[output.use.node] = {
          result, phaseOf(output.twiceOffset, output.use.precision + 1)};
  }

  void write(NodeId id, const Packing &packing) {
    SmallVector<Value> inputs;
    for (NodeId operand : packing.operands)
      inputs.push_back(ciphertext(operand, layout.precisions[id]));
    values[id].value = tfhe::PackOp::create(
        builder, location, builder.getType<tfhe::GlweType>(layout[id].lanes),
        inputs, packing.countLog,
        packing.columns ? indices(packing.columns->columns) : nullptr,
        packing.fills);
  }

  void writeShared(ArrayRef<NodeId> lookups) {
    const Node &first = layout[lookups.front()];
    ops::RotationKind kind = layout.kindOf(first);
    SmallVector<Value> tables;
    SmallVector<Attribute> views;
    for (NodeId id : lookups) {
      tables.push_back(values[layout[id].as<EncryptedLookup>()->table].value);
      views.push_back(lanesOf(layout[id].as<EncryptedLookup>()->view));
    }
    auto op = tfhe::SharedBootstrapOp::create(
        builder, location,
        SmallVector<Type>(lookups.size(), typeOf(lookups[0])),
        ciphertext(first.as<EncryptedLookup>()->index, kind.precision), tables,
        smallKeyName(kind.key), kind.precision, builder.getArrayAttr(views),
        kind.sharing == ops::Sharing::Ggsw);
    for (size_t i = 0; i < lookups.size(); ++i)
      define(
          lookups[i], op.getResult(i),
          layout.precisions[layout[lookups[i]].as<EncryptedLookup>()->table]);
  }

  void write(NodeId id, const EncryptedLookup &encrypted) {
    if (values[id].value)
      return;
    if (auto group = layout.sharedLookups.lookup(id))
      return writeShared(*group);
    ops::RotationKind kind = layout.kindOf(layout[id]);
    int64_t weight = int64_t{1} << (layout.precisions[encrypted.table] -
                                    layout.precisions[id]);
    Attribute taps =
        tfhe::tapsAttr(builder.getContext(), model::Tap{0, 0, weight});
    auto op = tfhe::BootstrapOp::create(
        builder, location, typeOf(id),
        ciphertext(encrypted.index, kind.precision),
        values[encrypted.table].value, keyOf(kind), kind.precision, 0, nullptr,
        nullptr, encrypted.view ? indices(encrypted.view->columns) : nullptr,
        builder.getArrayAttr(taps), false, false);
    values[id].value = op.getResult(0);
  }

  void write(NodeId id, const Selectors &selectors) {
    SmallVector<unsigned> read;
    SmallVector<Attribute> taps;
    for (unsigned index = 0; index < selectors.bits; ++index)
      if (layout.precisions[id] >> index & 1) {
        read.push_back(index);
        taps.push_back(tfhe::tapsAttr(builder.getContext(),
                                      selectorTaps(index, selectors.bits)));
      }
    Type type = builder.getType<tfhe::GgswType>(layout[id].lanes);
    auto op = tfhe::CircuitBootstrapOp::create(
        builder, location, SmallVector<Type>(read.size(), type),
        ciphertext(selectors.input, selectors.bits),
        keyOf(layout.kindOf(layout[id])),
        builder.getI32IntegerAttr(selectors.bits), builder.getArrayAttr(taps));
    for (auto [index, result] : llvm::zip(read, op.getResults()))
      selectorValues[{id, index}] = result;
  }

  void write(NodeId id, const ClearSelectors &selectors) {
    for (unsigned index = 0; index < selectors.bits; ++index) {
      if (!(layout.precisions[id] >> index & 1))
        continue;
      uint32_t trueFor = 0;
      for (unsigned digit = 0; digit < 1u << selectors.bits; ++digit)
        trueFor |= (selectorCode(digit, selectors.bits) >> index & 1) << digit;
      Value input = at(selectors.input, selectors.bits);
      selectorValues[{id, index}] = tfhe::ClearSelectorOp::create(
          builder, location, builder.getType<tfhe::GgswType>(layout[id].lanes),
          input, selectors.bits, trueFor);
    }
  }

  void write(NodeId id, const SelectorSum &sum) {
    SmallVector<Value> terms;
    SmallVector<Attribute> views;
    for (const View &term : sum.terms) {
      terms.push_back(selectorValues[{term.node, term.output}]);
      views.push_back(lanesOf(term.gather));
    }
    selectorValues[{id, 0}] = tfhe::SelectorSumOp::create(
        builder, location, builder.getType<tfhe::GgswType>(layout[id].lanes),
        terms, builder.getArrayAttr(views));
  }

  StoredDiagram store(const Diagram &diagram,
                      const DenseMap<uint32_t, uint32_t> &operandOfSelector) {
    std::vector<uint32_t> cmuxes, readouts;
    auto append = [](std::vector<uint32_t> &list, const Diagram::Edge &edge) {
      list.insert(list.end(), {uint32_t(edge.node), edge.rotation,
                               edge.position, edge.begin, edge.length});
    };
    for (const Diagram::Cmux &cmux : diagram.cmuxes) {
      cmuxes.push_back(operandOfSelector.at(cmux.selector));
      append(cmuxes, cmux.ifFalse);
      append(cmuxes, cmux.ifTrue);
    }
    for (const Diagram::Readout &readout : diagram.readouts) {
      append(readouts, readout.edge);
      readouts.push_back(readout.position);
    }
    return {builder.getI32IntegerAttr(diagram.slots), indices(cmuxes),
            indices(readouts),
            diagram.beginOfLane.empty() ? nullptr
                                        : indices(diagram.beginOfLane),
            builder.getDenseI16ArrayAttr(
                {reinterpret_cast<const int16_t *>(diagram.values.data()),
                 diagram.values.size()})};
  }

  void write(NodeId id, const Network &network) {
    SmallVector<Value> selectors, leaves;
    SmallVector<Attribute> views;
    DenseMap<uint32_t, uint32_t> operandOfSelector;
    for (uint32_t index : *layout.shapes.at(id).selectors) {
      const View &view = network.selectors[index];
      operandOfSelector[index] = selectors.size();
      selectors.push_back(selectorValues[{view.node, view.output}]);
      views.push_back(lanesOf(view.gather));
    }
    // Packed entries have the precision of their most demanding reader.
    unsigned precision = 0;
    for (const View &view : network.leaves) {
      bool isPacked = layout[view.node].as<Packing>();
      precision = layout.precisions[isPacked ? view.node : id];
      leaves.push_back(isPacked ? values[view.node].value
                                : ciphertext(view.node, precision));
      views.push_back(lanesOf(view.gather));
    }

    std::vector<DiagramSource::Output> outputs = layout.outputsOf(id);
    StoredDiagram stored =
        store(network.source->build(outputs), operandOfSelector);
    auto op = tfhe::NetworkOp::create(
        builder, location, SmallVector<Type>(outputs.size(), typeOf(id)),
        selectors, leaves, builder.getArrayAttr(views), stored.slots,
        stored.cmuxes, stored.readouts,
        builder.getI32IntegerAttr(layout.precisions[id]), stored.values,
        stored.beginOfLane);
    for (auto [readout, result] :
         llvm::zip(layout.readouts.find(id)->second, op.getResults()))
      define(readout, result,
             precision ? precision : layout.precisions[readout]);
  }
};

} // namespace

SmallVector<Value> writeNodes(OpBuilder &builder, const Layout &layout,
                              ArrayRef<Location> locations,
                              const Bindings &arguments, ArrayRef<NodeId> nodes,
                              ArrayRef<Result> results) {
  NetlistWriter writer{layout, builder, arguments};
  for (NodeId id : nodes)
    if (layout.precisions[id])
      try {
        writer.location = locations[layout[id].site];
        std::visit([&](const auto &action) { writer.write(id, action); },
                   layout[id].action);
      } catch (const Unsuitable &error) {
        throw Refusal{layout[id].site, error.what()};
      }
  SmallVector<Value> limbs;
  for (const Result &result : results)
    for (const ResultLimb &limb : result.limbs)
      limbs.push_back(writer.ciphertext(limb.node, limb.precision));
  return limbs;
}

} // namespace lutsmith::plan
