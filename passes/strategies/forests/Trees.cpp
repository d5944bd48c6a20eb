#include "passes/strategies/forests/Trees.h"

#include "llvm/ADT/DenseSet.h"

#include <numeric>

namespace lutsmith::plan {

Trees::Node Trees::node(int64_t index) const {
  enum Column { Feature, Threshold, IfLess, Otherwise, Columns };
  const Integers &numbers = *site.numbers;
  int64_t row = index * Columns;
  return {uint32_t(numbers.int64At(row + Feature)), numbers[row + Threshold],
          numbers.int64At(row + IfLess), numbers.int64At(row + Otherwise)};
}

std::vector<int64_t> Trees::under(int64_t root) const {
  std::vector<int64_t> found{root};
  llvm::DenseSet<int64_t> seen;
  for (size_t next = 0; next < found.size(); ++next)
    if (found[next] >= 0) {
      Node split = node(found[next]);
      for (int64_t child : {split.ifLess, split.otherwise})
        if (seen.insert(child).second)
          found.push_back(child);
    }
  return found;
}

Machine::Arc switchOn(Machine &machine, const Spelling &spelling,
                      uint32_t first, llvm::ArrayRef<Case> cases,
                      std::optional<uint32_t> isReached) {
  const std::vector<unsigned> &widths = spelling.digitWidths;
  // The digits below `unread` lie under bit `shift` of `possible`.
  auto read = [&](auto &self, size_t unread, unsigned shift,
                  const Range &possible,
                  llvm::ArrayRef<Case> left) -> Machine::Arc {
    auto caseOf = [&](const Integer &value) {
      return std::ranges::upper_bound(left.begin() + 1, left.end(), value, {},
                                      &Case::start) -
             1;
    };
    left = {caseOf(possible.low), caseOf(possible.high) + 1};
    if (left.size() == 1)
      return left[0].arc;
    if (isReached && left.size() == 2 && left[0].start != possible.low)
      return machine.branch(*isReached, left[0].arc, left[1].arc);

    unsigned width = widths[unread - 1], below = shift - width;
    bool isTop = unread == widths.size();
    return machine.branchOnCode(first + below, width, [&](uint32_t code) {
      int64_t digit = digitOfCode(code, width);
      if (isTop && spelling.range.low < 0)
        digit = llvm::SignExtend64(digit, width);
      Integer low = shiftLeft(digit, below) + (isTop ? 0 : possible.low);
      return self(self, unread - 1, below, {low, low + powerOfTwo(below) - 1},
                  left);
    });
  };
  return read(read, widths.size(), std::reduce(widths.begin(), widths.end()),
              spelling.range, cases);
}

namespace {

class TreeReader {
public:
  TreeReader(const Trees &trees, const FeatureCodes &codes)
      : trees(trees), codes(codes) {}

  TreeDiagram read(int64_t root) {
    for (int64_t child : trees.under(root))
      for (uint32_t output = 0; child < 0 && output < trees.outputs(); ++output)
        if (Integer value = trees.leaf(child, output);
            output == tree.ranges.size())
          tree.ranges.push_back({value, value});
        else
          tree.ranges[output].include(value);
    tree.machine.rereads = true;
    tree.machine.finish(arcTo(root));
    return std::move(tree);
  }

private:
  Machine::Arc arcTo(int64_t child) {
    if (auto found = arcs.find(child); found != arcs.end())
      return found->second;
    Machine::Arc arc = child < 0 ? leafArc(child) : splitArc(child);
    return arcs[child] = arc;
  }

  Machine::Arc leafArc(int64_t child) const {
    Machine::Arc arc;
    for (auto [output, range] : llvm::enumerate(tree.ranges))
      arc.emitted += shiftLeft(trees.leaf(child, output) - range.low,
                               output * trees.leafBits());
    return arc;
  }

  /// Tests of one feature that follow each other read its digits only once.
  Machine::Arc splitArc(int64_t index) {
    uint32_t feature = trees.node(index).feature;
    const Spelling &spelling = codes.spellingOf(feature);
    std::vector<Case> cases;
    std::vector<std::pair<int64_t, Range>> pending{{index, spelling.range}};
    while (!pending.empty()) {
      auto [child, range] = std::move(pending.back());
      pending.pop_back();
      if (child < 0 || trees.node(child).feature != feature) {
        cases.push_back({range.low, arcTo(child)});
        continue;
      }
      Trees::Node split = trees.node(child);
      Integer code = codes.codeOf(feature, split.threshold);
      if (code <= range.high)
        pending.push_back(
            {split.otherwise, {std::max(code, range.low), range.high}});
      if (code > range.low)
        pending.push_back(
            {split.ifLess, {range.low, std::min(code - 1, range.high)}});
    }
    return switchOn(tree.machine, spelling, firstSelectorOf(feature), cases);
  }

  uint32_t firstSelectorOf(uint32_t feature) {
    auto [entry, isNew] = firstSelectors.try_emplace(feature, selectorCount);
    if (isNew) {
      tree.features.push_back(feature);
      for (unsigned width : codes.spellingOf(feature).digitWidths)
        selectorCount += width;
    }
    return entry->second;
  }

  const Trees &trees;
  const FeatureCodes &codes;
  TreeDiagram tree;
  llvm::DenseMap<int64_t, Machine::Arc> arcs;
  llvm::DenseMap<uint32_t, uint32_t> firstSelectors;
  uint32_t selectorCount = 0;
};

} // namespace

TreeDiagrams diagramsOfTrees(const Trees &trees, const FeatureCodes &codes) {
  TreeDiagrams diagrams;
  for (int32_t root : trees.roots())
    diagrams.push_back(TreeReader(trees, codes).read(root));
  return diagrams;
}

std::vector<SelectorDigit> selectorsOfFeature(const Site &site,
                                              const EncodedRef &features,
                                              uint32_t feature) {
  MatrixRef lane =
      site.matrix->derivedGather(feature, 1, [&](uint32_t) { return feature; });
  return binarySelectors(*gather(features, lane));
}

Spelling spellingOf(Encoded &features) {
  Spelling spelling{features.range};
  for (const SelectorDigit &digit : binarySelectors(features))
    spelling.digitWidths.push_back(digit.selectors.size());
  return spelling;
}

} // namespace lutsmith::plan
