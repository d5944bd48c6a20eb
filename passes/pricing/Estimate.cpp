// Counts the work of a netlist, and estimates its noise.
//
// Every trial plan comes through here, so it must be quick. The estimate is the
// NoiseDomain in which a value's noise is the variance of a typical lane, and
// the terms of a sum are independent. Each node applies the rules of the
// runtime operation that it will become.
#include "passes/pricing/Estimate.h"

#include "runtime/ops/Operations.h"

#include "llvm/Support/SaveAndRestore.h"

namespace lutsmith::plan {

using ops::BoundaryNoise;
using ops::RotationKind;
using ops::Variance;
using parameters::ArgumentSizes;
using parameters::Demand;
using parameters::Time;

namespace {

struct TypicalLane {
  using Noise = Variance;
  using Terms = ops::Terms<Variance>;

  static Variance independent(const Variance &variance) { return variance; }
  static Variance sharedByResults(const Variance &variance) { return variance; }
  static Variance sharedByAll(const Variance &variance) { return variance; }
  static Variance extracted(const RotationKind &kind,
                            std::span<const model::Tap> taps) {
    return Variance::ofRotation(kind.key,
                                model::extractionGain(taps, kind.boxes()));
  }

  bool assumesCorrelation;

  Variance sum(Terms terms) const {
    if (assumesCorrelation)
      return correlatedSum(terms);
    Variance total;
    for (const auto &[variance, weight] : terms)
      total.add(variance, weight * weight);
    // Composable arguments may all be one ciphertext.
    if (total[BoundaryNoise])
      total[BoundaryNoise] = inDeviation(terms, BoundaryNoise);
    return total;
  }

  static Variance correlatedSum(Terms terms) {
    Variance total;
    for (unsigned source = 0; source < ops::SourceCount; ++source)
      total[source] = inDeviation(terms, source);
    return total;
  }

  static Variance unknownMultiple(const Variance &variance, double largest) {
    return variance.times(largest * largest);
  }

  static double inDeviation(Terms terms, unsigned source) {
    double deviation = 0;
    for (const auto &[variance, weight] : terms)
      deviation += std::abs(weight) * std::sqrt(variance[source]);
    return deviation * deviation;
  }
};

class Estimate {
public:
  Estimate(const Layout &layout, unsigned threads, bool assumesCorrelation)
      : layout(layout), domain{assumesCorrelation},
        builder(threads, layout.netlist.boundary()),
        levels(levelsOf(layout, threads)), noises(levels.size()),
        lanesAgree(noises.size(), assumesCorrelation) {}

  Demand run() {
    // What a turn or a call hands to a body is known only after that body.
    for (int passes =
             layout.netlist.has<NextTurn>() + layout.netlist.has<Call>();
         passes > 0; --passes) {
      llvm::SaveAndRestore uncounted(builder);
      visitNodes();
    }
    visitNodes();
    bool isComposable = layout.netlist.boundaryBits;
    for (const Result &result : layout.netlist.results)
      for (const ResultLimb &limb : result.limbs) {
        Variance noise = at(limb.node, limb.precision);
        // In a result, the lanes that hold an argument hold nothing else.
        if (isComposable)
          noise[BoundaryNoise] = 0;
        builder.requireAtResult(noise, limb.precision, layout[limb.node].site);
        builder.add({}, workOfPortLimb(layout[limb.node].lanes));
      }
    if (isComposable)
      builder.reserveLookups();
    return builder.finish();
  }

private:
  void visitNodes() {
    for (id = 0; id < noises.size(); ++id)
      if (layout.precisions[id] && !node().plain)
        noises[id] = std::visit([&](const auto &action) { return of(action); },
                                node().action);
  }

  const Node &node() const { return layout[id]; }
  unsigned precision() const { return layout.precisions[id]; }
  void count(const ops::Work &work) { builder.add(levels[id], work); }

  static ops::Work workOfPortLimb(uint32_t lanes) {
    return ops::linearWork(lanes, lanes * termsPerPortLane);
  }

  /// Reading a node at a lower precision multiplies it by a power of two.
  Variance at(NodeId operand, unsigned precision) const {
    return noises[operand].times(
        std::ldexp(1, 2 * (layout.precisions[operand] - precision)));
  }

  Variance anyOf(llvm::ArrayRef<NodeId> operands) const {
    Variance noise;
    for (NodeId operand : operands)
      noise.raiseTo(at(operand, precision()));
    return noise;
  }

  /// The input is read at `precision`.
  void rotate(const ops::Work &work, NodeId input, unsigned precision) {
    count(work);
    builder.requireAtRotation(
        *work.rotation, at(input, precision).add(work.rotation->addedToInput()),
        node().site);
  }

  Variance of(const Input &) {
    if (!layout.isPacked(id))
      count(workOfPortLimb(node().lanes));
    return Variance::of(layout.netlist.boundaryBits ? BoundaryNoise
                                                    : ops::FreshNoise);
  }

  Variance of(const GivenSelector &selector) {
    count(ops::GivenSelector::work(selector.form, node().lanes));
    return {};
  }

