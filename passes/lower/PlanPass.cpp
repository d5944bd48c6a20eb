#include "passes/Passes.h"
#include "passes/analysis/noise/NoiseAnalysis.h"
#include "passes/calls/RollCalls.h"
#include "passes/lower/Lower.h"
#include "passes/optimise/Passes.h"
#include "passes/plan/Planner.h"

#include <format>

using namespace mlir;

namespace lutsmith {
namespace {

using namespace plan;

/// How many plans may get the exact analysis while none has passed it.
constexpr size_t maxFinalists = 24;
/// How many may get it once one has.
constexpr size_t usualFinalists = 6;
/// Another is lowered only if its estimate is faster by one part in so many.
constexpr int64_t leastGain = 100;
/// The estimate takes a sum's terms to be independent. Where they are not, and
/// every finalist fails, the search is repeated with these margins.
constexpr double varianceMargins[] = {2, 4, 16};
/// So it is if the best that passes is this much slower than the best estimate.
constexpr int64_t misleadingRatio = 3;

struct Lowered {
  /// Null if no plan fits.
  OwningOpRef<ModuleOp> module;
  parameters::Time time = parameters::Time::never();
  Profile profile{};
};

LogicalResult checkNames(Location location, const Options &options,
                         const Source &source) {
  auto check = [](Location where, const std::string &name) {
    if (findStrategy(name))
      return success();
    std::string known;
    for (const Strategy *strategy : allStrategies())
      known += (known.empty() ? "" : ", ") + std::string(strategy->name);
    return fhe::refuse(where, "there is no strategy '" + name + "'",
                       "choose from " + known);
  };
  for (const std::string &name :
       llvm::concat<const std::string>(options.preferred, options.forbidden))
    if (failed(check(location, name)))
      return failure();
  for (const Site &site : source.graph.sites) {
    if (site.preferred.empty())
      continue;
    if (failed(check(source.locations[site.id], site.preferred)))
      return failure();
    if (findStrategy(site.preferred)->isForWholeProgram())
      return fhe::refuse(source.locations[site.id],
                         "'" + site.preferred +
                             "' can only hold for a whole program",
                         "pass it to compile, as prefer");
  }
  for (const std::string &name : options.preferred)
    if (llvm::is_contained(options.forbidden, name))
      return fhe::refuse(location,
                         "'" + name + "' is both preferred and forbidden",
                         "leave it out of one list");
  const parameters::Limits &limits = options.limits;
  std::string cause = limits.techniques.contradiction();
  for (const std::string &name : options.preferred)
    if (auto needed = findStrategy(name)->prerequisite;
        limits.techniques.forbids(needed))
      cause = std::format("'{}' needs '{}', which is forbidden", name,
                          nameOf(*needed));
  if (limits.existingKeys && cause.empty())
    if (cause = limits.techniques.breachBy(*limits.existingKeys);
        !cause.empty())
      cause = "the keys of the compatible circuit are made " + cause;
  if (!cause.empty())
    return fhe::refuse(location, cause, "change prefer or forbid");
  return success();
}

/// Whether the estimates of their noise are likely to err alike.
bool areKin(const Plan &a, const Plan &b) {
  // The estimate leaves out that packed selectors share their noise.
  auto isPacked = [](const Plan &plan) {
    return plan.profile[Setting::SelectorSource] ==
           unsigned(SelectorSource::Packed);
  };
  if (isPacked(a) || isPacked(b))
    return isPacked(a) && isPacked(b);
  return llvm::all_of(
      std::array{Setting::DigitBits, Setting::Carry, Setting::GainLog},
      [&](Setting setting) {
        return a.profile[setting] == b.profile[setting];
      });
}

/// The first plan has turned out to take `exact`. If that is far more than its
/// estimate, the others of its kind go behind those of other kinds.
void demoteKin(MutableArrayRef<PricedPlan> plans, parameters::Time exact) {
  constexpr double tolerated = 1.25;
  double error = exact.wallSeconds() / plans[0].time.wallSeconds();
  if (!(error > tolerated))
    return;
  for (PricedPlan &other : plans.drop_front())
    if (areKin(other.plan, plans[0].plan))
      other.time.wall = std::chrono::duration_cast<model::Duration>(
          other.time.wall * (error / tolerated));
  std::ranges::stable_sort(plans.drop_front(), {}, &PricedPlan::time);
}

/// An estimate of the noise may be too low. So plans are lowered, the fastest
/// first, until no other could beat the best by its exact noise. `report`
/// becomes the first failure, if it has none.
Lowered lowerBest(const Source &source, const CandidateTable &candidateTable,
                  std::vector<PricedPlan> plans,
                  std::function<void()> &report) {
  const Options &options = candidateTable.options;
  Lowered best;
  for (size_t rank = 0; rank < std::min(plans.size(), maxFinalists); ++rank) {
    const PricedPlan &priced = plans[rank];
    if (best.module &&
        (rank >= usualFinalists + options.limits.pins.any() ||
         priced.time.wall >= best.time.wall - best.time.wall / leastGain))
      break;
    try {
      OwningOpRef<ModuleOp> module =
          writeModule(source, candidateTable, priced.plan);
      noise::NoiseAnalysis analysis = *noise::NoiseAnalysis::of(
          *module, options.limits.areSelectorsClassic());
      auto outcome = parameters::search(analysis.demand(options.threads),
                                        options.limits, best.time);
      if (auto *solution = std::get_if<parameters::Solution>(&outcome)) {
        best = {std::move(module), solution->time, priced.plan.profile};
        if (!options.limits.pins.any())
          demoteKin(MutableArrayRef(plans).drop_front(rank), best.time);
      } else if (!report) {
        const auto &failure = std::get<parameters::Failure>(outcome);
        report = [location = analysis.locationOf(failure.origin),
                  reason = explain(failure, options.limits)] {
          (void)fhe::refuse(location, reason.cause, reason.advice);
        };
      }
    } catch (const Refusal &refusal) {
      if (!report)
        report = [&source, refusal] {
          emitError(source.locations[refusal.site], refusal.cause);
        };
    }
  }
  return best;
}

/// Searches again, under other options. Empty if no plan meets them.
std::vector<PricedPlan> findPlansUnder(const CandidateTable &candidateTable,
                                       const Options &options) {
  auto outcome = findPlans(CandidateTable(candidateTable.graph, options));
  auto *plans = std::get_if<0>(&outcome);
  return plans ? std::move(*plans) : std::vector<PricedPlan>();
}

/// Pinned parameters may have been fitted to a plan's exact noise, and be too
/// tight for its estimate. So the best plans without the pins compete too.
PlanOutcome findFinalists(const CandidateTable &candidateTable,
                          parameters::Time rival) {
  auto outcome = findPlans(candidateTable, rival);
  if (!candidateTable.limits.pins.any())
    return outcome;
  Options unpinned = candidateTable.options;
  unpinned.limits.pins = {};
  std::vector<PricedPlan> plans = findPlansUnder(candidateTable, unpinned);
  if (plans.empty())
    return outcome;
  plans.resize(std::min(plans.size(), usualFinalists));
  if (auto *pinned = std::get_if<0>(&outcome)) {
    plans.insert(plans.begin(), pinned->front());
    llvm::append_range(plans, llvm::drop_begin(*pinned));
  }
  return plans;
}

/// What to search under, in turn, if the estimates prove too low.
std::vector<Options> stricterForms(const Options &options) {
  std::vector<Options> forms;
  // Keys that exist have no room for a margin on all noise. They do have room
  // for short sums, however the terms are correlated.
  if (options.limits.existingKeys)
    forms.emplace_back(options).assumesCorrelation = true;
  else
    // The exponent of a failure probability goes as 1 / variance.
    for (double factor : varianceMargins)
      forms.emplace_back(options).limits.log2FailureProbability *= factor;
  return forms;
}

/// Gives no module if it is far slower than `rival`, or if no plan fits. In
/// that case `report` says why.
Lowered lowerFastest(const Source &source, const Options &options,
                     parameters::Time rival, std::function<void()> &report) {
  CandidateTable candidateTable(source.graph, options);
  auto outcome = findFinalists(candidateTable, rival);
  if (auto *rejection = std::get_if<Rejection>(&outcome)) {
    Location where = rejection->site ? source.locations[*rejection->site]
                                     : source.functions.front()->getLoc();
    report = [where, why = *rejection] {
      (void)fhe::refuse(where, why.cause, why.advice);
    };
    return {};
  }
  std::vector<PricedPlan> &plans = std::get<0>(outcome);
  // The exact analysis would not make up a factor of two.
  if (llvm::all_of(plans, [&](const PricedPlan &plan) {
        return plan.time.wall / 2 > rival.wall;
      }))
    return {};
  Lowered lowered = lowerBest(source, candidateTable, plans, report);
  for (const Options &stricter : stricterForms(options)) {
    // Else the search was misled by plans that have turned out too noisy.
    if (lowered.time.wall / misleadingRatio <= plans[0].time.wall ||
        (lowered.module && options.limits.pins.any()))
      break;
    plans = findPlansUnder(candidateTable, stricter);
    if (plans.empty())
      break;
    if (Lowered again = lowerBest(source, candidateTable, plans, report);
        again.time < lowered.time)
      lowered = std::move(again);
  }
  return lowered;
}

/// A copy of the module, if a rewrite changes it. Errors are dropped, since
/// those of the program as written mean more to its author.
OwningOpRef<ModuleOp> rewritten(ModuleOp module,
                                function_ref<bool(func::FuncOp)> rewrite) {
  ScopedDiagnosticHandler silence(module.getContext(),
                                  [](Diagnostic &) { return success(); });
  OwningOpRef<ModuleOp> copy = module.clone();
  bool changed = false;
  for (auto function : copy->getOps<func::FuncOp>()) {
    if (!rewrite(function))
      continue;
    changed = true;
    if (failed(simplify(function)))
      return nullptr;
  }
  return changed ? std::move(copy) : nullptr;
}

bool prefersCalls(const Options &options) {
  return llvm::is_contained(options.preferred, subroutineStrategy.name);
}

bool rollAsAsked(func::FuncOp function, const Options &options) {
  return !llvm::is_contained(options.forbidden, subroutineStrategy.name) &&
         rollCalls(function, options.threads, prefersCalls(options));
}

/// Plans the forms that rewrites give one program.
struct Forms {
  const Source &asWritten;
  const Options &options;

