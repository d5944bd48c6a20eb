#include "passes/plan/Price.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace lutsmith::plan {

using namespace parameters;

namespace {

/// Expanding an argument's mask, or handing a result over, in linear terms.
constexpr unsigned termsPerPortLimb = 8;

class Estimate {
public:
  Estimate(const Layout &layout, unsigned threads)
      : layout(layout), tally(threads), noises(layout.netlist.nodes.size()) {}

  Demand run() {
    for (id = 0; id < noises.size(); ++id)
      if (layout.precisions[id] && !node().plain)
        noises[id] = std::visit([&](const auto &action) { return of(action); },
                                node().action);
    bool isComposable = layout.netlist.boundaryBits;
    for (const Result &result : layout.netlist.results)
      for (const ResultLimb &limb : result.limbs) {
        Noise noise = at(limb.node, limb.precision);
        // In a result, the lanes that hold an argument hold nothing else.
        if (isComposable)
          noise[Boundary] = 0;
        tally.requireAtResult(noise, limb.precision, isComposable,
                              layout[limb.node].site);
        tally.addLinearTerms(termsPerPortLimb * layout[limb.node].lanes);
      }
    if (isComposable)
      tally.reserveLookups(
          {layout.netlist.boundaryBits, layout.netlist.boundaryPrecision});
    return tally.finish();
  }

private:
  const Node &node() const { return layout[id]; }
  unsigned precision() const { return layout.precisions[id]; }

  Noise at(NodeId operand, unsigned precision) const {
    Noise noise;
    noise.add(noises[operand],
              std::ldexp(1, 2 * (layout.precisions[operand] - precision)));
    return noise;
  }

  void rotate(RotationKind kind, NodeId input, unsigned roundedBits = 0) {
    tally.addRotations(node().depth, kind, node().lanes);
    tally.requireAtRotation(kind, at(input, kind.precision + roundedBits),
                            node().site);
  }

  Noise of(const Input &) {
    tally.addLinearTerms(termsPerPortLimb * node().lanes);
    return Noise::of(layout.netlist.boundaryBits ? Boundary : Fresh);
  }

  Noise of(const GivenSelector &selector) {
    tally.addGivenSelectors(node().lanes, selector.lifted);
    return {};
  }

  Noise of(const Constant &) { return {}; }

  Noise of(const Sum &sum) {
    Noise noise;
    // Composable arguments may all be one ciphertext.
    double boundary = 0;
    for (Term term : sum.input.terms) {
      double factor = layout.factor(term, precision() + sum.dropped);
      noise.add(noises[term.node], factor * factor);
      boundary += std::abs(factor) * std::sqrt(noises[term.node][Boundary]);
    }
    noise[Boundary] = boundary * boundary;
    tally.addLinearTerms(uint64_t(node().lanes) * sum.input.terms.size());
    return noise;
  }

  Noise largest(llvm::ArrayRef<NodeId> operands) const {
    Noise noise;
    for (NodeId operand : operands)
      noise.raiseTo(at(operand, precision()));
    return noise;
  }

  Noise of(const Map &map) {
    Noise operand = largest(map.operands), noise;
    tally.addLinearTerms(map.matrix ? map.matrix->columns.size()
                                    : node().lanes);
    if (!map.matrix)
      return operand;
    noise.add(operand, map.matrix->squaredNorm);
    noise[Boundary] = operand[Boundary] * std::pow(map.matrix->absoluteSum, 2);
    return noise;
  }

  Noise of(const Product &product) {
    Interval factor = layout[product.factor].range;
    Noise noise;
    noise.add(largest(product.operand),
              std::pow(std::max(-factor.low, factor.high), 2));
    tally.addLinearTerms(node().lanes);
    return noise;
  }

  Noise of(const Lookup &lookup) {
    auto [index, place] = layout.placeOfLookup.lookup(id);
    const Rotation &rotation = layout.rotations[index];
    RotationKind kind = layout.kindOf(rotation);
    if (place == 0)
      rotate(kind, lookup.input, lookup.roundedBits);
    const auto &taps = rotation.outputs[place].taps;
    tally.addLinearTerms(node().lanes * taps.size());
    return Noise::ofRotation(
        kind.key, model::extractionGain(taps, 1u << (rotation.precision - 1)));
  }

  Noise of(const plan::Packing &packing) {
    tally.addPackings(node().depth, node().lanes, packing.countLog,
                      packing.fills);
    Noise noise = largest(packing.operands);
    noise[parameters::Packing] += 1;
    return noise;
  }

  Noise of(const Blend &blend) {
    RotationKind kind = layout.kindOf(node());
    rotate(kind, blend.index);
    Noise noise = largest(blend.table);
    noise.add(Noise::ofRotation(kind.key, {1, 1}));
    return noise;
  }

  Noise of(const Selectors &selectors) {
    rotate(layout.kindOf(node()), selectors.input);
    tally.addSelectors(node().depth,
                       uint64_t(node().lanes) * std::popcount(precision()));
    return {};
  }

  Noise of(const Network &network) {
    const DiagramSource::Shape &shape = layout.shapes.at(id);
    tally.addNetworks(node().depth, node().lanes, shape.cmuxes, shape.slots);
    Noise path;
    for (uint32_t index : *shape.selectors) {
      const View &view = network.selectors[index];
      if (auto *given = layout[view.node].as<GivenSelector>())
        path.raiseTo(Noise::ofGivenSelectors(shape.depth, 1, given->lifted));
      else
        path.raiseTo(Noise::ofNetwork(
            shape.depth, 1,
            selectorGain(view.output,
                         layout[view.node].as<Selectors>()->bits)));
    }
    Noise noise;
    for (const View &leaf : network.leaves)
      noise.raiseTo(at(leaf.node, precision()));
    noise.add(path);
    return noise;
  }

  model::Gain selectorGain(unsigned index, unsigned bits) {
    auto [entry, isNew] = selectorGains.try_emplace({index, bits});
    if (isNew)
      entry->second =
          model::extractionGain(selectorTaps(index, bits), 1u << (bits - 1));
    return entry->second;
  }

  Noise of(const Readout &readout) { return noises[readout.network]; }

  const Layout &layout;
  Tally tally;
  std::vector<Noise> noises;
  llvm::DenseMap<std::pair<unsigned, unsigned>, model::Gain> selectorGains;
  NodeId id = 0;
};

} // namespace

Demand estimateDemand(const Layout &layout, unsigned threads) {
  return Estimate(layout, threads).run();
}

Time nominalTime(const Demand &demand, const Calibration &speeds) {
  constexpr model::Ring ring{1, 2048};
  constexpr unsigned nativePrecision = 5;
  Time time = timeOfRest(demand,
                         {ring,
                          {},
                          model::Gadget{10, 4},
                          model::Selectors{{5, 3}, {19, 2}},
                          std::nullopt},
                         speeds);
  for (const Load &load : demand.loads) {
    unsigned precision = load.kind.precision + load.kind.interleaveLog;
    bool isFine = load.kind.makesSelectors || precision > nativePrecision + 1;
    model::SmallKey key{600 + 50 * load.kind.precision,
                        {3, 5},
                        isFine ? model::Gadget{15, 2} : model::Gadget{23, 1}};
    time +=
        timeOfLoad(load, ring, key,
                   precision - std::min(precision, nativePrecision), speeds);
  }
  return time;
}

} // namespace lutsmith::plan
