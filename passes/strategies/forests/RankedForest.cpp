// Ensembles of trees that compare each feature with each threshold only once.
//
// One network finds a feature's rank among all the thresholds that any tree has
// for it, and circuit bootstraps turn the rank into selectors. A split then
// reads those 8 or so, and not the 34 or 66 bits of a float.
//
// Ranks need only keep their order, so they are spread over their range to let
// the busiest thresholds fall on round numbers, which take fewer bits to pass.
// With thresholds a < b < c, of which c has most of the splits, the four ranks
// may be 0, 1, 2 and 4, and a split at c reads one bit.
#include "passes/strategies/forests/NearestThreshold.h"

#include <numeric>

namespace lutsmith::plan {
namespace {

/// A selector from a circuit bootstrap takes as long as so many CMuxes.
constexpr uint64_t cmuxesPerSelector = 400;
/// The chunks of a wider feature would need a larger ring.
constexpr uint64_t maxNearestBits = 80;

/// The ranks of one feature.
class Ranks {
public:
  /// From the number of splits at each threshold.
  Ranks(const std::map<Integer, uint64_t> &splits, unsigned bits)
      : spelling{{0, powerOfTwo(bits) - 1}, std::vector(bits, 1u)},
        codes(splits.size() + 1), cmuxes(bits * cmuxesPerSelector) {
    for (const auto &[threshold, count] : splits) {
      thresholds.push_back(threshold);
      splitsBefore.push_back(splitsBefore.back() + count);
    }
    spread(0, thresholds.size(), bits);
  }

  unsigned bits() const { return spelling.digitWidths.size(); }
  uint32_t codeFrom(const Integer &threshold) const {
    return codes[llvm::upper_bound(thresholds, threshold) - thresholds.begin()];
  }

  Spelling spelling;
  std::vector<Integer> thresholds;
  /// Of the values under the first threshold, and of those from each on.
  std::vector<uint32_t> codes;
  /// What the selectors and all the splits will take.
  uint64_t cmuxes;
  /// Whether the rank is found with the help of NearestThreshold.
  bool comparesNearest = false;

private:
  /// Numbers the ranks from `low` to `high`, with `free` bits after the code of
  /// `low`. The top bit parts them at the median split, if both sides then fit.
  void spread(size_t low, size_t high, unsigned free) {
    if (low == high)
      return;
    uint32_t half = 1u << (free - 1);
    size_t middle =
        llvm::upper_bound(splitsBefore, std::midpoint(splitsBefore[low],
                                                      splitsBefore[high])) -
        splitsBefore.begin();
    middle = std::clamp(
        middle, std::max(low + 1, high + 1 - std::min<size_t>(high, half)),
        std::min(high, low + half));
    codes[middle] = codes[low] + half;
    cmuxes +=
        (splitsBefore[middle] - splitsBefore[middle - 1]) * (bits() - free + 1);
    spread(low, middle - 1, free - 1);
    spread(middle, high, free - 1);
  }

  std::vector<uint64_t> splitsBefore{0};
};

using Ranking = std::map<uint32_t, Ranks>;

/// Of the features for which ranks save CMuxes.
Ranking findRanking(const Trees &trees) {
  std::map<uint32_t, std::map<Integer, uint64_t>> splits;
  for (int32_t root : trees.roots())
    for (int64_t child : trees.under(root))
      if (child >= 0) {
        Trees::Node node = trees.node(child);
        ++splits[node.feature][node.threshold];
      }

  Ranking ranking;
  for (const auto &[feature, counts] : splits) {
    unsigned fewest = ceilLog2(counts.size() + 1);
    Ranks ranks = std::min(
        Ranks(counts, fewest), Ranks(counts, fewest + 1),
        [](const Ranks &a, const Ranks &b) { return a.cmuxes < b.cmuxes; });
    // Thresholds share the CMuxes of their top bits and of their lowest ones.
    uint64_t width = trees.features().width(), unranked = 0;
    uint64_t chains =
        counts.size() * (width - std::min<uint64_t>(width, 2 * fewest));
    // A rotation joins about four chunks, and takes half of a selector's time.
    uint64_t nearest =
        2 * counts.size() + cmuxesPerSelector +
        cmuxesPerSelector * width / (8 * NearestThreshold::chunkBits);
    ranks.comparesNearest = nearest < chains && width <= maxNearestBits &&
                            trees.features().low >= 0 &&
                            ranks.thresholds.front() > 0 &&
                            ranks.thresholds.back() <= trees.features().high;
    for (const auto &[threshold, count] : counts)
      unranked +=
          count * (width - std::min<uint64_t>(
                               width, std::countr_zero(threshold.lowWord())));
    if (ranks.cmuxes + (ranks.comparesNearest ? nearest : chains) < unranked)
      ranking.emplace(feature, std::move(ranks));
  }
  return ranking;
}

std::shared_ptr<const Ranking> rankingOf(const Site &site) {
  return site.remembered<Ranking>({}, [&] { return findRanking(Trees(site)); });
}

struct RanksOrOwnBits final : FeatureCodes {
  RanksOrOwnBits(const Ranking &ranking, Spelling own)
      : ranking(ranking), own(std::move(own)) {}

