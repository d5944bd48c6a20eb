#include "runtime/backends/cpu/ops/NetworkLane.h"

#include "runtime/core/arithmetic/Linear.h"
#include "runtime/core/leveled/Selectors.h"

namespace lutsmith::cpu {

/// While a thread is idle, a window of consecutive CMuxes is reordered into
/// waves of independent ones. That keeps at most this many more nodes alive,
/// for each thread that can take part.
static constexpr size_t windowPerThread = 64;

NetworkLane::NetworkLane(const schema::Network &network, const Lane &lane,
                         const crypto::EvaluationKeys &keys)
    : network(network), lane(lane), keys(keys) {
  for (const schema::Cmux &cmux : cmuxes) {
    retain(cmux.if_false());
    retain(cmux.if_true());
  }
  for (const schema::Readout &readout : structsOf(network.readouts()))
    retain(readout.edge());
  for (const schema::View *leaf : *network.leaves()) {
    bool isLwe = lane[*leaf].size() == crypto::lweSize(ring);
    Node &own = embedded.emplace_back(isLwe ? crypto::glweSize(ring) : 0);
    if (isLwe)
      crypto::embed(own, lane[*leaf], ring);
  }
}

void NetworkLane::run(ThreadTeam &team) {
  // A network's selectors seldom fit in the cache together.
  auto upcomingAfter = [&](uint32_t index) {
    bool changes = index + 1 < cmuxes.size() &&
                   cmuxes[index + 1].selector() != cmuxes[index].selector();
    return changes ? selectorOf(index + 1) : crypto::ConstGgsw();
  };
  while (!isDone()) {
    size_t idle = team.idleMembers(), first = next;
    size_t window = idle ? windowPerThread * (idle + 1) : 1;
    next = std::min(first + window, cmuxes.size());
    for (const Wave &wave : wavesOf(first, next)) {
      for (uint32_t index : wave)
        nodes[index] = spareNode();
      team.forEach(wave.size(),
                   [&](size_t i) { select(wave[i], upcomingAfter(wave[i])); });
      for (uint32_t index : wave)
        releaseOperands(index);
    }
  }
  finish();
}

void NetworkLane::step(crypto::ConstGgsw upcoming) {
  nodes[next] = spareNode();
  select(next, upcoming);
  releaseOperands(next++);
}

std::vector<NetworkLane::Wave> NetworkLane::wavesOf(int64_t first,
                                                    int64_t end) const {
  std::vector<Wave> waves;
  std::vector<size_t> waveOf;
  auto readyAt = [&](const schema::Edge &edge) {
    return cmuxOf(edge) < first ? 0 : waveOf[cmuxOf(edge) - first] + 1;
  };
  for (int64_t index = first; index < end; ++index) {
    waveOf.push_back(std::max(readyAt(cmuxes[index].if_false()),
                              readyAt(cmuxes[index].if_true())));
    waves.resize(std::max(waves.size(), waveOf.back() + 1));
    waves[waveOf.back()].push_back(index);
  }
  return waves;
}

void NetworkLane::retain(const schema::Edge &edge) {
  if (cmuxOf(edge) >= 0)
    ++readers[cmuxOf(edge)];
}

void NetworkLane::releaseOperands(uint32_t cmux) {
  for (int64_t operand :
       {cmuxOf(cmuxes[cmux].if_false()), cmuxOf(cmuxes[cmux].if_true())})
    if (operand >= 0 && --readers[operand] == 0)
      spare.push_back(std::move(nodes[operand]));
}

NetworkLane::Node NetworkLane::spareNode() {
  if (spare.empty())
    return Node(crypto::glweSize(ring));
  Node node = std::move(spare.back());
  spare.pop_back();
  return node;
}

crypto::ConstGlwe NetworkLane::sourceOf(const schema::Edge &edge) const {
  if (cmuxOf(edge) >= 0)
    return nodes[cmuxOf(edge)];
  const Node &own = embedded[edge.node()];
  return own.size() ? crypto::ConstGlwe(own)
                    : lane[*network.leaves()->Get(edge.node())];
}

crypto::ConstGlwe NetworkLane::follow(const schema::Edge &edge,
                                      crypto::Glwe scratch) const {
  if (edge.node() < 0)
    std::ranges::fill(scratch, 0);
  else if (edge.rotation() == 0 && edge.length() == 0)
    return sourceOf(edge);
  else
    crypto::rotate(scratch, sourceOf(edge), edge.rotation() * slotWidth, ring);
  addClearValues(scratch.last(ring.polynomialSize), edge);
  return scratch;
}

void NetworkLane::addClearValues(std::span<uint64_t> body,
                                 const schema::Edge &edge, bool negates) const {
  uint32_t slots = network.slots();
  uint32_t position = edge.position() + negates * slots;
  uint32_t precision = network.precision();
  for (uint16_t value : ops::Network::clearValues(network, edge, lane.index)) {
    uint64_t phase = phaseOf(value, precision);
    body[(position & (slots - 1)) * slotWidth] +=
        position & slots ? -phase : phase;
    ++position;
  }
}

void NetworkLane::select(uint32_t cmux, crypto::ConstGgsw upcoming) {
  thread_local crypto::Scratch<uint64_t> scratch;
  crypto::Glwe result = nodes[cmux];
  const schema::Edge &ifFalse = cmuxes[cmux].if_false(),
                     &ifTrue = cmuxes[cmux].if_true();
  crypto::ConstGlwe base = follow(ifFalse, result);
  if (ifFalse.node() != ifTrue.node() ||
      (ifFalse.node() >= 0 && ifFalse.rotation() != ifTrue.rotation()))
    return crypto::cmux(result, selectorOf(cmux), base,
                        follow(ifTrue, scratch.take(result.size())), keys,
                        threadWorkspace(), upcoming);
  std::span difference = scratch.take(ring.polynomialSize);
  std::ranges::fill(difference, 0);
  addClearValues(difference, ifTrue);
  addClearValues(difference, ifFalse, /*negates=*/true);
  crypto::cmuxOfBodies(result, selectorOf(cmux), base, difference,
                       network.precision(), keys, threadWorkspace(), upcoming);
}

void NetworkLane::finish() {
  for (const schema::Readout &readout : structsOf(network.readouts())) {
    const schema::Edge &edge = readout.edge();
    crypto::Lwe result = lane[readout.result()];
    uint32_t position =
        (readout.position() - edge.rotation()) % (2 * network.slots());
    if (edge.node() < 0)
      std::ranges::fill(result, 0);
    else
      crypto::sampleExtract(result, sourceOf(edge), position * slotWidth, ring);
    result.back() += ops::Network::clearCoefficient(network, edge, lane.index,
                                                    readout.position());
  }
  nodes.clear();
  spare.clear();
}

void compute(const schema::Network &op, const Lane &lane,
             const Context &context) {
  NetworkLane(op, lane, context.keys).run(context.team);
}

} // namespace lutsmith::cpu
