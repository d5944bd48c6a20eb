
#include "passes/lower/Lower.h"

using namespace mlir;

namespace lutsmith::plan {
namespace {

class ModuleWriter {
public:
  ModuleWriter(const Source &source, const CandidateTable &candidateTable,
               const Plan &plan)
      : source(source), graph(source.graph), candidateTable(candidateTable),
        plan(plan), layout(lower(candidateTable, plan)),
        builder(source.functions.front()->getContext()) {}

  OwningOpRef<ModuleOp> write() {
    Location location = source.functions.front()->getLoc();
    OwningOpRef<ModuleOp> module = ModuleOp::create(location);
    builder.setInsertionPointToEnd(module->getBody());
    writeKeys(location);

    std::vector<std::vector<NodeId>> nodes(source.functions.size());
    for (auto [id, node] : llvm::enumerate(layout.netlist.nodes))
      nodes[graph.sites[node.site].function].push_back(id);
    for (auto [index, function] : llvm::enumerate(source.functions)) {
      std::ranges::stable_sort(nodes[index], {},
                               [&](NodeId id) { return layout[id].depth; });
      builder.setInsertionPointToEnd(module->getBody());
      writeFunction(index, function, nodes[index]);
    }
    return module;
  }

private:
  void writeKeys(Location location) {
    auto ring =
        tfhe::RingKeyOp::create(builder, location, TypeRange(), ValueRange(),
                                ArrayRef<NamedAttribute>());
    tfhe::Keys{ring}.declare({.boundary = layout.netlist.boundary()});
    const auto &existing = candidateTable.limits.existingKeys;
    size_t count = existing ? existing->smallKeys.size() : layout.keyCount;
    for (size_t key = 0; key < count; ++key)
      tfhe::SmallKeyOp::create(builder, location, smallKeyName(key));
  }

  void writeFunction(uint32_t index, func::FuncOp original,
                     ArrayRef<NodeId> nodes) {
    auto function =
        func::FuncOp::create(builder, original.getLoc(), original.getName(),
                             builder.getFunctionType({}, {}));
    Block *body = function.addEntryBlock();
    builder.setInsertionPointToEnd(body);
    function->setAttr(tfhe::argumentsAttrName,
                      writeArguments(index, original, nodes, body));
    SmallVector<Value> results =
        writeNodes(builder, layout, source.locations, arguments, nodes,
                   ArrayRef(layout.netlist.results)
                       .slice(nextResult, original.getNumResults()));
    function->setAttr(tfhe::resultsAttrName, writeResults(original));
    func::ReturnOp::create(builder, original.getLoc(), results);
    function.setType(builder.getFunctionType(body->getArgumentTypes(),
                                             ValueRange(results).getTypes()));
    function->setAttr(fhe::structureAttrName, structureOf(original));
    function->setAttr(tfhe::strategiesAttrName, strategiesOf(index));
    if (Attribute mark = original->getAttr(fhe::mergesStatusesAttrName))
      function->setAttr(fhe::mergesStatusesAttrName, mark);
  }

  /// A module written by hand may leave the user's view of a port out.
  Attribute portOf(DictionaryAttr given, const Site &site, const Range &range,
                   const std::string &name, ArrayRef<Attribute> limbs,
                   const Integer &offset = 0, unsigned wrapBits = 0) {
    NamedAttrList user(given);
    user.erase(fhe::declaredAttrName);
    if (!user.get(fhe::nameAttrName))
      user.set(fhe::nameAttrName, builder.getStringAttr(name));
    if (!user.get(fhe::shapeAttrName) && site.lanes > 1)
      user.set(fhe::shapeAttrName, builder.getDenseI64ArrayAttr({site.lanes}));
    return builder.getAttr<tfhe::PortAttr>(
        user.getDictionary(builder.getContext()), range.low.str(),
        range.high.str(), builder.getArrayAttr(limbs),
        offset == 0 ? nullptr : builder.getStringAttr(offset.str()), wrapBits);
  }

