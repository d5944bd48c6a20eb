// Finds the fastest parameters under which every requirement holds.
//
// It is a branch and bound over the ring, the ways of rotating and the levels
// of each gadget. Those fix the noise at the input of each rotation. What is
// left of the tolerance is the budget for the switches, and KeyFit.cpp finds
// the shortest small key that keeps to it.
#include "passes/parameters/Search.h"

#include "passes/parameters/SearchSpace.h"
#include "runtime/model/Charges.h"
#include "runtime/model/Cost.h"
#include "runtime/model/Rotating.h"
#include "runtime/ops/GivenSelector.h"

#include "llvm/Support/SaveAndRestore.h"

namespace lutsmith::parameters {
namespace {

using model::Gadget;

/// The likeliest first, for a good bound early.
constexpr model::Ring usualRings[] = {
    {1, 2048}, {2, 1024},  {4, 512},   {3, 512},  {6, 256},
    {5, 256},  {1, 1024},  {3, 1024},  {2, 2048}, {1, 4096},
    {1, 8192}, {1, 16384}, {1, 32768}, {1, 65536}};

/// Keeps floating-point error from tripping the final check.
constexpr double roundingMargin = 0.9999;
/// Of lengthening the keys, after which a trial is given up.
constexpr unsigned maxRounds = 12;
/// Fewer coefficients to a polynomial double the bytes, and save little more.
constexpr uint32_t leastPackedPlaces = 16;
/// Unpacked, they are all in memory at once, at about 150 kB each.
constexpr uint64_t maxPackedSelectors = 2048;
/// Packing makes the arguments many times larger, so it must save one part in
/// so many of the time.
constexpr int64_t leastGainOfPacking = 7;

class Search {
public:
  Search(const Demand &demand, const Limits &limits, Time toBeat)
      : demand(demand), limits(limits), toBeat(toBeat),
        tolerance(roundingMargin *
                  model::tolerableVariance(limits.log2FailureProbability, 0)) {
    trial.parameters.boundary = demand.boundary;
    trial.parameters.publicKey = limits.publicKey;
    trial.extensionLogs.resize(demand.groups.size());
    for (auto [i, group] : llvm::enumerate(demand.groups)) {
      groupsOfKey.resize(
          std::max<size_t>(groupsOfKey.size(), group.kind.key + 1));
      groupsOfKey[group.kind.key].push_back(i);
    }
  }

  uint64_t keyFits = 0;

  SearchOutcome run() {
    if (limits.existingKeys)
      tryExistingKeys();
    else if (limits.pins.admit(parameters().boundary, groupsOfKey.size()))
      tryRings();
    if (!best)
      return explainFailure();
    if (auto &boundary = best->choice.parameters.boundary)
      boundary->variance =
          sourceVariances(demand, best->choice.parameters)[ops::BoundaryNoise];
    return *best;
  }

private:
  model::Parameters &parameters() { return trial.parameters; }
  double toleranceAt(const RotationGroup &group) const {
    return std::ldexp(tolerance, -2 * int(group.kind.precision));
  }
  double charged(const Requirements &requirements,
                 const SourceVariances &sources) const {
    return model::ciphertextCharge(trial.parameters.ring) *
           requirements.worst(sources).variance;
  }
  /// What is left for the switches of a rotation's input.
  double budgetAt(const RotationGroup &group,
                  const SourceVariances &sources) const {
    return toleranceAt(group) - charged(group.inputs, sources);
  }

  /// Rings that make the results large are tried only if no other will do, and
  /// so are uniform keys.
  void tryRings() {
    if (limits.pins.boundary)
      parameters().boundary = limits.pins.boundary;
    std::vector<model::Ring> pinned = limits.pins.rings();
    llvm::ArrayRef rings = usualRings;
    if (!pinned.empty())
      rings = pinned;
    for (bool isCompact : {true, false})
      for (KeyKind kind : {KeyKind::InBlocks, KeyKind::Uniform}) {
        if (kind == KeyKind::InBlocks && !mayUseBlocks(demand, limits))
          continue;
        for (model::Ring ring : rings)
          if (demand.needs.fitIn(ring) &&
              (ring.glweDimension <= demand.maxGlweDimension) == isCompact)
            tryRing(ring, kind);
        if (best || wasBounded)
          return;
      }
  }

  void tryExistingKeys() {
    parameters() = *limits.existingKeys;
    if (!demand.needs.fitIn(parameters().ring) ||
        !hasKeysFor(demand, parameters()))
      return;
    SourceVariances sources = sourceVariances(demand, parameters());
    if (!resultsFit(sources))
      return;
    for (auto [group, extension] :
         llvm::zip(demand.groups, trial.extensionLogs)) {
      double budget = budgetAt(group, sources);
      extension = group.kind.minExtensionLog;
      while (switchingNoise(group.kind, parameters(), extension).charged >
             budget)
        if (++extension >
            maxExtensionLog(group.kind, parameters().smallKeys[group.kind.key]))
          return;
    }
    if (inputsFit())
      offer(timeOf(demand, trial, limits.calibration));
  }

