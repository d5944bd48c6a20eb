// A decision diagram of CMuxes. Each CMux picks one of two polynomials by a
// selector, and adds a little noise. Only the CMuxes on the path that the
// selectors pick reach a result, so noise grows with the depth, not the size.
#pragma once

#include "runtime/ops/GivenSelector.h"
#include "runtime/ops/Packing.h"

#include <queue>

namespace lutsmith::ops {

struct Network {
  static constexpr Step cmux{
      Primitive::Cmux, Spread::ByLane, [](const model::Parameters &p) {
        return model::cmuxCost(p.ring, p.selectors->gadget);
      }};

  static Work work(uint32_t lanes, uint64_t cmuxes, uint32_t slots) {
    return {
        .lanes = lanes,
        .steps = {{{&cmux, lanes * cmuxes}}},
        .needs = {.selectorGadget = cmuxes > 0, .minPolynomialSize = slots}};
  }
  static Work work(const schema::Network &op, const Operation &operation) {
    return work(operation.lanes, op.cmuxes()->size(), op.slots());
  }

  /// A bound on every path through a network.
  struct Path {
    /// How many CMuxes it has, and how often it may meet one selector.
    uint32_t depth = 0, reuse = 1;
    /// A bound on what any of the selectors adds to a CMux.
    Variance selector{};
    /// How many of its CMuxes are on sums of selectors, of up to so many terms.
    uint32_t summed = 0, terms = 1;
    /// The share of its noise that other lanes or networks may gain as well.
    double repeated = 0;

    Variance variance() const {
      // Sums may have terms in common.
      double charge = model::cmuxTailCharge(depth, terms > 1 ? depth : reuse);
      Variance own = selector.times(charge);
      own[CmuxRounding] = depth;
      if (summed == 0)
        return own;
      // The first CMux has clear operands, whose noise it cannot multiply.
      model::SummedSelectorGain gain = model::summedSelectorGain(terms);
      return own.times(gain.own *
                       std::pow(gain.operands, std::min(summed, depth - 1)));
    }
  };

  /// Of one readout. `anyLeaf` is null if the network has no encrypted leaves.
  template <NoiseDomain D>
  static D::Noise noise(D &domain, const Path &path, const D::Noise *anyLeaf) {
    Variance all = path.variance();
    bool isAllRepeated = path.repeated >= 1;
    // Whatever the selector, a path's first CMux rounds equal leaves equally.
    Variance rounding = Variance::of(CmuxRounding, anyLeaf && !isAllRepeated);
    typename D::Noise own = domain.sum(
        terms<D>({{domain.sharedByAll(all), std::sqrt(path.repeated)},
                  {domain.sharedByAll(rounding)},
                  {domain.sharedByResults(all), double(!isAllRepeated)}}));
    return anyLeaf ? domain.sum(terms<D>({{*anyLeaf}, {own}})) : own;
  }

  static void setVariances(SourceVariances &sources, const Needs &,
                           const model::Parameters &p) {
    if (!p.selectors)
      return;
    sources[DirectSelector] = GivenSelector::varianceUnder(p);
    sources[CmuxRounding] =
        model::directCmuxVariance(p.ring, p.selectors->gadget).rounding;
  }

  static void verify(const schema::Network &op, BufferVerifier &buffers,
                     const model::Parameters &parameters) {
    require(parameters.selectors || op.cmuxes()->size() == 0,
            "the keys make no selectors");
    require(std::has_single_bit(op.slots()) &&
                op.slots() <= parameters.ring.polynomialSize,
            "its ", op.slots(), " slots do not divide the polynomial");
    requirePrecision(op.precision(), model::modulusLog);
    require(op.readouts()->size() > 0, "it has no readout");
    for (const schema::Readout &readout : structsOf(op.readouts()))
      buffers.write(readout.result(), {Kind::Lwe});
    for (const schema::View *selector : *op.selectors())
      if (buffers.read(*selector, Kind::Ggsw).summed)
        require(op.precision() == 1 && op.leaves()->size() == 0,
                "a sum of selectors needs a network of precision 1 with no "
                "leaves");
    for (const schema::View *leaf : *op.leaves())
      if (buffers
              .read(
                  *leaf,
                  buffers.typeOf(leaf->buffer(), {Kind::Glwe, Kind::Lwe}).kind)
              .kind == Kind::Lwe)
        require(op.slots() == 1, "an Lwe leaf needs a network of one slot");
    std::span begins = itemsOf(op.begin_of_lane());
    if (!begins.empty())
      requireCount(begins.size(), buffers.lanes(), "offsets into the values");
    verifyDiagram(op, begins.empty() ? 0 : std::ranges::max(begins));
  }

