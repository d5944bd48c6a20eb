// The plans that the search sets out from.
#pragma once

#include "passes/plan/CandidateTable.h"

namespace lutsmith::plan {

/// The values of a setting that the search may choose from.
std::vector<unsigned> valuesToTry(Setting setting,
                                  const CandidateTable &candidateTable);

/// A short list, the likeliest first.
std::vector<Profile> startingProfiles(const CandidateTable &candidateTable);

/// For when none of those gives a plan: the quietest ways to feed a program.
std::vector<Profile> quietProfiles(const CandidateTable &candidateTable);

/// The search's work, counted in netlist nodes rather than in seconds, so that
/// it ends at the same plan on any machine.
struct Effort {
  uint64_t nodes = 0;

  auto operator<=>(const Effort &) const = default;
  Effort operator+(Effort other) const { return {nodes + other.nodes}; }
  Effort operator/(uint64_t parts) const { return {nodes / parts}; }
  void operator+=(Effort other) { nodes += other.nodes; }
};

/// Prices each family's candidates alone, once, and plans greedily from that.
class GreedyPlanner {
public:
  GreedyPlanner(const CandidateTable &candidateTable, const Profile &profile);

  /// Takes `favourite` wherever it applies, and else what looks cheapest.
  Plan plan(const Strategy *favourite = nullptr) const;
  /// Keeps to digits. Wide words look cheap alone, but may be too fine for
  /// what feeds them. Takes `favourite` wherever it can, even for a sum.
  Plan cautiousPlan(const Strategy *favourite = nullptr) const;
  /// Sums in wide words, fed by rotations. Selectors look cheaper for a wide
  /// table alone, but their results are too noisy for such a sum.
  Plan wordPlan() const;
  /// What the pricing took.
  Effort effort;

private:
  /// What looks cheapest among the candidates of the least penalty.
  Plan cheapest(
      llvm::function_ref<int(const Site &, const Candidate &)> penaltyOf) const;

  const CandidateTable &candidateTable;
  Profile profile;
  /// Seconds, indexed [family][candidate].
  std::vector<std::vector<double>> prices;
};

} // namespace lutsmith::plan