  bool resultsFit(const SourceVariances &sources) const {
    return charged(demand.decryptions, sources) <= tolerance &&
           demand.fedBack.worst(sources).variance <=
               sources[ops::BoundaryNoise];
  }

  bool inputsFit() {
    ByteCount bytes = inputBytes(demand, parameters());
    if (bytes > limits.maxInputBytes)
      leastInputBytes = std::min(leastInputBytes, bytes);
    return bytes <= limits.maxInputBytes;
  }

  void offer(Time time) {
    if (demand.needs.packedSelectors)
      time.wall += time.wall / leastGainOfPacking;
    if (time < toBeat) {
      toBeat = time;
      best = {trial, time};
    } else {
      wasBounded = true;
    }
  }

  void tryRing(model::Ring ring, KeyKind kind) {
    space.emplace(ring, limits);
    parameters().ring = ring;
    parameters().smallKeys.resize(groupsOfKey.size());
    listLeveledKeys();
    for (RotationMethods ways : rotationMethodsFor(demand, ring, limits, kind))
      for (uint32_t levels : demand.needs.selectorGadget
                                 ? space->selectorLevels()
                                 : llvm::seq(1u, 2u)) {
        if (demand.needs.selectors())
          parameters().selectors->gadget = {1, levels};
        for (LeveledKey &key : leveledKeys)
          key.take(0);
        if (choosePacking())
          tryWays(ways);
      }
  }

  /// Fewer selectors to a polynomial are quieter, so they fill the budget.
  bool choosePacking() {
    const auto &pinned = limits.pins.selectors;
    if (!demand.needs.selectors())
      return true;
    model::Selectors &selectors = *parameters().selectors;
    selectors.packed = pinned ? pinned->packed : 0;
    if (!demand.needs.packedSelectors)
      return !(selectors.packed &&
               (demand.needs.wholeSelectors || !demand.needs.lifting));
    if (demand.countOf(ops::GivenSelector::unpack) > maxPackedSelectors)
      return false;
    if (pinned)
      return selectors.packed;
    for (uint32_t places = leastPackedPlaces;
         places <= model::minPolynomialSize; places *= 2) {
      selectors.packed = places / selectors.gadget.levels;
      if (selectors.packed &&
          inputBytes(demand, parameters()) <= limits.maxInputBytes)
        return true;
    }
    return false;
  }

  /// A gadget of the trial, and those that it can be.
  struct LeveledKey {
    Gadget *gadget;
    llvm::ArrayRef<Gadget> choices;

    void take(size_t place) { *gadget = choices[place]; }
  };

  /// Leaves out the keys that nothing needs.
  void listLeveledKeys() {
    bool liftsByTrace = demand.needs.lifting && !limits.areSelectorsClassic();
    leveledKeys.clear();
    mayShareTrace = liftsByTrace && !limits.pins.selectors;
    if (demand.needs.selectors())
      parameters().selectors.emplace().sharedTrace =
          mayShareTrace || (liftsByTrace && limits.pins.selectors->sharedTrace);
    if (liftsByTrace || demand.needs.trace)
      leveledKeys.push_back({&parameters().trace.emplace(), space->traces()});
    if (liftsByTrace || demand.needs.schemeSwitch)
      leveledKeys.push_back(
          {&parameters().selectors->schemeSwitch, space->schemeSwitches()});
    if (demand.needs.lifting && !liftsByTrace)
      leveledKeys.push_back(
          {&parameters().selectors->privateSwitch, space->privateSwitches()});
  }

  llvm::ArrayRef<Gadget> rotationsOf(size_t key) {
    return space->rotations(key, parameters().smallKeys[key].rotating);
  }

  /// Fits the keys to the quietest possible inputs, for a lower bound on time.
  void tryWays(RotationMethods ways) {
    for (auto [group, extension] :
         llvm::zip(demand.groups, trial.extensionLogs))
      extension = group.kind.minExtensionLog;
    for (auto [index, key] : llvm::enumerate(parameters().smallKeys))
      key = space->cheapest(index, ways[index]);
    if (isBeaten(timeOf(demand, trial, limits.calibration)))
      return;
    SourceVariances sources = quietestSources(0);
    if (!resultsFit(sources))
      return;
    for (size_t key = 0; key < groupsOfKey.size(); ++key)
      if (!fitKey(key, sources))
        return;
    tryRotations(trial, 0);
  }

