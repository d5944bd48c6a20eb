// The plans that the search sets out from, chosen without emitting any whole.
//
// Each family's candidates are priced alone, once. A cover then costs the
// prices of the sites that it needs, plus one conversion for each value that
// any of them reads as selectors. So it shows that selectors too costly for one
// reader pay when three share them.
#pragma once

#include "passes/plan/CandidateTable.h"
#include "passes/plan/Effort.h"

namespace lutsmith::plan {

struct Cover {
  Plan plan;
  /// Rough, since it is under typical parameters and ignores noise.
  double seconds;
  /// Equal for the covers that were found in the same way, under any profile.
  unsigned recipe;
  /// Roughly, of trying it.
  Effort effort;
  /// Whether it takes a strategy that MakesWords.
  bool makesWords = false;
};

class CoverFinder {
public:
  CoverFinder(const CandidateTable &candidateTable, const Profile &profile);

  /// With `insists`, also those that take a preferred strategy even for sums.
  std::vector<Cover> run(bool insists);

  Effort effort;

private:
  using Penalty = llvm::function_ref<int(const Site &, const Candidate &)>;

  struct Price {
    /// With its inputs' selectors at hand.
    double seconds = 0;
    Effort effort;
    /// Whether it reads those of each input. The last stands for any further.
    llvm::SmallVector<bool, 4> readsSelectors;

    bool converts(size_t input) const {
      return !readsSelectors.empty() &&
             readsSelectors[std::min(input, readsSelectors.size() - 1)];
    }
  };

  Price priceOf(const Site &site, const Candidate &candidate);
  double secondsOf(const parameters::Demand &demand) const;
  double secondsOf(const Plan &plan);
  Effort effortOf(const Plan &plan) const;
  double conversionOf(const Site &origin) const;

  /// Takes `favourite` wherever it applies, and else what looks cheapest.
  Plan favouring(const Strategy *favourite) const;
  /// Keeps to digits. Wide words look cheap alone, but may be too fine for
  /// what feeds them. Takes `favourite` wherever it can, even for a sum.
  Plan cautious(const Strategy *favourite) const;
  /// Sums in wide words, fed by rotations. Selectors look cheaper for a wide
  /// table alone, but their results are too noisy for such a sum.
  Plan inWords() const;
  /// What looks cheapest among the candidates of the least penalty, if readers
  /// pay this part of the conversions.
  Plan cheapest(Penalty penaltyOf, double conversionShare = 1) const;
  /// Changes one family at a time, for as long as the whole gets cheaper.
  Cover improved(Cover cover);

  const CandidateTable &candidateTable;
  const Graph &graph = candidateTable.graph;
  Profile profile;
  /// Indexed [family][candidate].
  std::vector<std::vector<Price>> prices;
  /// Of one selector, made by the server or sent by the client.
  double clearBit = 0, bootstrappedBit, givenBit;
};

} // namespace lutsmith::plan
