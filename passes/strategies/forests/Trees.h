// The trees of a forest as decision diagrams over their features' selectors.
#pragma once

#include "passes/strategies/machines/Machine.h"

#include <deque>

namespace lutsmith::plan {

/// The operands of fhe.forest. A child is a node, or ~leaf.
class Trees {
public:
  struct Node {
    uint32_t feature;
    Integer threshold;
    int64_t ifLess, otherwise;
  };

  explicit Trees(const Site &site) : site(site) {}

  const std::vector<uint32_t> &roots() const { return site.matrix->columns; }
  uint32_t outputs() const { return site.lanes; }
  const Range &features() const { return site.operands[0]->range; }
  Node node(int64_t index) const;
  Integer leaf(int64_t child, uint32_t output) const {
    return site.data[~child * outputs() + output];
  }
  /// Enough for the difference of any two leaves.
  unsigned leafBits() const { return bitsOfLeaves; }
  /// Each node and leaf under the root, once.
  std::vector<int64_t> under(int64_t root) const;

private:
  const Site &site;
  unsigned bitsOfLeaves = std::max(1u, spanBits(site.data.range()));
};

/// How selectors spell a number: its two's-complement digits, lowest first,
/// each in the code of selectorCode().
struct Spelling {
  Range range;
  std::vector<unsigned> digitWidths;
};

/// A case of a switch, which reaches up to the start of the next.
struct Case {
  Integer start;
  Machine::Arc arc;
};

/// Reads a number from its top digit down, until one case is left. The first
/// case also takes all lesser numbers. `first` is the number's lowest selector.
/// With the selector of NearestThreshold::isReached, it reads only until one
/// case's start is left.
Machine::Arc switchOn(Machine &machine, const Spelling &spelling,
                      uint32_t first, llvm::ArrayRef<Case> cases,
                      std::optional<uint32_t> isReached = {});

/// What the trees read in place of each feature. It keeps the feature's order.
struct FeatureCodes {
  virtual const Spelling &spellingOf(uint32_t feature) const = 0;
  /// The least code of the values from the threshold on.
  virtual Integer codeOf(uint32_t feature, const Integer &threshold) const = 0;
};

/// One tree. Its machine emits all outputs of a leaf side by side, in
/// Trees::leafBits() each, less the least that each is in this tree.
struct TreeDiagram {
  Machine machine;
  /// Those that it tests, in the order of their selectors.
  std::vector<uint32_t> features;
  /// Of each output.
  std::vector<Range> ranges;
};

using TreeDiagrams = std::deque<TreeDiagram>;

TreeDiagrams diagramsOfTrees(const Trees &trees, const FeatureCodes &codes);

/// The sum of the leaves that the trees reach. `selectorsOf` spells a feature's
/// code.
EncodedRef
sumOfTrees(Builder &builder, const Site &site,
           const std::shared_ptr<const TreeDiagrams> &diagrams,
           llvm::function_ref<std::vector<View>(uint32_t feature)> selectorsOf);

/// The selectors of one of the features, as they are.
std::vector<SelectorDigit> selectorsOfFeature(const Site &site,
                                              const EncodedRef &features,
                                              uint32_t feature);

/// The same for all the features.
Spelling spellingOf(Encoded &features);

inline std::vector<View> flattened(llvm::ArrayRef<SelectorDigit> digits) {
  std::vector<View> selectors;
  for (const SelectorDigit &digit : digits)
    llvm::append_range(selectors, digit.selectors);
  return selectors;
}

} // namespace lutsmith::plan
