#include "passes/plan/CandidateTable.h"

namespace lutsmith::plan {

static bool onlyRearranges(const Site &site) {
  return site.isPoint() ||
         llvm::is_contained({Kind::Argument, Kind::Constant, Kind::Gather,
                             Kind::Concat, Kind::Unpack, Kind::Assume,
                             Kind::Carried, Kind::Loop, Kind::AfterLoop,
                             Kind::Parameter, Kind::Routine, Kind::Call,
                             Kind::Returned},
                            site.kind);
}

/// What the price of a site's candidates depends on, roughly.
static std::vector<uint64_t> signature(const Site &site,
                                       llvm::ArrayRef<Candidate> candidates) {
  std::vector<uint64_t> result{uint64_t(site.kind), uint64_t(site.op)};
  if (candidates.size() > 1) {
    // Tensors count as alike within a factor of 8 in their lanes.
    auto describe = [&](const Site &value) {
      result.insert(result.end(), {spanBits(value.range), value.range.low < 0,
                                   value.clear, ceilLog2(value.lanes) / 3});
    };
    describe(site);
    for (const Site *operand : site.operands)
      describe(*operand);
    result.insert(result.end(), {site.needsDigits, site.uses > 1});
  }
  for (const Candidate &candidate : candidates) {
    if (candidate.formula)
      result.insert(result.end(),
                    {ceilLog2(candidate.formula->circuit->reads),
                     ceilLog2(candidate.formula->circuit->gates.size()),
                     ceilLog2(candidate.formula->circuit->largestCarry)});
    result.insert(result.end(),
                  {uint64_t(candidate.strategy), candidate.methods,
                   candidate.table ? candidate.table->bits() : 0,
                   candidate.table && candidate.table->cone.size() > 1});
  }
  return result;
}

CandidateTable::CandidateTable(const Graph &graph, const Options &options)
    : graph(graph), options(options),
      preferences(options.preferred.begin(), options.preferred.end()),
      tables(findTables(graph)) {
  for (Reach reach : allReaches)
    formulas[size_t(reach)] = findFormulas(graph, reach);
  std::map<std::vector<uint64_t>, uint32_t> known;
  for (const Site &site : graph.sites) {
    if (!site.preferred.empty())
      preferences.insert(site.preferred);
    candidates.push_back(candidatesFor(site));
    auto [entry, isNew] =
        known.emplace(signature(site, candidates.back()), families.size());
    if (isNew)
      families.push_back(&site);
    familyOf.push_back(entry->second);
  }
}

std::vector<bool> CandidateTable::neededSites(const Plan &plan) const {
  std::vector<bool> needed(graph.sites.size());
  for (const Graph::Output &output : graph.outputs)
    needed[output.site->id] = true;
  for (const Site &site : llvm::reverse(graph.sites))
    if (needed[site.id] && !site.isPoint())
      for (const Site *input : chosen(plan, site.id).inputs(site))
        needed[input->id] = true;
  return needed;
}

unsigned
CandidateTable::methodsUnder(llvm::ArrayRef<std::string> preferred) const {
  unsigned methods = 0;
  for (const std::string &name : preferred)
    methods |= findStrategy(name)->method();
  if (!methods)
    methods = AnyMethod;
  else if (methods & (EitherManyLut | Mvb))
    methods |=
        MustShare | (methods & (Pbs | ExtendedPbs) ? 0 : Pbs | ExtendedPbs);
  for (const std::string &name : options.forbidden)
    methods &= ~findStrategy(name)->method();
  return methods;
}

/// Whether it would swallow an op for which the user chose another strategy.
static bool overridesPreference(const Table &table) {
  return llvm::any_of(table.cone, [&](const Site *part) {
    return !part->preferred.empty() &&
           part->preferred != table.site().preferred;
  });
}

std::vector<Candidate> CandidateTable::candidatesFor(const Site &site) const {
  llvm::ArrayRef<std::string> preferred = options.preferred;
  if (!site.preferred.empty())
    preferred = site.preferred;
  unsigned methods = methodsUnder(preferred);

  // A formula would swallow the ops that a preferred strategy is meant for.
  bool mayFuse = llvm::all_of(preferred, [](const std::string &name) {
    const Strategy *strategy = findStrategy(name);
    return strategy->isForWholeProgram() || strategy->formulas;
  });

  std::vector<Candidate> all, wanted, lastResorts;
  if (onlyRearranges(site))
    all.push_back({nullptr, nullptr, methods});
  // The methods share their tables' candidates: the rotation comes later.
  bool hasWordTables = false;
  for (const Strategy *strategy : allStrategies()) {
    if (forbids(strategy->name) || site.isPoint())
      continue;
    bool isPreferred = llvm::is_contained(preferred, strategy->name);
    if (strategy->ops && strategy->ops->appliesTo(site))
      (isPreferred                        ? wanted
       : strategy->ops->competesFor(site) ? all
                                          : lastResorts)
          .push_back({strategy, nullptr, methods});
    if (const FormulaLowering *lowering = strategy->formulas) {
      const auto &found = formulas[size_t(lowering->reach())];
      if (auto entry = found.find(site.id);
          entry != found.end() && lowering->appliesTo(entry->second))
        (isPreferred ? wanted
         : mayFuse   ? all
                     : lastResorts)
            .push_back({strategy, nullptr, methods, &entry->second});
    }
    // Preferring a way to read tables does not make a table of every sum.
    bool isForced = isPreferred && (!site.preferred.empty() ||
                                    !(site.isLinear() || onlyRearranges(site)));
    if (strategy->method() && std::exchange(hasWordTables, true) && !isForced)
      continue;
    for (const Table &table : tables[site.id])
      if (strategy->tables && strategy->tables->appliesTo(table) &&
          !overridesPreference(table))
        (isForced && strategy->tables->suits(table) ? wanted
         : strategy->tables->competesFor(table)     ? all
                                                    : lastResorts)
            .push_back({strategy, &table, methods});
  }
  if (!wanted.empty())
    return wanted;
  if (all.empty() ||
      (site.kind == Kind::Lookup &&
       (!options.forbidden.empty() || options.limits.existingKeys)))
    llvm::append_range(all, lastResorts);
  return all;
}

} // namespace lutsmith::plan