  Variance of(const Constant &) { return {}; }

  Variance of(const Sum &sum) {
    count(ops::Combine::work(node().lanes, sum.input.terms.size()));
    llvm::SmallVector<ops::Weighted<Variance>, 8> terms;
    for (Term term : sum.input.terms) {
      terms.push_back({noises[term.node],
                       double(layout.factor(term, precision() + sum.dropped))});
      lanesAgree[id] |= lanesAgree[term.node];
    }
    return domain.sum(terms);
  }

  Variance of(const Map &map) {
    uint64_t entries = map.matrix ? map.matrix->columns.size() : node().lanes;
    count(layout.isPacked(map.operands[0])
              ? ops::Map::packedWork(node().lanes, entries,
                                     layout[map.operands[0]].lanes)
              : ops::Map::work(node().lanes, entries));
    for (NodeId source : map.operands)
      lanesAgree[id] |= lanesAgree[source];
    Variance operand = anyOf(map.operands);
    if (!map.matrix)
      return operand;
    double inDeviation = std::pow(map.matrix->absoluteSum, 2);
    Variance noise =
        operand.times(lanesAgree[id] ? inDeviation : map.matrix->squaredNorm);
    noise[BoundaryNoise] = operand[BoundaryNoise] * inDeviation;
    return noise;
  }

  Variance of(const Product &product) {
    count(ops::Scale::work(node().lanes));
    lanesAgree[id] = lanesAgree[product.operand];
    auto [low, high] = layout[product.factor].range;
    return ops::Scale::noise(domain, anyOf(product.operand), low, high);
  }

  Variance copyOf(NodeId operand) {
    count(ops::Take::work(node().lanes));
    lanesAgree[id] = true;
    return anyOf(operand);
  }

  Variance of(const Take &take) { return copyOf(take.operand); }

  Variance of(const Carried &carried) {
    Variance noise = copyOf(carried.initial);
    noise.raiseTo(noises[id]);
    return noise;
  }

  Variance of(const NextTurn &next) {
    return noises[next.carried] = copyOf(next.value);
  }

  Variance of(const Parameter &) {
    lanesAgree[id] = true;
    return noises[id];
  }

  Variance of(const Yield &yield) { return copyOf(yield.value); }

  Variance of(const Call &call) {
    for (auto [argument, parameter] :
         llvm::zip(call.arguments, call.routine->parameters))
      noises[parameter].raiseTo(at(argument, layout.precisions[parameter]));
    return {};
  }

  Variance of(const Returned &returned) {
    lanesAgree[id] = true;
    return anyOf(returned.yield);
  }

  Variance of(const TensorProduct &product) {
    count(ops::TensorProduct::work(node().lanes));
    lanesAgree[id] = true;
    return ops::TensorProduct::noise(domain, precision(), anyOf(product.left),
                                     anyOf(product.right));
  }

  Variance of(const Lookup &lookup) {
    auto [index, place] = layout.placeOfLookup.lookup(id);
    const Rotation &rotation = layout.rotations[index];
    RotationKind kind = layout.kindOf(rotation);
    if (place == 0) {
      uint64_t taps = 0;
      for (const Rotation::Output &output : rotation.outputs)
        taps += output.taps.size();
      rotate(ops::Bootstrap::work(node().lanes, kind, taps), lookup.input,
             rotation.precision + lookup.roundedBits);
    }
    return ops::Bootstrap::noise(domain, kind, rotation.outputs[place].taps,
                                 [&] { return rotation.phases(); });
  }

  Variance of(const Packing &packing) {
    count(ops::Packing::work(node().lanes, packing.countLog, packing.fills));
    return ops::Packing::noise(domain, anyOf(packing.operands));
  }

  Variance of(const EncryptedLookup &encrypted) {
    RotationKind kind = layout.kindOf(node());
    int64_t weight = int64_t{1}
                     << (layout.precisions[encrypted.table] - precision());
    auto group = layout.sharedLookups.lookup(id);
    if (!group) {
      rotate(ops::Bootstrap::work(node().lanes, kind, 1), encrypted.index,
             kind.precision);
      return ops::Bootstrap::noiseWithTable(domain, kind, {{{0, 0, weight}}},
                                            noises[encrypted.table]);
    }
    if (group->front() == id)
      rotate(ops::SharedBootstrap::work(node().lanes, kind, group->size()),
             encrypted.index, kind.precision);
    return ops::SharedBootstrap::noise(domain, kind, noises[encrypted.table])
        .times(double(weight) * weight);
  }

  Variance of(const Selectors &selectors) {
    rotate(ops::CircuitBootstrap::work(node().lanes, layout.kindOf(node()),
                                       std::popcount(precision())),
           selectors.input, selectors.bits);
    return {};
  }

  Variance of(const ClearSelectors &) {
    count(ops::ClearSelector::work(node().lanes * std::popcount(precision())));
    return {};
  }

  Variance of(const SelectorSum &sum) {
    count(ops::SelectorSum::work(node().lanes, sum.terms.size()));
    return {};
  }

