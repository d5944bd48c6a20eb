// Evaluates a network's CMuxes in their stored order, which keeps few nodes
// alive. Each node is a whole Glwe, so its memory is reused once its last
// reader has run.
#pragma once

#include "runtime/backends/cpu/Kernels.h"

namespace lutsmith::cpu {

class NetworkLane {
public:
  NetworkLane(const schema::Network &network, const Lane &lane,
              const crypto::EvaluationKeys &keys);

  /// Takes all the CMuxes, and writes the results.
  void run(ThreadTeam &team);

  // The same, a CMux at a time.

  bool isDone() const { return next == cmuxes.size(); }
  const schema::View &nextView() const { return viewOf(next); }
  crypto::ConstGgsw nextSelector() const { return selectorOf(next); }
  /// `upcoming` is fetched into the cache meanwhile.
  void step(crypto::ConstGgsw upcoming);
  /// Writes the results, and frees the nodes.
  void finish();

private:
  using Wave = std::vector<uint32_t>;
  using Node = Array<uint64_t>;

  /// Negative for a leaf or for zero.
  int64_t cmuxOf(const schema::Edge &edge) const {
    return edge.node() - leaves;
  }
  const schema::View &viewOf(uint32_t cmux) const {
    return *network.selectors()->Get(cmuxes[cmux].selector());
  }
  crypto::ConstGgsw selectorOf(uint32_t cmux) const {
    return asGgsw(lane[viewOf(cmux)]);
  }

  std::vector<Wave> wavesOf(int64_t first, int64_t end) const;
  void retain(const schema::Edge &edge);
  void releaseOperands(uint32_t cmux);
  Node spareNode();
  crypto::ConstGlwe sourceOf(const schema::Edge &edge) const;
  /// An edge that only names a node is not copied into `scratch`.
  crypto::ConstGlwe follow(const schema::Edge &edge,
                           crypto::Glwe scratch) const;
  void addClearValues(std::span<uint64_t> body, const schema::Edge &edge,
                      bool negates = false) const;
  void select(uint32_t cmux, crypto::ConstGgsw upcoming);

  const schema::Network &network;
  const Lane lane;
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
  uint32_t next = 0;
};

} // namespace lutsmith::cpu
