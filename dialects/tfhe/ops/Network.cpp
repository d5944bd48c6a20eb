#include "dialects/tfhe/Cmuxes.h"
#include "dialects/tfhe/ops/Op.h"

namespace lutsmith::tfhe {

LogicalResult NetworkOp::verify() {
  if (getResults().empty())
    return emitOpError("needs a readout");
  uint32_t lanes = lanesOf(getResult(0));
  Checks checks(*this);
  checks
      .that(llvm::isPowerOf2_32(getSlots()) &&
                getSlots() <= model::maxPolynomialSize,
            "needs a power of two of slots, up to ", model::maxPolynomialSize)
      .that(getPrecision() >= 1 && getPrecision() <= model::modulusLog,
            "needs a precision from 1 to ", model::modulusLog)
      .views(getOperands(), getViews(), lanes)
      .count("integers of readouts", getNumResults() * readoutSize,
             getReadouts().size())
      .count("integers of CMuxes", getCmuxCount() * cmuxSize,
             getCmuxes().size())
      .lanes(getResults(), lanes)
      .that(getSlots() == 1 ||
                llvm::all_of(getLeaves().getTypes(), llvm::IsaPred<GlweType>),
            "has an LWE leaf, so it needs one slot")
      .that(llvm::none_of(getSelectors(), isSelectorSum) ||
                (getPrecision() == 1 && getLeaves().empty()),
            "reads a sum of selectors, so it needs precision 1 and no leaves");
  // Nodes count from -1, which is zero.
  int64_t nodes = getLeaves().size(), selectors = getSelectors().size();
  for (const Cmux &cmux : cmuxesOf(*this))
    checks.below("selector", int32_t(cmux.selector()), selectors)
        .below("edge to node - 1 =",
               {cmux.if_false().node() + 1, cmux.if_true().node() + 1},
               ++nodes);
  for (size_t i = 0; i < getReadouts().size(); i += readoutSize)
    checks.below("readout of node - 1 =", getReadouts()[i] + 1, nodes + 1);
  return checks;
}

ops::Work NetworkOp::work(const Keys &) {
  return ops::Network::work(lanesOf(getResult(0)), getCmuxCount(), getSlots());
}

void NetworkOp::propagateNoise(Propagation &noise) {
  SmallVector<noise::Lanes> leaves;
  for (size_t view = getSelectors().size(); Value leaf : getLeaves())
    leaves.push_back(noise.viewed(leaf, viewOf(getViews(), view++)));
  noise::Lanes anyLeaf = noise.anyOf(leaves);
  ops::Network::Path path = noise.paths.of(*this);
  if (noise::isOneCmux(*this) && noise.paths.mayRepeatAnother(*this))
    noise.tieToSelector(getSelectors()[0], viewOf(getViews(), 0));
  for (Value result : getResults())
    noise.define(result, ops::Network::noise(
                             noise, path, leaves.empty() ? nullptr : &anyLeaf));
}

void NetworkOp::write(ActionWriter &writer) {
  auto &action = writer.start<schema::NetworkT>();
  action.selectors = writer.views(getSelectors(), getViews());
  action.leaves = writer.views(getLeaves(), getViews(), getSelectors().size());
  action.slots = getSlots();
  llvm::append_range(action.cmuxes, cmuxesOf(*this));
  for (auto [index, result] : llvm::enumerate(getResults())) {
    auto readout = getReadouts().drop_front(index * readoutSize);
    action.readouts.emplace_back(edgeAt(readout), readout[edgeSize],
                                 writer.bufferOf(result));
  }
  action.precision = getPrecision();
  writer.copy(action.values, getValues());
  writer.copy(action.begin_of_lane, getBeginOfLane());
}

} // namespace lutsmith::tfhe