  Variance of(const Network &network) {
    const DiagramSource::Shape &shape = layout.shapes.at(id);
    count(ops::Network::work(node().lanes, shape.cmuxes, shape.slots));
    ops::Network::Path path{.depth = shape.depth, .reuse = shape.reuse};
    for (uint32_t index : *shape.selectors) {
      const View &view = network.selectors[index];
      lanesAgree[id] |= node().lanes > layout[view.node].lanes ||
                        layout[view.node].as<ClearSelectors>();
      auto *sum = layout[view.node].as<SelectorSum>();
      for (const View &term : sum ? llvm::ArrayRef(sum->terms) : view)
        path.selector.raiseTo(varianceOf(term));
      if (sum) {
        path.terms = std::max<uint32_t>(path.terms, sum->terms.size());
        ++path.summed;
      }
    }
    Variance anyLeaf;
    for (const View &leaf : network.leaves)
      anyLeaf.raiseTo(at(leaf.node, precision()));
    Variance noise = ops::Network::noise(
        domain, path, network.leaves.empty() ? nullptr : &anyLeaf);
    // Along a chain of networks, what they share adds up in deviation.
    noise[ops::CmuxRounding] += 2 * std::sqrt(anyLeaf[ops::CmuxRounding]);
    return noise;
  }

  Variance varianceOf(const View &selector) {
    const Node &maker = layout[selector.node];
    if (auto *given = maker.as<GivenSelector>())
      return ops::GivenSelector::selectorVariance(given->form);
    if (maker.as<ClearSelectors>())
      return ops::ClearSelector::selectorVariance();
    unsigned bits = maker.as<Selectors>()->bits;
    auto [entry, isNew] = selectorGains.try_emplace({selector.output, bits});
    if (isNew)
      entry->second = model::extractionGain(selectorTaps(selector.output, bits),
                                            1u << (bits - 1));
    return ops::CircuitBootstrap::selectorVariance(entry->second);
  }

  Variance of(const Readout &readout) {
    lanesAgree[id] = lanesAgree[readout.network];
    return noises[readout.network];
  }

  const Layout &layout;
  TypicalLane domain;
  parameters::DemandBuilder builder;
  std::vector<parameters::Level> levels;
  std::vector<Variance> noises;
  /// Whether a node's lanes may have equal noise, as when they share selectors.
  std::vector<char> lanesAgree;
  llvm::DenseMap<std::pair<unsigned, unsigned>, model::Gain> selectorGains;
  NodeId id = 0;
};

} // namespace

Demand estimateDemand(const Layout &layout, unsigned threads,
                      bool assumesCorrelation) {
  return Estimate(layout, threads, assumesCorrelation).run();
}

ArgumentSizes measureArguments(const Layout &layout, const Graph &graph) {
  const auto &sites = graph.sites;
  std::vector<ArgumentSizes> ofFunction(
      sites.empty() ? 1 : sites.back().function + 1);
  for (auto [node, precision] :
       llvm::zip(layout.netlist.nodes, layout.precisions))
    if (node.as<Input>() && !node.plain &&
        (precision || layout.netlist.boundaryBits))
      ofFunction[sites[node.site].function].addLimb(node.lanes);
    else if (node.as<GivenSelector>() && precision)
      ofFunction[sites[node.site].function].addLimb(0);
  for (const Site &site : sites)
    if (site.kind == Kind::Argument && !site.clear)
      ofFunction[site.function].addArgument(site.name, site.range.low.str(),
                                            site.range.high.str());
  ArgumentSizes most;
  for (const ArgumentSizes &sizes : ofFunction)
    most.raiseTo(sizes);
  return most;
}

Time nominalTime(const Demand &demand, const parameters::Calibration &speeds) {
  // Typical results of the search. Finer inputs are taken to need an extension.
  constexpr unsigned nativePrecision = 5;
  const model::Parameters nominal{
      {1, 2048},
      {},
      model::Gadget{10, 4},
      model::Selectors{.gadget = {5, 3}, .schemeSwitch = {19, 2}, .packed = 5}};
  Time time = timeOfRest(demand, nominal, speeds);
  for (const parameters::RotationGroup &group : demand.groups) {
    unsigned precision = group.kind.precision + group.kind.interleaveLog;
    bool isFine = group.kind.makesSelectors || group.kind.sanitizes ||
                  precision > nativePrecision + 1;
    constexpr uint32_t leastDimension = 600, dimensionPerBit = 50;
    // A selector from a finer input is a sum of more coefficients.
    bool isFiner = group.kind.makesSelectors && group.kind.precision > 2;
    model::SmallKey key{leastDimension + dimensionPerBit * group.kind.precision,
                        {3, 5},
                        isFiner  ? model::Gadget{11, 3}
                        : isFine ? model::Gadget{15, 2}
                                 : model::Gadget{23, 1}};
    time +=
        timeOfGroup(group, nominal, key,
                    precision - std::min(precision, nativePrecision), speeds);
  }
  return time;
}

} // namespace lutsmith::plan
