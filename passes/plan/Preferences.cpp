
#include "passes/plan/Lowering.h"

namespace lutsmith::plan {

static bool showsIn(const Strategy &strategy, const Layout &layout) {
  if (!strategy.showsIn)
    return true;
  for (auto [node, precision] :
       llvm::zip(layout.netlist.nodes, layout.precisions))
    if (precision && strategy.showsIn(node))
      return true;
  return false;
}

std::set<std::string_view>
unmetPreferences(const CandidateTable &candidateTable, const Plan &plan,
                 const Layout &layout, const parameters::Demand &demand) {
  std::set<std::string_view> unmet = candidateTable.preferences;
  if (unmet.empty())
    return unmet;
  std::vector<bool> needed = candidateTable.neededSites(plan);
  for (const Site &site : candidateTable.graph.sites)
    if (needed[site.id])
      unmet.erase(candidateTable.chosen(plan, site.id).reportedName(site));
  for (const Rotation &rotation : layout.rotations)
    if (!layout[rotation.lookup().input].plain)
      unmet.erase(!rotation.sharing.empty()                 ? rotation.sharing
                  : layout.kindOf(rotation).minExtensionLog ? "extended-pbs"
                                                            : "pbs");
  for (std::string_view name : candidateTable.preferences) {
    const Strategy &strategy = *findStrategy(name);
    if (strategy.technique && appliesTo(*strategy.technique, demand))
      unmet.erase(name);
    if (!showsIn(strategy, layout))
      unmet.insert(name);
  }
  return unmet;
}

} // namespace lutsmith::plan
