// The part of the simulation that makes selectors without a rotation, and that
// reads networks by them.
#include "runtime/executor/SimulatedSelector.h"
#include "runtime/executor/Simulation.h"
#include "runtime/executor/Tables.h"

namespace lutsmith::executor {

void Simulation::lift(const Slice &slice) {
  const Buffers &buffers = *slice.buffers;
  const schema::Lift &lift = *slice.operation->stored->action_as_Lift();
  auto [baseLog, levels] = parameters.selectors->gadget;
  for (uint32_t lane = slice.first; lane < slice.end; ++lane) {
    auto phaseAt = [&](uint32_t level) {
      return buffers[lift.operands()->Get(level)][lane][0];
    };
    bool bit = messageOf(phaseAt(0), baseLog);
    double squares = 0;
    for (uint32_t level = 0; level < levels; ++level) {
      int64_t error = phaseAt(level) - phaseOf(bit, baseLog * (level + 1));
      squares += std::pow(std::ldexp(error, -64), 2);
    }
    if (!isNoisy() && squares > 0)
      fail<std::runtime_error>("operation ", slice.operation->index, ", lane ",
                               lane,
                               ": the operands are not the multiples of one "
                               "bit; the program is faulty");
    setSelector(buffers[lift.result()][lane], bit, cmuxVariance,
                squares / levels);
  }
}

void Simulation::placeSelectors(const format::Port &port,
                                Buffers &buffers) const {
  uint32_t lanes = port.layout.elementCount();
  for (size_t limb = 0; limb < port.buffers.size(); ++limb) {
    if (!port.layout.limbs[limb].selector)
      continue;
    Buffer &buffer = buffers[port.buffers[limb]];
    Buffer phases = std::exchange(
        buffer, allocate({schema::BufferKind::Ggsw, lanes}, 0, lanes));
    for (uint32_t lane = 0; lane < lanes; ++lane)
      setSelector(buffer[lane], messageOf(phases[lane][0], 1),
                  directCmuxVariance, 0);
  }
}

void Simulation::sumSelectors(const Slice &slice) {
  const Buffers &buffers = *slice.buffers;
  const auto &sum = *slice.operation->stored->action_as_SelectorSum();
  for (uint32_t lane = slice.first; lane < slice.end; ++lane) {
    uint64_t message = 0, sign = -1;
    double variance = 0;
    for (const schema::View *operand : *sum.operands()) {
      std::span term = buffers.viewed(*operand, lane);
      message += (sign = -sign) * term[Message];
      variance += keysVarianceOf(term);
    }
    setSelector(buffers[sum.result()][lane], message, variance);
  }
}

uint64_t Simulation::leafCoefficient(const schema::Network &network,
                                     uint32_t leaf, uint32_t position,
                                     uint32_t lane, const Buffers &buffers) {
  uint32_t slots = network.slots();
  uint64_t phase = coefficient(
      *network.leaves()->Get(leaf), lane,
      position % slots * (parameters.ring.polynomialSize / slots), buffers);
  return position & slots ? -phase : phase;
}

/// Sums all the shares of one coefficient.
Simulation::Share Simulation::takeLastShare() {
  Share last{shares.front().node, shares.front().position, 0};
  while (!shares.empty() && shares.front().node == last.node &&
         shares.front().position == last.position) {
    last.weight += shares.front().weight;
    std::ranges::pop_heap(shares);
    shares.pop_back();
  }
  return last;
}

// The selectors are known here, so this follows one coefficient from the last
// node to the first. A selector m takes 1 - m of one edge and m of the other,
// so the path forks only at a sum that is no bit.
uint64_t Simulation::read(const schema::Network &network,
                          const schema::Readout &readout, uint32_t lane,
                          const Buffers &buffers) {
  int64_t leaves = network.leaves()->size();
  uint64_t phase = 0;
  double variance = 0;
  auto follow = [&](const schema::Edge &edge, uint32_t position,
                    uint64_t weight) {
    if (weight == 0)
      return;
    phase += weight * clearCoefficient(network, edge, lane, position);
    if (edge.node() < 0)
      return;
    shares.push_back({edge.node(),
                      (position - edge.rotation()) & (2 * network.slots() - 1),
                      weight});
    std::ranges::push_heap(shares);
  };
  for (follow(readout.edge(), readout.position(), 1); !shares.empty();) {
    auto [node, position, weight] = takeLastShare();
    if (node < leaves) {
      phase += weight * leafCoefficient(network, node, position, lane, buffers);
      continue;
    }
    const schema::Cmux &cmux = *network.cmuxes()->Get(node - leaves);
    std::span selector =
        buffers.viewed(*network.selectors()->Get(cmux.selector()), lane);
    // Even multiples of half a turn vanish, and only their noise is left.
    uint64_t message = isNoisy() ? selector[Message] : selector[Message] & 1;
    variance +=
        squareOf(weight) * (keysVarianceOf(selector) +
                            squareOf(message) * directCmuxVariance.rounding);
    follow(cmux.if_false(), position, weight * (1 - message));
    follow(cmux.if_true(), position, weight * message);
  }
  return phase + noise(variance);
}

void Simulation::network(const Slice &slice) {
  const Buffers &buffers = *slice.buffers;
  const auto &network = *slice.operation->stored->action_as_Network();
  for (const schema::Readout &readout : structsOf(network.readouts()))
    for (uint32_t lane = slice.first; lane < slice.end; ++lane)
      buffers[readout.result()][lane][0] =
          read(network, readout, lane, buffers);
}

} // namespace lutsmith::executor