  /// With the finest gadgets, but for the rotations of the first `fixed` keys.
  SourceVariances quietestSources(size_t fixed) {
    llvm::SaveAndRestore restore(parameters());
    for (size_t key = fixed; key < groupsOfKey.size(); ++key)
      parameters().smallKeys[key].rotation = rotationsOf(key).back();
    for (LeveledKey &key : leveledKeys)
      key.take(key.choices.size() - 1);
    if (mayShareTrace)
      parameters().selectors->sharedTrace = false;
    if (demand.needs.selectorGadget)
      fitSelectorBase();
    return sourceVariances(demand, parameters());
  }

  /// Whether no rotations of the keys after the first `fixed` can mend these.
  bool isHopeless(size_t fixed) {
    SourceVariances sources = quietestSources(fixed);
    return !resultsFit(sources) ||
           llvm::any_of(demand.groups, [&](const RotationGroup &group) {
             return budgetAt(group, sources) <= 0;
           });
  }

  bool isBeaten(Time bound) {
    wasBounded |= bound >= toBeat;
    return bound >= toBeat;
  }

  /// Even for the message, which tells the least keys that would do.
  bool isTooLarge(const model::Parameters &ideal) const {
    ByteCount bytes;
    for (const model::SmallKey &key : ideal.smallKeys)
      bytes += model::rotationKeyBytes(ideal.ring, key);
    return bytes > limits.maxKeyBytes && (best || bytes >= leastKeyBytes);
  }

  void tryRotations(Choice ideal, size_t key) {
    if (key == groupsOfKey.size()) {
      trial = ideal;
      return tryLeveledKeys();
    }
    for (Gadget gadget : rotationsOf(key)) {
      ideal.parameters.smallKeys[key].rotation = gadget;
      if (isBeaten(timeOf(demand, ideal, limits.calibration)) ||
          isTooLarge(ideal.parameters))
        break;
      trial = ideal;
      if (key + 1 == groupsOfKey.size() || !isHopeless(key + 1))
        tryRotations(ideal, key + 1);
    }
    trial = ideal;
  }

  /// The trace and the scheme switch are cheap beside the rotations. So they
  /// start at their best, and get coarser for as long as that pays.
  void tryLeveledKeys() {
    Choice ideal = trial;
    llvm::SmallVector<size_t, 3> places;
    for (const LeveledKey &key : leveledKeys)
      places.push_back(key.choices.size() - 1);
    auto attempt = [&] {
      trial = ideal;
      for (auto [key, place] : llvm::zip(leveledKeys, places))
        key.take(place);
      return complete();
    };
    Time time = attempt();
    if (time == Time::never() && mayShareTrace) {
      ideal.parameters.selectors->sharedTrace = false;
      time = attempt();
    }
    if (time == Time::never() || leveledKeys.empty())
      return;
    // Even for free, these could not make up the difference.
    if (time.wall - timeOfRest(demand, parameters(), limits.calibration).wall +
            timeOfRest(demand, ideal.parameters, limits.calibration).wall >
        toBeat.wall)
      return;
    auto coarsen = [&](size_t &index) {
      if (index == 0)
        return false;
      --index;
      Time next = attempt();
      bool pays = next < time;
      pays ? void(time = next) : void(++index);
      return pays;
    };
    for (bool changed = true; std::exchange(changed, false);)
      for (size_t &place : places)
        changed |= coarsen(place);
  }

  /// The base at which the tightest requirement has the most to spare.
  void fitSelectorBase() {
    Gadget &gadget = parameters().selectors->gadget;
    if (limits.pins.selectorGadget().levels) {
      gadget = limits.pins.selectorGadget();
      return;
    }
    auto tightness = [&] {
      SourceVariances sources = sourceVariances(demand, parameters());
      double worst = demand.decryptions.worst(sources).variance / tolerance;
      for (const RotationGroup &group : demand.groups)
        worst = std::max(worst, group.inputs.worst(sources).variance /
                                    toleranceAt(group));
      return worst;
    };
    // The guess only says where the walk to the best base starts.
    constexpr uint32_t maxBits = 60, guessedBits = 22;
    uint32_t largest = std::min(model::maxBaseLog, maxBits / gadget.levels);
    gadget.baseLog = std::min(largest, guessedBits / (gadget.levels + 1));
    double least = tightness();
    for (int step : {1, -1})
      for (;;) {
        gadget.baseLog += step;
        double next = gadget.baseLog >= 1 && gadget.baseLog <= largest
                          ? tightness()
                          : least;
        if (next >= least) {
          gadget.baseLog -= step;
          break;
        }
        least = next;
      }
  }