  ArrayAttr writeArguments(uint32_t index, func::FuncOp original,
                           ArrayRef<NodeId> nodes, Block *body) {
    std::map<SiteId, SmallVector<NodeId>> inputs;
    for (NodeId id : nodes)
      if (auto *input = layout[id].as<Input>())
        inputs[input->argument].push_back(id);
      else if (auto *selector = layout[id].as<GivenSelector>())
        inputs[selector->argument].push_back(id);
    SmallVector<Attribute> ports;
    for (const Site &site : graph.sites)
      if (site.function == index && site.kind == Kind::Argument)
        ports.push_back(portOf(original.getArgAttrDict(ports.size()), site,
                               site.range, site.name,
                               writeLimbs(site, inputs[site.id], body)));
    return builder.getArrayAttr(ports);
  }

  SmallVector<Attribute> writeLimbs(const Site &site, ArrayRef<NodeId> inputs,
                                    Block *body) {
    SmallVector<Attribute> limbs;
    auto add = [&](unsigned shift, unsigned width, unsigned precision,
                   Type type) {
      limbs.push_back(builder.getAttr<tfhe::LimbAttr>(shift, width, precision));
      return body->addArgument(type, source.locations[site.id]);
    };
    Type type = builder.getType<tfhe::LweType>(site.lanes);
    if (site.clear)
      type = builder.getType<tfhe::PlainType>(site.lanes);
    unsigned width = layout.netlist.boundaryBits;
    if (width && !site.clear) {
      // The format is fixed, whether the digits are read or not.
      for (unsigned i = 0; i < boundaryDigits(site.range, width); ++i) {
        Value argument =
            add(i * width, width, layout.netlist.boundaryPrecision, type);
        if (i < inputs.size())
          arguments[inputs[i]] = argument;
      }
      return limbs;
    }
    for (NodeId id : inputs) {
      if (!layout.precisions[id])
        continue;
      if (auto *input = layout[id].as<Input>())
        arguments[id] =
            add(input->shift, input->width, layout.precisions[id], type);
      else if (auto *selector = layout[id].as<GivenSelector>())
        arguments[id] = add(selector->shift, 1, selector->form,
                            builder.getType<tfhe::GgswType>(site.lanes));
    }
    return limbs;
  }

  ArrayAttr writeResults(func::FuncOp original) {
    SmallVector<Attribute> ports;
    for (unsigned i = 0; i < original.getNumResults(); ++i, ++nextResult) {
      const Result &result = layout.netlist.results[nextResult];
      const auto &[site, declared, isState] = graph.outputs[nextResult];
      SmallVector<Attribute> limbs;
      for (const ResultLimb &limb : result.limbs)
        limbs.push_back(builder.getAttr<tfhe::LimbAttr>(
            limb.shift, layout.netlist.boundaryBits, limb.precision));
      ports.push_back(portOf(
          original.getResultAttrDict(i), *site,
          layout.netlist.boundaryBits ? declared : site->range,
          "result" + std::to_string(i), limbs, result.offset, result.wrapBits));
    }
    return builder.getArrayAttr(ports);
  }

  Attribute structureOf(func::FuncOp original) {
    if (Attribute given = original->getAttr(fhe::structureAttrName))
      return given;
    unsigned count = original.getNumResults() - hasStatus(original);
    if (count == 1)
      return builder.getStringAttr("0");
    std::string text;
    llvm::raw_string_ostream stream(text);
    stream << "{\"tuple\": [";
    llvm::interleaveComma(llvm::seq(count), stream);
    stream << "]}";
    return builder.getStringAttr(text);
  }

  ArrayAttr strategiesOf(uint32_t function) {
    std::vector<bool> needed = candidateTable.neededSites(plan);
    SmallVector<Attribute> entries;
    for (const Site &site : graph.sites)
      if (std::string_view name =
              candidateTable.chosen(plan, site.id).reportedName(site);
          needed[site.id] && site.function == function && !name.empty())
        entries.push_back(builder.getArrayAttr(
            {source.locations[site.id], builder.getStringAttr(name),
             builder.getI64IntegerAttr(int64_t{site.lanes} *
                                       site.loop.turns)}));
    return builder.getArrayAttr(entries);
  }

  const Source &source;
  const Graph &graph;
  const CandidateTable &candidateTable;
  const Plan &plan;
  const Layout layout;
  OpBuilder builder;
  Bindings arguments;
  size_t nextResult = 0;
};

} // namespace

OwningOpRef<ModuleOp> writeModule(const Source &source,
                                  const CandidateTable &candidateTable,
                                  const Plan &plan) {
  return ModuleWriter(source, candidateTable, plan).write();
}

} // namespace lutsmith::plan
