#include "passes/pricing/QuietKeys.h"

namespace lutsmith::plan {
namespace {

constexpr unsigned quietestKey = 1, middleKey = 2;
/// With coarser results alone, a gadget of two levels serves all.
constexpr unsigned finestUsualPrecision = 10;
/// log2 of the amplification that one level bears at 2^-128, two levels, and so
/// on. From model::rotationVariance, at kN = 2048.
constexpr std::array borneLogs{21, 34, 41, 46, 48};
constexpr unsigned mostLevels = borneLogs.size() + 1;

/// A node's variance, times its entry, must stay under a bound that is the same
/// for all.
std::vector<double> amplificationsOf(const Layout &layout) {
  const std::vector<unsigned> &precisions = layout.precisions;
  std::vector<double> all(precisions.size());
  auto ofReading = [&](NodeId id) { return std::ldexp(1, 2 * precisions[id]); };
  auto raise = [&](NodeId id, double amplification) {
    all[id] = std::max(all[id], amplification);
  };
  for (NodeId id = precisions.size(); id-- > 0;) {
    const Node &node = layout[id];
    if (!precisions[id] || node.plain)
      continue;
    if (all[id] == 0)
      all[id] = ofReading(id);
    if (auto *sum = node.as<Sum>())
      for (Term term : sum->input.terms)
        raise(term.node,
              all[id] *
                  std::pow(layout.factor(term, precisions[id] + sum->dropped),
                           2));
    else if (auto *map = node.as<Map>())
      for (NodeId operand : map->operands)
        raise(operand, all[id] * (map->matrix ? map->matrix->squaredNorm : 1) *
                           ofReading(operand) / ofReading(id));
    else if (auto *lookup = node.as<Lookup>())
      raise(lookup->input, ofReading(lookup->input));
  }
  return all;
}

/// For the noisiest of its outputs.
unsigned levelsFor(const Rotation &rotation,
                   llvm::ArrayRef<double> amplifications, int marginLog) {
  double most = 0;
  for (const Rotation::Output &output : rotation.outputs) {
    double gain = 0;
    for (const model::Tap &tap : output.taps)
      gain += std::pow(tap.weight, 2);
    most = std::max(most, gain * amplifications[output.use.node]);
  }
  return 1 + llvm::count_if(borneLogs, [&](int borneLog) {
           return most > std::ldexp(1, borneLog - marginLog);
         });
}

/// The levels of the usual key and of the middle one that take the least time,
/// given how many rotations need each number of levels.
std::pair<unsigned, unsigned> cheapestCuts(llvm::ArrayRef<double> counts,
                                           unsigned deepest) {
  std::pair cuts(deepest, deepest);
  double least = INFINITY;
  for (unsigned usual = deepest; usual > 0; --usual)
    for (unsigned middle = usual; middle <= deepest; ++middle) {
      double time = 0;
      for (auto [levels, count] : llvm::enumerate(counts))
        time += count * (levels <= usual    ? usual
                         : levels <= middle ? middle
                                            : deepest);
      if (time < least)
        least = time, cuts = {usual, middle};
    }
  return cuts;
}

} // namespace

llvm::DenseMap<NodeId, unsigned> findQuietKeys(const Layout &layout,
                                               const Profile &profile) {
  auto isFine = [&](NodeId id) {
    return layout.precisions[id] > finestUsualPrecision &&
           layout[id].as<Lookup>();
  };
  if (llvm::none_of(llvm::seq<NodeId>(layout.precisions.size()), isFine) ||
      !profile[Setting::QuietMarginLog])
    return llvm::DenseMap<NodeId, unsigned>();

  std::vector<double> amplifications = amplificationsOf(layout);
  std::vector<std::pair<NodeId, unsigned>> needs;
  std::array<double, mostLevels + 1> counts{};
  unsigned deepest = 1;
  for (const Rotation &rotation : layout.rotations) {
    NodeId id = rotation.outputs[0].use.node;
    if (layout[id].plain || rotation.lookup().guard == Guard::Sanitizes)
      continue;
    unsigned levels =
        levelsFor(rotation, amplifications, profile[Setting::QuietMarginLog]);
    needs.emplace_back(id, levels);
    counts[levels] += layout[id].lanes;
    deepest = std::max(deepest, levels);
  }
  auto [usual, middle] = cheapestCuts(counts, deepest);
  llvm::DenseMap<NodeId, unsigned> keys;
  for (auto [id, levels] : needs)
    if (levels > usual)
      keys[id] = levels > middle ? quietestKey : middleKey;
  return keys;
}

} // namespace lutsmith::plan
