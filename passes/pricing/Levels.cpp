#include "passes/pricing/Layout.h"

#include "passes/parameters/Levels.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace lutsmith::plan {

static llvm::SmallVector<NodeId> nodesOf(const auto &reads) {
  return llvm::map_to_vector(reads, [](const auto &x) { return x.node; });
}

std::vector<parameters::Level> levelsOf(const Layout &layout,
                                        unsigned threads) {
  parameters::Dependences graph;
  NodeId id = 0;
  auto add = llvm::makeVisitor(
      [&](const Input &) { graph.addOp({}); },
      [&](const GivenSelector &) { graph.addOp({}); },
      [&](const Constant &) { graph.addOp({}); },
      [&](const Map &map) { graph.addOp(map.operands); },
      [&](const Product &x) { graph.addOp({x.operand, x.factor}); },
      [&](const Take &take) { graph.addOp({take.operand, take.index}); },
      [&](const Carried &carried) {
        graph.addEntry(carried.initial, carried.loop.number,
                       carried.loop.turns);
      },
      [&](const NextTurn &next) { graph.addExit(next.carried, next.value); },
      [&](const Parameter &x) { graph.addToRoutine(x.routine, {}); },
      [&](const Yield &x) { graph.addToRoutine(x.routine, x.value); },
      [&](const Call &x) { graph.addCall(x.routine->number, x.arguments); },
      [&](const Returned &returned) { graph.addOp(returned.call); },
      [&](const TensorProduct &both) { graph.addOp({both.left, both.right}); },
      [&](const Packing &packing) { graph.addOp(packing.operands); },
      [&](const Readout &readout) { graph.addOp(readout.network); },
      [&](const Sum &sum) { graph.addOp(nodesOf(sum.input.terms)); },
      [&](const SelectorSum &sum) { graph.addOp(nodesOf(sum.terms)); },
      [&](const Network &network) {
        auto operands = nodesOf(network.leaves);
        for (uint32_t index : *layout.shapes.at(id).selectors)
          operands.push_back(network.selectors[index].node);
        graph.addOp(operands);
      },
      [&](const Lookup &lookup) {
        if (layout[id].plain)
          return graph.addOp(lookup.input);
        const Rotation &rotation = layout.rotationOf(id);
        // The first lookup stands for the rotation, and the others read it.
        if (NodeId first = rotation.outputs[0].use.node; first != id)
          return graph.addOp(first);
        graph.addRotation(lookup.input, layout.kindOf(rotation).key,
                          layout[id].lanes);
      },
      [&](const EncryptedLookup &encrypted) {
        auto group = layout.sharedLookups.lookup(id);
        graph.addRotation(
            {encrypted.index, encrypted.table}, layout.kindOf(layout[id]).key,
            !group || group->front() == id ? layout[id].lanes : 0);
      },
      [&](const ClearSelectors &selectors) { graph.addOp(selectors.input); },
      [&](const Selectors &selectors) {
        graph.addRotation(selectors.input, layout.kindOf(layout[id]).key,
                          layout[id].lanes);
      });
  for (; id < layout.netlist.nodes.size(); ++id)
    if (layout.precisions[id])
      std::visit(add, layout[id].action);
    else
      graph.addOp({});
  return graph.levels(threads);
}

} // namespace lutsmith::plan