  const Ranks *ranksOf(uint32_t feature) const {
    auto found = ranking.find(feature);
    return found == ranking.end() ? nullptr : &found->second;
  }
  const Spelling &spellingOf(uint32_t feature) const override {
    const Ranks *ranks = ranksOf(feature);
    return ranks ? ranks->spelling : own;
  }
  Integer codeOf(uint32_t feature, const Integer &threshold) const override {
    const Ranks *ranks = ranksOf(feature);
    return ranks ? Integer(ranks->codeFrom(threshold)) : threshold;
  }

  const Ranking &ranking;
  Spelling own;
};

/// The fields of a rank that each become selectors by one rotation.
std::vector<Field> digitsOfRank(const Ranks &ranks, unsigned width) {
  std::vector<Field> digits;
  for (unsigned shift = 0; shift < ranks.bits(); shift += width)
    digits.push_back({shift, std::min(width, ranks.bits() - shift)});
  return digits;
}

/// It emits the digits whose selectors are the plain bits of the rank.
Machine rankFinder(const Ranks &ranks, const Spelling &feature,
                   llvm::ArrayRef<Field> digits) {
  std::vector<Case> cases;
  for (auto [index, code] : llvm::enumerate(ranks.codes)) {
    Case &next = cases.emplace_back(index ? ranks.thresholds[index - 1] : 0);
    for (auto [shift, width] : digits)
      next.arc.emitted += digitOfCode((code >> shift) % (1u << width), width)
                          << shift;
  }
  Machine machine;
  std::optional<uint32_t> isReached;
  if (ranks.comparesNearest)
    isReached =
        std::reduce(feature.digitWidths.begin(), feature.digitWidths.end());
  machine.finish(switchOn(machine, feature, 0, cases, isReached));
  return machine;
}

struct RankedForest final : OpLowering {
  bool appliesTo(const Site &site) const override {
    return site.kind == Kind::Forest && !rankingOf(site)->empty();
  }

  EncodedRef emit(const Site &site, Operands x) const override {
    Builder &builder = x[0]->builder;
    RanksOrOwnBits codes(*rankingOf(site), spellingOf(*x[0]));
    std::vector<uint64_t> widths(codes.own.digitWidths.begin(),
                                 codes.own.digitWidths.end());
    auto diagrams = site.remembered<TreeDiagrams>(
        widths, [&] { return diagramsOfTrees(Trees(site), codes); });

    return sumOfTrees(builder, site, diagrams, [&](uint32_t feature) {
      std::vector own = flattened(selectorsOfFeature(site, x[0], feature));
      const Ranks *ranks = codes.ranksOf(feature);
      if (!ranks)
        return own;
      unsigned width = builder.profile[Setting::SelectorBits];
      std::vector<Field> digits = digitsOfRank(*ranks, width);
      std::vector<uint64_t> key = widths;
      key.push_back(feature);
      if (ranks->comparesNearest)
        own.push_back(NearestThreshold::isReached(
            builder,
            site.remembered<NearestThreshold>(
                key,
                [&] { return NearestThreshold(ranks->thresholds, codes.own); }),
            own));
      key.push_back(width);
      MachineReader rank(
          builder,
          site.remembered<Machine>(
              key, [&] { return rankFinder(*ranks, codes.own, digits); }),
          std::move(own));
      std::vector<View> selectors;
      for (Field digit : digits)
        llvm::append_range(
            selectors,
            builder.selectors(rank.read(digit, digit.width), 1, digit.width));
      return selectors;
    });
  }
};

} // namespace

extern const Strategy rankedForestStrategy{
    .name = "ranked-forest",
    .needs = "decision trees with many splits on one feature",
    .traits = LeadsPlans | ReadsSelectors,
    .ops = &instance<RankedForest>,
};

} // namespace lutsmith::plan
