#include "passes/plan/Cover.h"

#include "passes/plan/Lowering.h"
#include "runtime/ops/CircuitBootstrap.h"
#include "runtime/ops/ClearSelector.h"

#include <ranges>

namespace lutsmith::plan {

/// Stands for a candidate that cannot be emitted, so that others still count.
static constexpr double unaffordable = 1e9;

/// Visiting a site is so many times quicker than emitting a node.
static constexpr uint64_t sitesPerNode = 16;

CoverFinder::CoverFinder(const CandidateTable &candidateTable,
                         const Profile &profile)
    : candidateTable(candidateTable), profile(profile) {
  for (const Site *site : candidateTable.families) {
    const auto &candidates = candidateTable.candidates[site->id];
    std::vector<Price> &row = prices.emplace_back(candidates.size());
    if (candidates.size() > 1 || candidates[0].strategy)
      for (auto [candidate, price] : llvm::zip(candidates, row))
        price = priceOf(*site, candidate);
  }
  // A batch, which shares its passes over the keys.
  uint32_t lanes = model::chunkSize * candidateTable.options.threads;
  auto secondsEach = [&](const ops::Work &work) {
    parameters::DemandBuilder builder(candidateTable.options.threads);
    builder.add({}, work);
    return secondsOf(builder.finish()) / lanes;
  };
  unsigned bits = profile[Setting::SelectorBits];
  bootstrappedBit = secondsEach(ops::CircuitBootstrap::work(
                        lanes, ops::CircuitBootstrap::kindOf(0, bits), bits)) /
                    bits;
  clearBit = secondsEach(ops::ClearSelector::work(lanes));
  auto source = SelectorSource(profile[Setting::SelectorSource]);
  givenBit = source == SelectorSource::Bootstrapped
                 ? bootstrappedBit
                 : secondsEach(ops::GivenSelector::work(formOf(source), lanes));
}

double CoverFinder::secondsOf(const parameters::Demand &demand) const {
  parameters::Time time =
      nominalTime(demand, candidateTable.limits.calibration);
  // One site seldom has all threads to itself.
  return time.wallSeconds() +
         time.totalSeconds() / candidateTable.options.threads;
}

CoverFinder::Price CoverFinder::priceOf(const Site &site,
                                        const Candidate &candidate) {
  const parameters::Limits &limits = candidateTable.limits;
  unsigned threads = candidateTable.options.threads;
  try {
    auto [netlist, selectors] = lowerAlone(site, candidate, profile);
    Layout layout(std::move(netlist), profile, limits.existingKeys.has_value());
    effort += {layout.netlist.nodes.size() + layout.netlist.preparation};
    if (limits.existingKeys &&
        std::holds_alternative<parameters::Failure>(
            parameters::search(estimateDemand(layout, threads), limits)))
      return {unaffordable};
    Price price;
    price.effort = {uint64_t(layout.netlist.nodes.size() -
                             llvm::count(layout.precisions, 0))};
    for (const std::vector<NodeId> &nodes : selectors) {
      bool &isRead = price.readsSelectors.emplace_back(false);
      for (NodeId id : nodes)
        isRead |= std::exchange(layout.precisions[id], 0) != 0;
    }
    price.seconds = secondsOf(estimateDemand(layout, threads));
    return price;
  } catch (const Unsuitable &) {
  } catch (const Refusal &) {
  }
  return {unaffordable};
}

double CoverFinder::conversionOf(const Site &origin) const {
  return (origin.clear                    ? clearBit
          : origin.kind == Kind::Argument ? givenBit
                                          : bootstrappedBit) *
         std::min(spanBits(origin.range), origin.demandedBits) *
         std::min<uint64_t>(origin.lanes, origin.lanesRead);
}

double CoverFinder::secondsOf(const Plan &plan) {
  effort += {1 + graph.sites.size() / sitesPerNode};
  std::vector<bool> needed = candidateTable.neededSites(plan);
  std::vector<bool> converted(needed.size());
  double total = 0;
  for (const Site &site : graph.sites) {
    if (!needed[site.id])
      continue;
    uint32_t family = candidateTable.familyOf[site.id];
    const Price &price = prices[family][plan.choices[family]];
    total += price.seconds * site.loop.turns * site.lanes /
             candidateTable.families[family]->lanes;
    for (auto [index, input] :
         llvm::enumerate(candidateTable.chosen(plan, site.id).inputs(site)))
      if (price.converts(index))
        if (const Site &origin = originOf(*input); !converted[origin.id]) {
          converted[origin.id] = true;
          total += conversionOf(origin) * origin.loop.turns;
        }
  }
  return total;
}

Effort CoverFinder::effortOf(const Plan &plan) const {
  Effort total;
  for (auto [isNeeded, family] :
       llvm::zip(candidateTable.neededSites(plan), candidateTable.familyOf))
    if (isNeeded)
      total += prices[family][plan.choices[family]].effort;
  return total;
}

std::vector<Cover> CoverFinder::run(bool insists) {
  std::vector<Cover> covers;
  unsigned recipe = 0;
  auto makesWords = [&](const Plan &plan) {
    return llvm::any_of(candidateTable.families, [&](const Site *site) {
      const Strategy *strategy = candidateTable.chosen(plan, site->id).strategy;
      return strategy && strategy->has(MakesWords) &&
             spanBits(site->range) > profile[Setting::LookupBits];
    });
  };
  auto add = [&](Plan plan) {
    effort += {graph.sites.size() / sitesPerNode};
    ++recipe;
    if (llvm::none_of(covers, [&](const Cover &old) {
          return old.plan.choices == plan.choices;
        }))
      covers.push_back(
          {plan, secondsOf(plan), recipe, effortOf(plan), makesWords(plan)});
  };
  add(favouring(nullptr));
  for (const Strategy *strategy : llvm::reverse(allStrategies()))
    if (strategy->has(LeadsPlans))
      add(favouring(strategy));
  // No reader may be able to pay for a conversion that many would gain by.
  add(cheapest([](const Site &, const Candidate &) { return 0; }, 0));
  add(improved(std::ranges::min(covers, {}, &Cover::seconds)).plan);
  add(cautious(nullptr));
  add(inWords());
  if (insists)
    for (std::string_view name : candidateTable.preferences)
      add(cautious(findStrategy(name)));
  return covers;
}

Cover CoverFinder::improved(Cover cover) {
  constexpr Effort improvingBudget{20'000};
  Effort limit = effort + improvingBudget;
  for (bool changed = true; std::exchange(changed, false);)
    for (auto [family, row] : llvm::enumerate(prices))
      for (auto [index, candidate] :
           llvm::enumerate(candidateTable.candidatesOf(family))) {
        uint8_t &choice = cover.plan.choices[family], before = choice;
        if (index == before || effort > limit ||
            (candidate.strategy && (candidate.strategy->has(Speculative) ||
                                    candidate.strategy->has(MakesWords))))
          continue;
        choice = index;
        double seconds = secondsOf(cover.plan);
        changed |= seconds < cover.seconds;
        choice = seconds < cover.seconds ? index : before;
        cover.seconds = std::min(cover.seconds, seconds);
      }
  return cover;
}

Plan CoverFinder::favouring(const Strategy *favourite) const {
  return cheapest([&](const Site &site, const Candidate &candidate) {
    bool isFavourite = favourite && candidate.strategy == favourite &&
                       !(candidate.table && site.isLinear());
    return isFavourite ? -1 : 0;
  });
}

Plan CoverFinder::inWords() const {
  return cheapest([](const Site &site, const Candidate &candidate) {
    if (!candidate.strategy)
      return false;
    if (site.isLinear())
      return !candidate.strategy->has(MakesWords);
    return candidate.table
               ? !candidate.strategy->method()
               : candidate.formula && candidate.strategy->has(ReadsSelectors);
  });
}

Plan CoverFinder::cautious(const Strategy *favourite) const {
  unsigned bits = profile[Setting::LookupBits];
  return cheapest([&](const Site &site, const Candidate &candidate) -> int {
    const auto &[strategy, table, methods, formula] = candidate;
    if (!strategy)
      return 0;
    if (strategy == favourite)
      return -1;
    // Fusing might swallow the favourite's only site.
    if (favourite && (formula || (table && table->cone.size() > 1)))
      return 1;
    // Keys that exist may have no room for a wide table, or a network's noise.
    if (candidateTable.limits.existingKeys &&
        (table ? table->bits() > bits && !strategy->has(FitsAnyKeys)
               : strategy->has(ReadsSelectors)))
      return 1;
    return spanBits(site.range) > bits && strategy->has(MakesWords);
  });
}

Plan CoverFinder::cheapest(Penalty penaltyOf, double conversionShare) const {
  constexpr uint8_t undecided = 0xff;
  Plan plan{profile.unread(), std::vector(prices.size(), undecided)};
  // A site's price with its share of its inputs' prices, as in technology
  // mapping. That shows what a table or a formula saves by fusing them.
  std::vector<double> flows(graph.sites.size());
  size_t open = prices.size();
  for (const Site &site : graph.sites) {
    if (open == 0)
      break;
    uint32_t family = candidateTable.familyOf[site.id];
    const auto &candidates = candidateTable.candidates[site.id];
    auto flow = [&](size_t index) {
      const Price &price = prices[family][index];
      double sum = price.seconds * site.loop.turns;
      for (auto [place, input] :
           llvm::enumerate(candidates[index].inputs(site))) {
        sum += flows[input->id] / input->uses;
        if (price.converts(place)) {
          const Site &origin = originOf(*input);
          sum += conversionShare * conversionOf(origin) * origin.loop.turns /
                 origin.uses;
        }
      }
      return sum;
    };
    auto rank = [&](size_t index) {
      const Candidate &candidate = candidates[index];
      int penalty = penaltyOf(site, candidate);
      bool isRisky = penalty >= 0 && candidate.strategy &&
                     candidate.strategy->has(Speculative);
      return std::tuple(prices[family][index].seconds == unaffordable, isRisky,
                        penalty, flow(index));
    };
    uint8_t &choice = plan.choices[family];
    if (choice == undecided) {
      choice = *std::ranges::min_element(
          std::views::iota(size_t{0}, candidates.size()), {}, rank);
      --open;
    }
    flows[site.id] = flow(choice);
  }
  return plan;
}

} // namespace lutsmith::plan
