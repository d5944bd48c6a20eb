// Searches for the fastest plan: a profile, and a candidate for each family.
//
// The choices interact, so only whole plans can be compared. Each trial is
// emitted in full, and priced with parameters searched for it. The search takes
// greedy plans under a few profiles, and then descends from the best: it
// changes one setting or one family, say from `chain` to `ripple-carry`, and
// keeps the change if the plan is faster.
#include "passes/plan/Planner.h"

#include "passes/parameters/SearchMemo.h"
#include "passes/plan/Cover.h"
#include "passes/plan/Starts.h"

#include <format>

namespace lutsmith::plan {

using parameters::Failure;
using parameters::Time;

namespace {

/// These trade the time of a compilation against that of its plan. Past the
/// budget no new profile is started, and past the limit not even a new plan.
constexpr Effort startingBudget{600'000}, startingLimit{900'000};
/// For pricing the candidates of several profiles, before any plan is tried.
constexpr Effort coveringBudget{400'000};
constexpr Effort descentBudget{1'200'000};
/// For descents beyond the usual ones, which only small programs can afford.
constexpr Effort spareBudget{700'000};
/// Once there is a plan, the search ends here, after about three seconds.
constexpr Effort effortLimit{1'900'000};
/// But a descent that gains this much goes on for `patience`, up to a limit.
constexpr model::Duration worthwhileGain = std::chrono::milliseconds(50);
constexpr Effort patience{600'000}, extendedLimit{3'000'000};
/// What a trial costs however small it is.
constexpr Effort effortPerTrial{400};
/// Fitting one small key takes as long as emitting so many nodes.
constexpr uint64_t nodesPerKeyFit = 2;
/// From so many sites on, a descent starts with its few largest families.
constexpr size_t largeSites = 2000, mainFamilies = 3;
constexpr size_t descents = 4, mostDescents = 12;
/// A start that is so many times slower than the best does not catch up.
constexpr int64_t hopelessRatio = 3;
/// Nor does a form of the program whose best start so far is so many times
/// slower than another form's plan. Profiles differ more than starts do.
constexpr int64_t outclassedRatio = 20;
/// An inline plan is slow to finish and large to store, so it must save one
/// part in so many of a rolled one's time.
constexpr int64_t leastGainOfInlining = 8;

struct Score {
  /// Preferred strategies that the plan does not use.
  size_t missing = SIZE_MAX;
  Time time = Time::never();

  auto operator<=>(const Score &) const = default;
  bool isFeasible() const { return time != Time::never(); }
};

struct Trial {
  Plan plan;
  Score score;
};

/// The errors of an estimate go with its recipe. So each recipe's next profile
/// counts as this much slower, and others get their turn. So does a cover that
/// would take much of the budget to try. Few will follow that one, so it is
/// also charged for its words, whose noise the estimate leaves out.
void sortByPromise(std::vector<Cover> &covers) {
  constexpr double repetition = 1.2, noiseOfWords = 2;
  for (Cover &cover : covers)
    if (cover.makesWords && cover.effort > startingBudget / 4)
      cover.seconds *= noiseOfWords;
  std::ranges::stable_sort(covers, {}, &Cover::seconds);
  std::map<unsigned, unsigned> repeats;
  for (Cover &cover : covers)
    cover.seconds *= std::pow(repetition, repeats[cover.recipe]++) *
                     (1 + 4.0 * cover.effort.nodes / startingBudget.nodes);
  std::ranges::stable_sort(covers, {}, &Cover::seconds);
}

class Planner {
public:
  Planner(const CandidateTable &candidateTable, Time rival)
      : candidateTable(candidateTable), options(candidateTable.options),
        rival(rival) {}

  PlanOutcome run() {
    for (const Site &site : candidateTable.graph.sites)
      if (candidateTable.candidates[site.id].empty())
        return Rejection{site.id, "every strategy for this is forbidden",
                         "forbid fewer strategies"};
    Score best = start(startingProfiles(candidateTable), {});
    if (best.missing && effort < descentBudget)
      start(quietProfiles(candidateTable), best);
    if (found.empty())
      return rejections.closest();
    if (!isOutclassed(best))
      improve(fastest(mostDescents));

    if (std::vector<PricedPlan> result = finalists(); !result.empty())
      return result;
    if (rejections.cameClose())
      return rejections.closest();
    std::string_view name = unusedBy(fastest(1)[0].plan);
    return Rejection{std::nullopt,
                     std::format("the preferred strategy '{}' applies nowhere "
                                 "in this program: it needs {}",
                                 name, findStrategy(name)->needs),
                     "leave it out of prefer"};
  }

  std::vector<PricedPlan> challenge(const Profile &ofRival) {
    std::vector<Profile> profiles = startingProfiles(candidateTable);
    profiles.insert(profiles.begin(), ofRival.unread());
    Score best = start(profiles, {});
    if (best.missing ||
        best.time.wall > rival.wall - rival.wall / leastGainOfInlining)
      return {};
    improve(fastest(mostDescents));
    return finalists();
  }

private:
  std::vector<PricedPlan> finalists() {
    std::vector<PricedPlan> result;
    for (const Trial &trial : fastest(found.size()))
      if (trial.score.missing == 0)
        result.push_back({trial.plan, trial.score.time});
    return result;
  }

  bool isLarge() const {
    return candidateTable.graph.sites.size() > largeSites;
  }

  bool isOutclassed(Score score) const {
    return score.isFeasible() && score.time.wall / outclassedRatio > rival.wall;
  }

  void improve(const std::vector<Trial> &starts) {
    Effort budget = effort;
    // However long the start took, the best plan gets some descent.
    Effort limit = std::max(effortLimit, effort + descentBudget / 2);
    for (auto [i, trial] : llvm::enumerate(starts)) {
      // The best start gets half of the budget, and the others what is left.
      budget = i < descents
                   ? budget + descentBudget / (2 << std::min(i, descents - 2))
                   : spareBudget;
      if (trial.score.time.wall / hopelessRatio <= starts[0].score.time.wall)
        descend(trial, std::min(budget, limit));
    }
    if (options.composable && !options.limits.existingKeys)
      tryEveryBoundary(std::min(effort + spareBudget, limit));
  }

  std::vector<Trial> fastest(size_t count) {
    std::ranges::stable_sort(found, {}, &Trial::score);
    std::vector<Trial> result;
    for (const Trial &trial : found)
      if (result.size() < count &&
          (result.empty() || result.back().score != trial.score))
        result.push_back(trial);
    return result;
  }

  /// Tries the covers of these profiles, those that look fastest first.
  Score start(llvm::ArrayRef<Profile> profiles, Score best) {
    auto hasEnough = [&](Effort budget) {
      return (effort > budget && best.missing == 0) || isOutclassed(best);
    };
    while (!profiles.empty() && !hasEnough(startingBudget)) {
      std::vector<Cover> covers;
      for (Effort budget = effort + coveringBudget;
           !profiles.empty() && effort < budget;
           profiles = profiles.drop_front()) {
        CoverFinder finder(candidateTable, profiles.front());
        llvm::append_range(covers,
                           finder.run(best.isFeasible() && best.missing));
        effort += finder.effort;
        // What is preferred decides the covers of the next profile.
        if (!candidateTable.preferences.empty() || options.limits.existingKeys)
          budget = {};
      }
      sortByPromise(covers);
      for (const Cover &cover : covers) {
        if (hasEnough(startingLimit))
          break;
        Score bound = best;
        if (best.isFeasible())
          bound.time.wall =
              std::min(best.time.wall, model::Duration::max() / 4) *
              hopelessRatio;
        best = std::min(best, attempt(cover.plan, bound));
      }
    }
    return best;
  }

  /// Whether the newest plan is so much faster than all before it that looking
  /// further is likely to pay.
  bool earnsMoreEffort(Score newest) const {
    return llvm::all_of(llvm::drop_end(found), [&](const Trial &earlier) {
      return earlier.score.time.wall - worthwhileGain > newest.time.wall;
    });
  }

  void descend(Trial trial, Effort budget) {
    bool improved = true;
    auto moveTo = [&](Plan plan) {
      Score score = effort < budget ? attempt(plan, trial.score) : Score();
      if (score >= trial.score)
        return;
      if (earnsMoreEffort(score))
        budget = std::max(budget, std::min(effort + patience, extendedLimit));
      trial = {std::move(plan), score};
      improved = true;
    };
    auto changeFamilies = [&](size_t most = SIZE_MAX) {
      for (auto all = neededFamilies(trial.plan);
           uint32_t family : llvm::ArrayRef(all).take_front(most))
        for (size_t choice :
             llvm::seq(candidateTable.candidatesOf(family).size())) {
          Plan plan{trial.plan.profile.unread(), trial.plan.choices};
          plan.choices[family] = choice;
          moveTo(std::move(plan));
        }
    };
    while (std::exchange(improved, false) && effort < budget) {
      // A setting changes every site, so a large program may afford few.
      if (isLarge())
        changeFamilies(mainFamilies);
      for (unsigned k = 0; k < settingCount; ++k)
        if (trial.plan.profile.wasRead(Setting(k)))
          for (unsigned value : nextValues(trial.plan.profile, Setting(k)))
            for (const Profile &next :
                 changesOf(trial.plan.profile, Setting(k), value))
              moveTo({next, trial.plan.choices});
      changeFamilies();
    }
  }

  /// Digits, headroom and lookups pay only when they fit one another, which a
  /// descent by single settings can miss. So it restarts from the best fits.
  void tryEveryBoundary(Effort budget) {
    const Trial best = fastest(1).front();
    Score bound{best.score.missing, {best.score.time.wall / 2 * 3}};
    Effort halfway = (effort + budget) / 2;
    std::vector<Trial> fits;
    for (unsigned digitBits : valuesToTry(Setting::DigitBits, candidateTable))
      for (unsigned headroom : valuesToTry(Setting::Headroom, candidateTable))
        for (unsigned lookupBits :
             valuesToTry(Setting::LookupBits, candidateTable)) {
          if (effort >= halfway || lookupBits < digitBits)
            continue;
          Plan plan{best.plan.profile.with(Setting::DigitBits, digitBits)
                        .with(Setting::Headroom, headroom)
                        .with(Setting::LookupBits, lookupBits)
                        .with(Setting::FactorLog, anyFactorLog),
                    best.plan.choices};
          if (Score score = attempt(plan, bound); score.isFeasible())
            fits.push_back({std::move(plan), score});
        }
    std::ranges::stable_sort(fits, {}, &Trial::score);
    for (const Trial &fit : fits)
      descend(fit, budget);
  }

  /// A large program can afford only the neighbours of its value.
  std::vector<unsigned> nextValues(const Profile &profile,
                                   Setting setting) const {
    std::vector<unsigned> all = valuesToTry(setting, candidateTable);
    auto own = llvm::find(all, profile.all()[unsigned(setting)]);
    if (!isLarge() || own == all.end())
      return all;
    return {own - (own != all.begin()), own + 1 + (own + 1 != all.end())};
  }

  /// A change of digits may keep the boundary's precision or its headroom.
  std::vector<Profile> changesOf(const Profile &profile, Setting setting,
                                 unsigned value) const {
    std::vector<Profile> result{profile.with(setting, value)};
    unsigned precision =
        profile[Setting::DigitBits] + profile[Setting::Headroom];
    if (setting == Setting::DigitBits && options.composable &&
        !options.limits.existingKeys) {
      if (value <= precision)
        result.push_back(result[0].with(Setting::Headroom, precision - value));
      if (profile.wasRead(Setting::SelectorBits) && value <= maxSelectorBits)
        result.push_back(result[0].with(Setting::SelectorBits, value));
    }
    return result;
  }

  llvm::SmallVector<uint32_t> neededFamilies(const Plan &plan) const {
    std::vector<bool> needed = candidateTable.neededSites(plan);
    std::map<uint32_t, uint64_t> lanes;
    for (const Site &site : candidateTable.graph.sites)
      if (needed[site.id] && candidateTable.candidates[site.id].size() > 1)
        lanes[candidateTable.familyOf[site.id]] +=
            uint64_t{site.loop.turns} * site.lanes * spanBits(site.range);
    auto families = llvm::to_vector(llvm::make_first_range(lanes));
    // The largest first, in case the budget runs out.
    std::ranges::stable_sort(families, std::greater(),
                             [&](uint32_t family) { return lanes[family]; });
    return families;
  }

  /// The plan's score if it beats `bound`, and else an infeasible one.
  Score attempt(const Plan &plan, Score bound) {
    // Whatever follows from this plan has been searched already.
    if (!tried.emplace(plan.profile.all(), plan.choices).second)
      return {};
    if (options.onProgress)
      options.onProgress(std::min(1.0, 1.0 * effort.nodes / effortLimit.nodes));
    effort += effortPerTrial + Effort{candidateTable.graph.sites.size()};
    try {
      Layout layout = lower(candidateTable, plan);
      effort += {layout.netlist.nodes.size() + layout.netlist.preparation};
      parameters::Demand demand =
          estimateDemand(layout, options.threads, options.assumesCorrelation);
      size_t missing =
          unmetPreferences(candidateTable, plan, layout, demand).size();
      if (missing > bound.missing)
        return {};
      const parameters::Limits &limits = options.limits;
      demand.arguments = measureArguments(layout, candidateTable.graph);
      // Under a public key, only the search can tell how large they are.
      if (demand.arguments.bytes > limits.maxInputBytes && !limits.publicKey) {
        if (missing == 0)
          rejections.note({Failure::InputsTooLarge, 0, demand.arguments.bytes});
        return {};
      }
      uint64_t fitsBefore = searches.keyFits;
      auto outcome =
          searches.search(std::move(demand),
                          missing < bound.missing ? Time::never() : bound.time);
      effort += {(searches.keyFits - fitsBefore) * nodesPerKeyFit};
      if (auto *solution = std::get_if<parameters::Solution>(&outcome)) {
        found.push_back({plan, {missing, solution->time}});
        return found.back().score;
      }
      if (missing == 0)
        rejections.note(std::get<Failure>(outcome));
    } catch (const Refusal &refusal) {
      rejections.note(refusal);
    }
    return {};
  }

  std::string_view unusedBy(const Plan &plan) const {
    Layout layout = lower(candidateTable, plan);
    return *unmetPreferences(candidateTable, plan, layout,
                             estimateDemand(layout, options.threads))
                .begin();
  }

  const CandidateTable &candidateTable;
  const Options &options;
  const Time rival;

  std::set<std::pair<std::array<uint8_t, settingCount>, std::vector<uint8_t>>>
      tried;
  std::vector<Trial> found;
  parameters::SearchMemo searches{options.limits};
  Effort effort;
  Rejections rejections{candidateTable};
};

} // namespace

PlanOutcome findPlans(const CandidateTable &candidateTable, Time rival) {
  return Planner(candidateTable, rival).run();
}

std::vector<PricedPlan> findPlansThatBeat(const CandidateTable &candidateTable,
                                          Time rolled, const Profile &profile) {
  return Planner(candidateTable, rolled).challenge(profile);
}

} // namespace lutsmith::plan
