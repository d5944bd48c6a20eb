// The plans that the search sets out from.
#pragma once

#include "passes/plan/Catalogue.h"

namespace lutsmith::plan {

/// The settings that are worth trying for a knob.
std::vector<unsigned> settingsOf(Knob knob, const Catalogue &catalogue);

/// A short list, the likeliest first.
std::vector<Profile> startingProfiles(const Catalogue &catalogue);

/// For when none of those gives a plan: the quietest ways to feed a program.
std::vector<Profile> quietProfiles(const Catalogue &catalogue);

/// Prices each family's candidates alone, once, and plans greedily from that.
class Greedy {
public:
  Greedy(const Catalogue &catalogue, const Profile &profile);

  /// Takes `favourite` wherever it applies, and else what looks cheapest.
  Plan plan(const Strategy *favourite = nullptr) const;
  /// Keeps to digits. Wide words look cheap alone, but may be too fine for
  /// what feeds them. Takes `favourite` wherever it can, even for a sum.
  Plan cautiousPlan(const Strategy *favourite = nullptr) const;
  /// Sums in wide words, fed by rotations. Selectors look cheaper for a wide
  /// table alone, but their results are too noisy for such a sum.
  Plan wordPlan() const;
  /// How many nodes the pricing took.
  uint64_t effort = 0;

private:
  /// What looks cheapest among the candidates of the least handicap.
  Plan cheapest(
      llvm::function_ref<int(const Site &, const Candidate &)> handicap) const;

  const Catalogue &catalogue;
  Profile profile;
  /// Nanoseconds, indexed [family][candidate].
  std::vector<std::vector<double>> prices;
};

} // namespace lutsmith::plan