  /// Fits the small keys to the trial's gadgets, and offers the result.
  Time complete() {
    if (demand.needs.selectorGadget)
      fitSelectorBase();
    // A longer key makes its rotations noisier, which may lengthen it again.
    for (unsigned grew = true, rounds = 0; grew; ++rounds) {
      SourceVariances sources = sourceVariances(demand, parameters());
      if (rounds == maxRounds || !resultsFit(sources))
        return Time::never();
      grew = false;
      for (size_t key = 0; key < groupsOfKey.size(); ++key) {
        uint32_t before = parameters().smallKeys[key].dimension;
        if (!fitKey(key, sources))
          return Time::never();
        grew |= parameters().smallKeys[key].dimension > before;
      }
    }
    Time time = timeOf(demand, trial, limits.calibration);
    ByteCount keyBytes = model::evaluationKeyBytes(parameters());
    if (!inputsFit())
      return time;
    if (keyBytes.count && keyBytes + keyHeaderBytes > limits.maxKeyBytes)
      leastKeyBytes = std::min(leastKeyBytes, keyBytes + keyHeaderBytes);
    else
      offer(time);
    return time;
  }

  bool fitKey(size_t index, const SourceVariances &sources) {
    llvm::SmallVector<NoiseBudget, 8> budgets;
    for (size_t i : groupsOfKey[index]) {
      const RotationGroup &group = demand.groups[i];
      budgets.push_back({&group, budgetAt(group, sources)});
      if (budgets.back().variance <= 0)
        return false;
    }
    ++keyFits;
    KeyFit fit = parameters::fitKey(parameters(), index, budgets, *space,
                                    limits.calibration);
    if (fit.time == Time::never())
      return false;
    parameters().smallKeys[index] = fit.key;
    for (auto [i, extension] : llvm::zip(groupsOfKey[index], fit.extensionLogs))
      trial.extensionLogs[i] = extension;
    return true;
  }

  Failure explainFailure() {
    Failure failure{wasBounded ? Failure::TooSlow : Failure::TooNoisy};
    if (!wasBounded && leastKeyBytes != ByteCount::unlimited())
      failure = {Failure::KeysTooLarge, 0, leastKeyBytes};
    else if (!wasBounded && leastInputBytes != ByteCount::unlimited())
      failure = {Failure::InputsTooLarge, 0, leastInputBytes};
    // Blames the place that is nearest its limit, under typical variances.
    constexpr double ofSource = 0x1p-40, ofSwitches = 0x1p-20;
    SourceVariances typical;
    typical.fill(ofSource);
    auto [worst, origin] = demand.decryptions.worst(typical);
    failure.origin = origin;
    for (const RotationGroup &group : demand.groups) {
      auto [variance, where] = group.inputs.worst(typical);
      double tightness =
          std::ldexp(variance + ofSwitches, 2 * group.kind.precision);
      if (tightness > worst)
        std::tie(worst, failure.origin) = std::pair(tightness, where);
    }
    return failure;
  }

  const Demand &demand;
  const Limits &limits;
  Time toBeat;
  /// At precision 0.
  double tolerance;
  std::vector<llvm::SmallVector<size_t, 8>> groupsOfKey;
  std::optional<SearchSpace> space;
  llvm::SmallVector<LeveledKey, 3> leveledKeys;
  /// Pinned selectors say for themselves.
  bool mayShareTrace = false;
  Choice trial;
  std::optional<Solution> best;
  bool wasBounded = false;
  ByteCount leastKeyBytes = ByteCount::unlimited(),
            leastInputBytes = ByteCount::unlimited();
};

} // namespace

SearchOutcome search(const Demand &demand, const Limits &limits, Time toBeat,
                     uint64_t *keyFits) {
  auto searchFor = [&](const Demand &whole) {
    Search search(whole, limits, toBeat);
    SearchOutcome outcome = search.run();
    if (keyFits)
      *keyFits += search.keyFits;
    return outcome;
  };
  if (!demand.boundary || limits.existingKeys)
    return searchFor(demand);

  Demand least = demand;
  if (limits.compactValues) {
    if (demand.boundary->precision == demand.boundary->digitBits)
      return Failure();
    least.reserveRounding();
    if (limits.reservesSanitizing)
      least.reserveSanitizing();
  }
  if (least.groups.empty())
    return searchFor(least);
  Demand ample = least;
  ample.reserveCaution();
  SearchOutcome outcome = searchFor(ample);
  // The user's pins and limit on the keys come before that room.
  const Failure *failure = std::get_if<Failure>(&outcome);
  bool isCramped =
      failure && (failure->cause == Failure::KeysTooLarge ||
                  (failure->cause != Failure::TooSlow && limits.pins.any()));
  return isCramped ? searchFor(least) : outcome;
}

} // namespace lutsmith::parameters
