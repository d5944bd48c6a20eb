// Ensembles of trees whose splits read their features' own selectors. A split
// takes a CMux for each bit.
#include "passes/strategies/forests/Trees.h"
#include "passes/strategies/machines/Automaton.h"

namespace lutsmith::plan {
namespace {

struct OwnBits final : FeatureCodes {
  explicit OwnBits(Spelling spelling) : spelling(std::move(spelling)) {}
  const Spelling &spellingOf(uint32_t) const override { return spelling; }
  Integer codeOf(uint32_t, const Integer &threshold) const override {
    return threshold;
  }
  Spelling spelling;
};

} // namespace

EncodedRef runForest(const Site &site, const EncodedRef &features) {
  OwnBits codes(spellingOf(*features));
  const std::vector<unsigned> &widths = codes.spelling.digitWidths;
  auto diagrams =
      site.remembered<TreeDiagrams>({widths.begin(), widths.end()}, [&] {
        return diagramsOfTrees(Trees(site), codes);
      });
  return sumOfTrees(features->builder, site, diagrams, [&](uint32_t feature) {
    return flattened(selectorsOfFeature(site, features, feature));
  });
}

} // namespace lutsmith::plan