  /// The values of an edge's clear polynomial in one lane.
  static std::span<const uint16_t> clearValues(const schema::Network &op,
                                               const schema::Edge &edge,
                                               uint32_t lane) {
    if (edge.length() == 0)
      return {};
    std::span begins = itemsOf(op.begin_of_lane());
    size_t begin = edge.begin() + (begins.empty() ? 0 : begins[lane]);
    return itemsOf(op.values()).subspan(begin, edge.length());
  }

  /// That polynomial's coefficient of Y^position, continued with Y^slots = -1.
  static uint64_t clearCoefficient(const schema::Network &op,
                                   const schema::Edge &edge, uint32_t lane,
                                   uint32_t position) {
    uint32_t distance = position - edge.position();
    uint32_t index = distance & (op.slots() - 1);
    if (index >= edge.length())
      return 0;
    uint64_t phase =
        phaseOf(clearValues(op, edge, lane)[index], op.precision());
    return distance & op.slots() ? -phase : phase;
  }

  static void simulate(const schema::Network &op, const Lane &lane,
                       Simulator &simulator) {
    Pending pending;
    for (const schema::Readout &readout : structsOf(op.readouts()))
      lane[readout.result()][0] = read(op, readout, lane, simulator, pending);
  }

private:
  static void verifyDiagram(const schema::Network &op, uint64_t largestBegin) {
    int64_t nodes = op.leaves()->size();
    uint32_t turn = 2 * op.slots();
    auto verifyEdge = [&](const schema::Edge &edge) {
      require(edge.node() >= -1 && edge.node() < nodes, "node ", edge.node(),
              " is read before it is made");
      require(edge.rotation() < turn && edge.position() < turn &&
                  edge.length() <= op.slots(),
              "an edge's rotation, position or length exceeds the slots");
      require(edge.length() == 0 ||
                  largestBegin + edge.begin() + edge.length() <=
                      op.values()->size(),
              "an edge reads past the end of the values");
    };
    for (const schema::Cmux &node : structsOf(op.cmuxes())) {
      uint32_t selector = node.selector();
      requireBelow({&selector, 1}, op.selectors()->size(), "selector");
      verifyEdge(node.if_false());
      verifyEdge(node.if_true());
      ++nodes;
    }
    for (const schema::Readout &readout : structsOf(op.readouts())) {
      verifyEdge(readout.edge());
      require(readout.position() < turn, "a readout's position is ",
              readout.position(), ", of ", op.slots(), " slots");
    }
  }

  /// Coefficients that a readout has yet to follow: node, position and weight.
  using Pending = std::priority_queue<std::tuple<int32_t, uint32_t, uint64_t>>;

  /// The selectors are known here, so this follows one coefficient from the
  /// last node to the first. A selector m takes 1 - m of one edge and m of the
  /// other, so the path forks only at a sum that is no bit.
  static uint64_t read(const schema::Network &op,
                       const schema::Readout &readout, const Lane &lane,
                       Simulator &simulator, Pending &pending) {
    auto squareOf = [](int64_t integer) { return double(integer) * integer; };
    int64_t leaves = op.leaves()->size();
    uint32_t slots = op.slots();
    uint64_t phase = 0;
    double variance = 0;
    auto follow = [&](const schema::Edge &edge, uint32_t position,
                      uint64_t weight) {
      if (weight == 0)
        return;
      phase += weight * clearCoefficient(op, edge, lane.index, position);
      if (edge.node() >= 0)
        pending.emplace(edge.node(),
                        (position - edge.rotation()) & (2 * slots - 1), weight);
    };
    for (follow(readout.edge(), readout.position(), 1); !pending.empty();) {
      auto [node, position, weight] = pending.top();
      for (pending.pop(); !pending.empty() && get<0>(pending.top()) == node &&
                          get<1>(pending.top()) == position;
           pending.pop())
        weight += get<2>(pending.top());
      if (node < leaves) {
        const schema::View &leaf = *op.leaves()->Get(node);
        phase += (position & slots ? -weight : weight) *
                 (simulator.function.buffers[leaf.buffer()].kind == Kind::Lwe
                      ? lane[leaf][0]
                      : Packing::read(leaf, position % slots, slots, lane,
                                      simulator));
        continue;
      }
      const schema::Cmux &choice = *op.cmuxes()->Get(node - leaves);
      auto [message, ofSelector] = SimulatedSelector::load(
          lane[*op.selectors()->Get(choice.selector())]);
      // Even multiples of half a turn vanish, and only their noise is left.
      if (!simulator.isNoisy())
        message &= 1;
      variance +=
          squareOf(weight) *
          (ofSelector + squareOf(message) * simulator.sources[CmuxRounding]);
      follow(choice.if_false(), position, weight * (1 - message));
      follow(choice.if_true(), position, weight * message);
    }
    return phase + simulator.draw(variance);
  }
};

} // namespace lutsmith::ops