  /// Rolled if it is long, unless that is slower or has no plan.
  Lowered lower(ModuleOp module, const Source &source, parameters::Time rival,
                std::function<void()> &report) const {
    OwningOpRef<ModuleOp> rolled =
        rewritten(module, [&](func::FuncOp function) {
          return rollAsAsked(function, options);
        });
    std::function<void()> unheard;
    Lowered best;
    if (Source ofRolled; read(*rolled, ofRolled))
      best = lowerFastest(ofRolled, options, rival, unheard);
    if (!best.module)
      return lowerFastest(source, options, rival, report);
    if (prefersCalls(options) || !llvm::all_of(source.functions, isQuickToTry))
      return best;
    CandidateTable candidateTable(source.graph, options);
    Lowered inlined = lowerBest(
        source, candidateTable,
        findPlansThatBeat(candidateTable, best.time, best.profile), unheard);
    return std::move(inlined.time < best.time ? inlined : best);
  }

  Lowered lowerAfter(bool (*rewrite)(func::FuncOp), ModuleOp module) const {
    OwningOpRef<ModuleOp> copy = rewritten(module, rewrite);
    std::function<void()> unheard;
    Source source;
    return read(*copy, source)
               ? lower(*copy, source, parameters::Time::never(), unheard)
               : Lowered();
  }

