// Evaluates a network's CMuxes in their stored order, which keeps few nodes
// alive. Each node is a whole Glwe, so its memory is reused once its last
// reader has run.
#include "runtime/backends/cpu/Kernels.h"
#include "runtime/core/arithmetic/Linear.h"
#include "runtime/core/leveled/Selectors.h"

namespace lutsmith::cpu {
namespace {

/// While a thread is idle, a window of consecutive CMuxes is reordered into
/// waves of independent ones. That keeps at most this many more nodes alive,
/// for each thread that can take part.
constexpr size_t windowPerThread = 64;

class NetworkLane {
public:
  NetworkLane(const schema::Network &network, const Lane &lane,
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

  void run(ThreadTeam &team) {
    for (size_t first = 0, end; first < cmuxes.size(); first = end) {
      size_t idle = team.idleMembers();
      size_t window = idle ? windowPerThread * (idle + 1) : 1;
      end = std::min(first + window, cmuxes.size());
      for (const Wave &wave : wavesOf(first, end)) {
        for (uint32_t index : wave)
          nodes[index] = spareNode();
        team.forEach(wave.size(), [&](size_t i) { select(wave[i]); });
        for (uint32_t index : wave) {
          release(cmuxes[index].if_false());
          release(cmuxes[index].if_true());
        }
      }
    }
    for (const schema::Readout &readout : structsOf(network.readouts()))
      read(readout);
  }

private:
  using Wave = std::vector<uint32_t>;
  using Node = Array<uint64_t>;

  /// Negative for a leaf or for zero.
  int64_t cmuxOf(const schema::Edge &edge) const {
    return edge.node() - leaves;
  }

  std::vector<Wave> wavesOf(int64_t first, int64_t end) const {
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

  void retain(const schema::Edge &edge) {
    if (cmuxOf(edge) >= 0)
      ++readers[cmuxOf(edge)];
  }

  void release(const schema::Edge &edge) {
    if (cmuxOf(edge) >= 0 && --readers[cmuxOf(edge)] == 0)
      spare.push_back(std::move(nodes[cmuxOf(edge)]));
  }

  Node spareNode() {
    if (spare.empty())
      return Node(crypto::glweSize(ring));
    Node node = std::move(spare.back());
    spare.pop_back();
    return node;
  }

  crypto::ConstGlwe sourceOf(const schema::Edge &edge) const {
    if (cmuxOf(edge) >= 0)
      return nodes[cmuxOf(edge)];
    const Node &own = embedded[edge.node()];
    return own.size() ? crypto::ConstGlwe(own)
                      : lane[*network.leaves()->Get(edge.node())];
  }

  /// An edge that only names a node is not copied into `scratch`.
  crypto::ConstGlwe follow(const schema::Edge &edge,
                           crypto::Glwe scratch) const {
    if (edge.node() < 0)
      std::ranges::fill(scratch, 0);
    else if (edge.rotation() == 0 && edge.length() == 0)
      return sourceOf(edge);
    else
      crypto::rotate(scratch, sourceOf(edge), edge.rotation() * slotWidth,
                     ring);
    std::span body = scratch.last(ring.polynomialSize);
    uint32_t position = edge.position(), slots = network.slots();
    uint32_t precision = network.precision();
    for (uint16_t value :
         ops::Network::clearValues(network, edge, lane.index)) {
      uint64_t phase = phaseOf(value, precision);
      body[(position & (slots - 1)) * slotWidth] +=
          position & slots ? -phase : phase;
      ++position;
    }
    return scratch;
  }

  crypto::ConstGgsw selectorOf(const schema::Cmux &cmux) const {
    return asGgsw(lane[*network.selectors()->Get(cmux.selector())]);
  }

  void select(uint32_t index) {
    thread_local crypto::Scratch<uint64_t> scratch;
    const schema::Cmux &cmux = cmuxes[index];
    crypto::Glwe result = nodes[index];
    // A network's selectors seldom fit in the cache together.
    crypto::ConstGgsw upcoming;
    if (index + 1 < cmuxes.size() &&
        cmuxes[index + 1].selector() != cmux.selector())
      upcoming = selectorOf(cmuxes[index + 1]);
    crypto::cmux(result, selectorOf(cmux), follow(cmux.if_false(), result),
                 follow(cmux.if_true(), scratch.take(result.size())), keys,
                 threadWorkspace(), upcoming);
  }

  void read(const schema::Readout &readout) const {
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

  const schema::Network &network;
  const Lane &lane;
  const crypto::EvaluationKeys &keys;
  model::Ring ring = keys.parameters.ring;
  std::span<const schema::Cmux> cmuxes = structsOf(network.cmuxes());
  int64_t leaves = network.leaves()->size();
  uint32_t slotWidth = ring.polynomialSize / network.slots();
  /// For each CMux: its result, and how many edges have yet to read that.
  std::vector<Node> nodes = std::vector<Node>(cmuxes.size());
  std::vector<uint32_t> readers = std::vector<uint32_t>(cmuxes.size());
  std::vector<Node> spare;
  /// For each leaf, if it is an Lwe.
  std::vector<Node> embedded;
};

} // namespace

void compute(const schema::Network &op, const Lane &lane,
             const Context &context) {
  NetworkLane(op, lane, context.keys).run(context.team);
}

} // namespace lutsmith::cpu
