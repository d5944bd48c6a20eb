#include "dialects/tfhe/noise/NetworkPaths.h"

#include "dialects/tfhe/Cmuxes.h"
#include "runtime/ops/CircuitBootstrap.h"
#include "runtime/ops/ClearSelector.h"
#include "runtime/ops/SelectorReuse.h"

using namespace mlir;
using namespace lutsmith::tfhe;

namespace lutsmith::noise {
namespace {

/// The most operands that are one and the same selector, in any lane.
uint32_t aliasesOf(NetworkOp op) {
  DenseMap<Value, SmallVector<ArrayRef<int32_t>>> viewsOfValue;
  for (auto [index, selector] : llvm::enumerate(op.getSelectors()))
    viewsOfValue[selector].push_back(viewOf(op.getViews(), index));
  uint32_t most = 1;
  for (const auto &[value, views] : viewsOfValue)
    for (uint32_t lane = 0; views.size() > 1 && lane < lanesOf(op.getResult(0));
         ++lane) {
      llvm::SmallDenseMap<int32_t, uint32_t> counts;
      for (ArrayRef<int32_t> view : views)
        most = std::max(most, ++counts[view.empty() ? lane : view[lane]]);
    }
  return most;
}

/// The longest path, and how often a path may meet one selector.
std::pair<uint32_t, uint32_t> pathsOf(NetworkOp op) {
  uint32_t depth = longestPath(op, [](size_t, const Cmux &) { return true; });
  int32_t leaves = op.getLeaves().size();
  std::vector<ops::CmuxLinks> links;
  for (const Cmux &cmux : cmuxesOf(op))
    links.push_back({cmux.selector(), cmux.if_false().node() - leaves,
                     cmux.if_true().node() - leaves});
  uint64_t repeats = ops::mostReuse(links);
  return {depth, std::min<uint64_t>(depth, repeats * aliasesOf(op))};
}

/// Lanes that share a selector, as whichever operands, may compute the same
/// ciphertexts, and so have the same noise.
bool lanesShareSelectors(NetworkOp op) {
  uint32_t lanes = lanesOf(op.getResult(0));
  DenseMap<Value, DenseMap<int32_t, uint32_t>> readers;
  for (auto [index, operand] : llvm::enumerate(op.getSelectors())) {
    ArrayRef<int32_t> view = viewOf(op.getViews(), index);
    if (view.empty() && operand.hasOneUse())
      continue;
    DenseMap<int32_t, uint32_t> &readerOfLane = readers[operand];
    for (uint32_t lane = 0; lane < lanes; ++lane)
      if (readerOfLane.try_emplace(view.empty() ? lane : view[lane], lane)
              .first->second != lane)
        return true;
  }
  return false;
}

bool isClear(Value selector) {
  return bool(selector.getDefiningOp<ClearSelectorOp>());
}

/// Clear selectors of one value are equal, so all networks share them.
bool readsClearSelector(NetworkOp op) {
  return llvm::any_of(op.getSelectors(), isClear);
}

/// The values that may be the very ciphertexts of others, as two composable
/// arguments may, and their sums.
DenseSet<Value> possibleCopies(func::FuncOp function, const Keys &keys) {
  DenseSet<Value> copies;
  if (keys.declared.boundary)
    copies.insert_range(function.getArguments());
  for (Operation &op : function.front()) {
    auto network = dyn_cast<NetworkOp>(op);
    if (isa<TakeOp, CarriedOp, NextTurnOp, ParameterOp, CallOp>(op) ||
        (network && readsClearSelector(network)) ||
        (isa<CombineOp, MapOp, ScaleOp, PackOp>(op) &&
         llvm::any_of(op.getOperands(),
                      [&](Value x) { return copies.contains(x); })))
      copies.insert_range(op.getResults());
  }
  return copies;
}

} // namespace

NetworkPaths::NetworkPaths(func::FuncOp function, const Keys &keys,
                           bool classic)
    : classic(classic), overlaps(overlapDepths(function)) {
  for (auto [selector, form] : givenSelectors(function))
    given[selector] = form;
  DenseSet<Value> copies = possibleCopies(function, keys);
  for (NetworkOp op : function.getOps<NetworkOp>())
    if (llvm::any_of(op.getLeaves(),
                     [&](Value x) { return copies.contains(x); }))
      onPossibleCopies.insert_range(op.getSelectors());
}

bool NetworkPaths::mayRepeatAnother(NetworkOp op) const {
  return !op.getLeaves().empty() &&
         llvm::any_of(op.getSelectors(), [&](Value selector) {
           return onPossibleCopies.contains(selector) && !selector.hasOneUse();
         });
}

/// A clear operand reads only a selector's body rows, and two networks may have
/// such operands in common. The trace leaves next to no noise there, but the
/// client's own encryption and a private key switch do.
bool NetworkPaths::sharesNoisyBodies(NetworkOp op) const {
  return llvm::any_of(op.getSelectors(), [&](Value operand) {
    bool isDirect = given.contains(operand) &&
                    given.at(operand) == ops::GivenSelector::Whole;
    return (isDirect || classic) && !operand.hasOneUse();
  });
}

ops::Variance NetworkPaths::varianceOf(Value selector) const {
  if (auto found = given.find(selector); found != given.end())
    return ops::GivenSelector::selectorVariance(found->second);
  if (isClear(selector))
    return ops::ClearSelector::selectorVariance();
  auto maker = selector.getDefiningOp<CircuitBootstrapOp>();
  SmallVector<model::Tap> taps =
      tapsOf(maker.getTaps(), cast<OpResult>(selector).getResultNumber());
  llvm::sort(taps);
  return ops::CircuitBootstrap::selectorVariance(
      model::extractionGain(taps, 1u << (maker.getPrecision() - 1)));
}

ops::Network::Path NetworkPaths::of(NetworkOp op) const {
  ops::Network::Path path;
  std::tie(path.depth, path.reuse) = pathsOf(op);
  for (Value operand : op.getSelectors()) {
    auto sum = operand.getDefiningOp<SelectorSumOp>();
    ValueRange terms = sum ? ValueRange(sum.getTerms()) : ValueRange(operand);
    for (Value term : terms)
      path.selector.raiseTo(varianceOf(term));
    path.terms = std::max<uint32_t>(path.terms, terms.size());
  }
  if (path.terms > 1)
    path.summed = longestPath(op, [&](size_t, const Cmux &cmux) {
      return bool(
          op.getSelectors()[cmux.selector()].getDefiningOp<SelectorSumOp>());
    });
  // Sums may have terms in common with other networks.
  bool isShared = path.terms > 1 || readsClearSelector(op) ||
                  (mayRepeatAnother(op) && !isOneCmux(op)) ||
                  sharesNoisyBodies(op) || lanesShareSelectors(op);
  path.repeated =
      isShared ? 1 : double(overlaps.lookup(op)) / std::max(path.depth, 1u);
  return path;
}

} // namespace lutsmith::noise