  /// Fails if the module is null.
  bool read(ModuleOp module, Source &source) const {
    if (!module || failed(readModule(module, source)))
      return false;
    // The type of a composable result must not depend on which form wins.
    for (auto [output, written] :
         llvm::zip_equal(source.graph.outputs, asWritten.graph.outputs))
      output.declared = written.declared;
    return true;
  }
};

bool hasClearArgument(ModuleOp module) {
  for (auto function : module.getOps<func::FuncOp>())
    for (unsigned index = 0; index < function.getNumArguments(); ++index)
      if (function.getArgAttr(index, fhe::clearAttrName))
        return true;
  return false;
}

} // namespace

LogicalResult rollCallsAndSimplify(func::FuncOp function,
                                   const CompileOptions &options) {
  // Simplifying first refuses a function that has no ranges.
  return failure(
      failed(simplify(function)) ||
      (rollAsAsked(function, options) && failed(simplify(function))));
}

LogicalResult planModule(ModuleOp module, const CompileOptions &given) {
  auto functions = module.getOps<func::FuncOp>();
  if (functions.empty())
    return module.emitError("has no function");
  Location location = (*functions.begin()).getLoc();
  Options options = given;
  options.limits.sanitizes = given.sanitize.value_or(options.limits.publicKey ||
                                                     hasClearArgument(module));
  if (options.limits.sanitizes)
    module->setAttr(tfhe::sanitizedAttrName,
                    UnitAttr::get(module.getContext()));
  prepareStatuses(module, given.inheritedExceptions, options.composable,
                  options.limits.publicKey);
  Source source;
  if (failed(readModule(module, source)))
    return failure();
  if (failed(checkNames(location, options, source)))
    return failure();

  Forms forms{source, options};
  Lowered best = forms.lowerAfter(pickByKey, module);
  std::function<void()> report;
  Lowered asWritten = forms.lower(module, source, best.time, report);
  if (asWritten.time <= best.time)
    best = std::move(asWritten);
  if (!best.module && options.limits.existingKeys)
    best = forms.lowerAfter(spellOut, module);
  if (!best.module) {
    report();
    return failure();
  }
  module.getBodyRegion().takeBody(best.module->getBodyRegion());
  return success();
}

} // namespace lutsmith
