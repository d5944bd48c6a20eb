#include "passes/analysis/NoisePaths.h"

#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;
using namespace lutsmith::tfhe;

namespace lutsmith::noise {
namespace {

using parameters::Noise;
using Given = DenseMap<Value, bool>;

/// The most CMuxes on one path, of those whose selector `counts`.
uint32_t longestPath(NetworkOp op, function_ref<bool(int32_t)> counts) {
  // Entry 0 is the node -1.
  std::vector<uint32_t> lengths(op.getLeaves().size() + 1);
  for (ArrayRef<int32_t> cmux = op.getCmuxes(); !cmux.empty();
       cmux = cmux.drop_front(NetworkOp::cmuxSize))
    lengths.push_back(std::max(lengths[cmux[1] + 1],
                               lengths[cmux[1 + NetworkOp::edgeSize] + 1]) +
                      counts(cmux[0]));
  return *llvm::max_element(lengths);
}

/// Those that some path meets twice.
llvm::SmallBitVector recurringSelectors(NetworkOp op) {
  llvm::SmallBitVector recurring(op.getSelectors().size());
  std::vector below(op.getLeaves().size() + 1, recurring);
  for (ArrayRef<int32_t> cmux = op.getCmuxes(); !cmux.empty();
       cmux = cmux.drop_front(NetworkOp::cmuxSize)) {
    below.push_back(below[cmux[1] + 1] |
                    below[cmux[1 + NetworkOp::edgeSize] + 1]);
    if (below.back().test(cmux[0]))
      recurring.set(cmux[0]);
    below.back().set(cmux[0]);
  }
  return recurring;
}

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
  uint32_t depth = longestPath(op, [](int32_t) { return true; }), repeats = 1;
  llvm::SmallBitVector recurring = recurringSelectors(op);
  for (int32_t selector : recurring.set_bits())
    repeats = std::max(repeats, longestPath(op, [&](int32_t other) {
                         return other == selector;
                       }));
  return {depth, std::min(depth, repeats * aliasesOf(op))};
}

/// Lanes that share a selector may compute the same ciphertexts, and so have
/// the same noise. So may two networks that share a direct selector: all of its
/// noise can come from a clear operand that both have.
bool sharesSelectors(NetworkOp op, const Given &given) {
  for (auto [index, operand] : llvm::enumerate(op.getSelectors())) {
    ArrayRef<int32_t> view = viewOf(op.getViews(), index);
    bool isDirect = given.contains(operand) && !given.at(operand);
    if (DenseSet<int32_t>(view.begin(), view.end()).size() < view.size() ||
        (isDirect && !operand.hasOneUse()))
      return true;
  }
  return false;
}

/// Of a path whose CMuxes are all on selectors like this one.
Noise pathOn(Value selector, uint32_t depth, uint32_t reuse,
             const Given &given) {
  if (auto found = given.find(selector); found != given.end())
    return Noise::ofGivenSelectors(depth, reuse, found->second);
  auto maker = selector.getDefiningOp<CircuitBootstrapOp>();
  SmallVector<model::Tap> taps =
      tapsOf(maker.getTaps(), cast<OpResult>(selector).getResultNumber());
  llvm::sort(taps);
  return Noise::ofNetwork(
      depth, reuse,
      model::extractionGain(taps, 1u << (maker.getPrecision() - 1)));
}

} // namespace

PathNoise pathNoiseOf(NetworkOp op, const Given &given) {
  auto [depth, reuse] = pathsOf(op);
  SmallVector<Value> selectors;
  uint32_t terms = 1;
  for (Value operand : op.getSelectors())
    if (auto sum = operand.getDefiningOp<SelectorSumOp>()) {
      llvm::append_range(selectors, sum.getTerms());
      terms = std::max(terms, sum->getNumOperands());
    } else {
      selectors.push_back(operand);
    }
  // Sums may have terms in common, with each other and with other networks.
  bool hasSums = terms > 1;
  Noise path;
  for (Value selector : selectors)
    path.raiseTo(pathOn(selector, depth, hasSums ? depth : reuse, given));
  if (!hasSums)
    return {path, depth, sharesSelectors(op, given)};

  uint32_t summed = longestPath(op, [&](int32_t index) {
    return bool(op.getSelectors()[index].getDefiningOp<SelectorSumOp>());
  });
  Noise amplified;
  amplified.add(path, parameters::summedPathGain(terms, summed, depth));
  return {amplified, depth, true};
}

} // namespace lutsmith::noise
