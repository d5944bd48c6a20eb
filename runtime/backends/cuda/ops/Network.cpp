// A network's CMuxes run in waves of independent ones. Each node is a whole
// Glwe, so only a window of consecutive CMuxes is reordered, and a node's
// memory serves a later wave once its last reader has run.
#include "runtime/backends/cuda/Lanes.h"

#include <queue>

namespace lutsmith::cuda {
namespace {

class QueuedNetwork {
public:
  QueuedNetwork(const schema::Network &network, const Lane &lane, Steps &steps)
      : network(network), lane(lane), steps(steps) {
    for (const schema::Cmux &cmux : cmuxes)
      for (const schema::Edge &edge : {cmux.if_false(), cmux.if_true()})
        if (Node *node = nodeOf(edge))
          ++node->readers;
    for (const schema::Readout &readout : structsOf(network.readouts()))
      if (Node *node = nodeOf(readout.edge()))
        ++node->readers;
  }

  void run() {
    constexpr size_t window = 1024;
    Wave first = 0, end = 0;
    for (size_t index = 0; index < cmuxes.size(); ++index) {
      if (index % window == 0)
        first = end;
      end = std::max(end, select(cmuxes[index], nodes[index], first) + 1);
    }
    for (const schema::Readout &readout : structsOf(network.readouts()))
      read(readout);
  }

private:
  struct Node {
    Words glwe;
    /// The waves from which it can be read, and from which nothing reads it.
    Wave ready = 0, unread = 0;
    uint32_t readers = 0;
  };

  /// Null for a leaf or for zero.
  Node *nodeOf(const schema::Edge &edge) {
    int64_t index = edge.node() - int64_t{network.leaves()->size()};
    return index < 0 ? nullptr : &nodes[index];
  }

  Operand operandOf(const schema::Edge &edge) {
    uint32_t shift = edge.rotation() * slotWidth;
    if (edge.node() < 0)
      return {};
    if (Node *node = nodeOf(edge))
      return {node->glwe, false, shift};
    std::span leaf = lane[*network.leaves()->Get(edge.node())];
    return {addressOf(leaf), sizeOf(leaf) == crypto::lweSize(steps.ring),
            shift};
  }

  Cmux::Edge edgeOf(const schema::Edge &edge) {
    if (edge.length() == 0)
      return {operandOf(edge)};
    std::span all = itemsOf(network.values());
    size_t begin = ops::Network::clearValues(network, edge, lane.index).data() -
                   all.data();
    return {operandOf(edge), steps.queue.copyOfConstant(all) + begin,
            edge.length(), edge.position()};
  }

  Words freeAt(Wave wave) {
    if (spare.empty() || spare.top().first > wave)
      return steps.newGlwe();
    Words glwe{spare.top().second};
    spare.pop();
    return glwe;
  }

  /// Returns its wave, which is `wave` or later.
  Wave select(const schema::Cmux &cmux, Node &result, Wave wave) {
    std::array operands{nodeOf(cmux.if_false()), nodeOf(cmux.if_true())};
    for (const Node *node : operands)
      wave = std::max(wave, node ? node->ready : 0);
    result.glwe = freeAt(wave);
    result.ready = wave + 1;
    steps.waves.add(
        wave, Cmux{result.glwe, edgeOf(cmux.if_false()), edgeOf(cmux.if_true()),
                   network.slots(), network.precision(), false,
                   gadgetOf(steps.parameters.selectors->gadget),
                   addressOf<Complex>(
                       lane[*network.selectors()->Get(cmux.selector())])});
    for (Node *node : operands)
      if (node) {
        node->unread = std::max(node->unread, wave + 1);
        if (--node->readers == 0)
          spare.emplace(node->unread, node->glwe.bits);
      }
    return wave;
  }

  void read(const schema::Readout &readout) {
    uint64_t bias = ops::Network::clearCoefficient(
        network, readout.edge(), lane.index, readout.position());
    steps.sampleExtract(Waves::ended, addressOf(lane[readout.result()]),
                        operandOf(readout.edge()),
                        readout.position() * slotWidth, bias);
  }

  using Spare = std::pair<Wave, uintptr_t>;

  const schema::Network &network;
  const Lane &lane;
  Steps &steps;
  std::span<const schema::Cmux> cmuxes = structsOf(network.cmuxes());
  uint32_t slotWidth = steps.ring.polynomialSize / network.slots();
  std::vector<Node> nodes = std::vector<Node>(cmuxes.size());
  std::priority_queue<Spare, std::vector<Spare>, std::greater<>> spare;
};

} // namespace

void enqueue(const schema::Network &op, const Lane &lane, Steps &steps) {
  QueuedNetwork(op, lane, steps).run();
}

} // namespace lutsmith::cuda
