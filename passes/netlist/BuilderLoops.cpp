// The builder's nodes at the two ends of a loop.
#include "passes/netlist/Builder.h"

namespace lutsmith::plan {

Wire Builder::carried(const Wire &initial, Loop loop, Interval range,
                      unsigned precision, uint32_t lanes, bool clear) {
  bool refreshes = isCautious() && !isPlain(initial);
  NodeId operand = materialise(
      refreshes ? refreshAlone(initial) : widen(initial, precision), lanes);
  if (clear && !(*this)[operand].plain)
    throw Unsuitable("a loop's counter was computed under encryption");
  Node node{Carried{operand, loop}, range, lanes};
  node.limit = precision;
  node.plain = clear;
  node.depth = (*this)[operand].depth;
  node.gain = node.inherited = !clear;
  return {append(std::move(node)), range};
}

Wire Builder::nextTurn(const Wire &carried, const Wire &value) {
  // A copy, since emitting moves the nodes.
  Node node = (*this)[carried.terms[0].node];
  if (node.plain && !isPlain(value))
    throw Unsuitable("a loop's counter was computed under encryption");
  auto inherits = [&](const Wire &x) {
    return llvm::any_of(
        x.terms, [&](Term term) { return (*this)[term.node].inherited; });
  };
  Wire next = value;
  if (isCautious() && !isPlain(next))
    next = refreshAlone(next);
  else if (inherits(next) || limit(next) < node.limit ||
           profile[Setting::RefreshPorts])
    next = isPlain(next) ? widen(next, node.limit) : refresh(next);
  NodeId operand = materialise(next, node.lanes);
  node.action = NextTurn{carried.terms[0].node, operand};
  node.depth = std::max(node.depth, (*this)[operand].depth);
  node.gain = (*this)[operand].gain;
  node.inherited = 0;
  return {append(node), node.range};
}

} // namespace lutsmith::plan
