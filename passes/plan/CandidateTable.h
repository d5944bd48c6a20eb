// The candidates for each site.
#pragma once

#include "passes/plan/Options.h"
#include "passes/strategies/Strategy.h"

#include <set>

namespace lutsmith::plan {

struct Candidate {
  /// Null where a site only rearranges its operands.
  const Strategy *strategy;
  /// With neither a table nor a formula, it works on the site's own operands.
  const Table *table;
  /// Of the rotations that its lookups may take.
  unsigned methods;
  const Formula *formula = nullptr;

  llvm::ArrayRef<const Site *> inputs(const Site &site) const {
    return table     ? llvm::ArrayRef(table->inputs)
           : formula ? formula->inputs
                     : site.operands;
  }
  /// Empty if it leaves its lookups to rotations, since those are reported.
  std::string_view reportedName(const Site &site) const {
    if (site.kind == Kind::Call)
      return subroutineStrategy.name;
    return strategy && !strategy->method() ? strategy->name : "";
  }
};

struct Plan {
  Profile profile;
  /// Of each family, among its candidates.
  std::vector<uint8_t> choices;
};

/// Sites that are alike form a family, and a plan makes one choice for each.
/// An unrolled loop then costs the search no more than its body.
class CandidateTable {
public:
  CandidateTable(const Graph &graph, const Options &options);

  const Graph &graph;
  const Options &options;
  const parameters::Limits &limits = options.limits;
  /// For each site. The lists of a family correspond.
  std::vector<std::vector<Candidate>> candidates;
  std::vector<uint32_t> familyOf;
  /// The first site of each family.
  std::vector<const Site *> families;

  /// The strategies that are preferred, for the program or for a site.
  std::set<std::string_view> preferences;

  bool forbids(std::string_view name) const {
    return llvm::is_contained(options.forbidden, name);
  }
  llvm::ArrayRef<Candidate> candidatesOf(uint32_t family) const {
    return candidates[families[family]->id];
  }
  const Candidate &chosen(const Plan &plan, SiteId site) const {
    return candidates[site][plan.choices[familyOf[site]]];
  }
  /// Whether each site is still read, once tables have fused what they do.
  std::vector<bool> neededSites(const Plan &plan) const;

private:
  std::vector<Candidate> candidatesFor(const Site &site) const;
  unsigned methodsUnder(llvm::ArrayRef<std::string> preferred) const;

  std::vector<std::vector<Table>> tables;
  std::array<std::map<SiteId, Formula>, allReaches.size()> formulas;
};

} // namespace lutsmith::plan
