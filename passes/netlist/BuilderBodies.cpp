// The builder's nodes at the two ends of a loop's body, and of a routine's.
#include "passes/netlist/Builder.h"

namespace lutsmith::plan {

static Node receiverOf(Action action, Interval range, unsigned precision,
                       uint32_t lanes, bool clear) {
  Node node{std::move(action), range, lanes};
  node.limit = precision;
  node.plain = clear;
  node.gain = node.inherited = !clear;
  return node;
}

NodeId Builder::enterBody(const Wire &value, const Node &receiver) {
  if (receiver.plain && !isPlain(value))
    throw Unsuitable("a clear value was computed under encryption");
  bool refreshes = isCautious() && !isPlain(value);
  return materialise(refreshes ? refreshAlone(value)
                               : widen(value, receiver.limit),
                     receiver.lanes);
}

NodeId Builder::leaveBody(const Wire &value, const Node &receiver) {
  bool inherits = llvm::any_of(
      value.terms, [&](Term term) { return (*this)[term.node].inherited; });
  bool refreshes = !isCautious() && !isPlain(value) &&
                   (inherits || limit(value) < receiver.limit ||
                    profile[Setting::RefreshPorts]);
  return enterBody(refreshes ? refresh(value) : value, receiver);
}

Wire Builder::carried(const Wire &initial, Loop loop, Interval range,
                      unsigned precision, uint32_t lanes, bool clear) {
  Node node = receiverOf(Carried(), range, precision, lanes, clear);
  NodeId operand = enterBody(initial, node);
  node.action = Carried{operand, loop};
  node.depth = (*this)[operand].depth;
  return {append(std::move(node)), range};
}

Wire Builder::nextTurn(const Wire &carried, const Wire &value) {
  // A copy, since emitting moves the nodes.
  Node node = (*this)[carried.terms[0].node];
  NodeId operand = leaveBody(value, node);
  node.action = NextTurn{carried.terms[0].node, operand};
  node.depth = std::max(node.depth, (*this)[operand].depth);
  node.gain = (*this)[operand].gain;
  node.inherited = 0;
  return {append(node), node.range};
}

Wire Builder::parameter(Routine &routine, Interval range, unsigned precision,
                        uint32_t lanes, bool clear) {
  routine.parameters.push_back(append(
      receiverOf(Parameter{routine.number}, range, precision, lanes, clear)));
  return {routine.parameters.back(), range};
}

void Builder::yield(Routine &routine, const Wire &value, unsigned precision,
                    uint32_t lanes) {
  Node node =
      receiverOf(Yield(), value.range, precision, lanes, isPlain(value));
  NodeId operand = leaveBody(value, node);
  node.action = Yield{routine.number, operand};
  node.depth = (*this)[operand].depth;
  node.gain = (*this)[operand].gain;
  node.inherited = 0;
  routine.yields.push_back(append(std::move(node)));
}

NodeId Builder::call(std::shared_ptr<const Routine> routine,
                     llvm::ArrayRef<Wire> arguments) {
  Call call{routine, {}};
  for (auto [argument, parameter] :
       llvm::zip_equal(arguments, routine->parameters))
    call.arguments.push_back(enterBody(argument, Node((*this)[parameter])));
  Node node{call, {}, 1};
  for (NodeId id : llvm::concat<const NodeId>(call.arguments, routine->yields))
    node.depth = std::max(node.depth, (*this)[id].depth + 1);
  return append(std::move(node));
}

Wire Builder::returned(NodeId call, NodeId yield) {
  Node node = (*this)[yield];
  node.action = Returned{call, yield};
  node.depth = (*this)[call].depth;
  return Wire(append(node), node.range).within(node.range);
}

} // namespace lutsmith::plan
