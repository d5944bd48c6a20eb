// Branch and bound over the ring and the levels of each gadget. Given those, a
// small key's dimension is the least at which its key switch is quiet enough.
#include "passes/parameters/Search.h"

#include "passes/parameters/Menu.h"
#include "runtime/model/Cost.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/SaveAndRestore.h"

#include <cmath>

namespace lutsmith::parameters {
namespace {

using model::Gadget;

/// The likeliest first, for a good bound early.
constexpr model::Ring usualRings[] = {
    {1, 2048}, {2, 1024},  {4, 512},   {3, 512},  {6, 256},
    {5, 256},  {1, 1024},  {3, 1024},  {2, 2048}, {1, 4096},
    {1, 8192}, {1, 16384}, {1, 32768}, {1, 65536}};

class Search {
public:
  Search(const Demand &demand, const Limits &limits,
         std::optional<model::Boundary> boundary, Time toBeat)
      : demand(demand), limits(limits), toBeat(toBeat),
        // A hair under, so that rounding cannot trip the final check.
        tolerance(0.9999 *
                  model::tolerableVariance(limits.log2FailureProbability, 0)) {
    trial.parameters.boundary = boundary;
    trial.parameters.publicKey = limits.publicKey;
    trial.extensionLogs.resize(demand.loads.size());
    for (auto [i, load] : llvm::enumerate(demand.loads)) {
      loadsOfKey.resize(std::max<size_t>(loadsOfKey.size(), load.kind.key + 1));
      loadsOfKey[load.kind.key].push_back(i);
    }
  }

  std::variant<Solution, Failure> run() {
    if (limits.pinned)
      tryPinned();
    else if (limits.pins.admit(parameters().boundary, loadsOfKey.size()))
      tryRings();
    if (!best)
      return explainFailure();
    if (auto &boundary = best->choice.parameters.boundary)
      boundary->variance =
          sourceVariances(demand, best->choice.parameters)[Boundary];
    return *best;
  }

private:
  model::Parameters &parameters() { return trial.parameters; }
  double toleranceAt(const Load &load) const {
    return std::ldexp(tolerance, -2 * int(load.kind.precision));
  }

  /// Larger results are better than no program.
  void tryRings() {
    if (limits.pins.boundary)
      parameters().boundary = limits.pins.boundary;
    std::vector<model::Ring> pinned = limits.pins.rings();
    llvm::ArrayRef rings = usualRings;
    if (!pinned.empty())
      rings = pinned;
    for (bool isCompact : {true, false}) {
      for (model::Ring ring : rings)
        if (ring.polynomialSize >= demand.minPolynomialSize &&
            (ring.glweDimension <= demand.maxGlweDimension) == isCompact)
          tryRing(ring);
      if (best || wasBounded)
        return;
    }
  }

  void tryPinned() {
    parameters() = *limits.pinned;
    if (loadsOfKey.size() > parameters().smallKeys.size() ||
        demand.minPolynomialSize > parameters().ring.polynomialSize ||
        !hasKeysFor(demand, parameters()))
      return;
    Noise sources = sourceVariances(demand, parameters());
    if (!resultsFit(sources))
      return;
    for (auto [load, extension] :
         llvm::zip(demand.loads, trial.extensionLogs)) {
      double room = toleranceAt(load) - load.inputs.worst(sources).first;
      extension = load.kind.minExtensionLog;
      while (switchingVariance(load.kind, parameters(), extension) > room)
        if (++extension > load.kind.maxExtensionLog)
          return;
    }
    offer(timeOf(demand, trial, limits.calibration));
  }

  bool resultsFit(const Noise &sources) const {
    return demand.decryptions.worst(sources).first <= tolerance &&
           demand.boundary.worst(sources).first <= sources[Boundary];
  }

  void offer(Time time) {
    if (time < toBeat) {
      toBeat = time;
      best = {trial, time};
    } else {
      wasBounded = true;
    }
  }

  void tryRing(model::Ring ring) {
    gadgets.emplace(ring, limits.pins);
    parameters().ring = ring;
    parameters().smallKeys.resize(loadsOfKey.size());
    for (uint32_t levels :
         demand.hasSelectors() ? gadgets->selectorLevels() : llvm::seq(1u)) {
      if (demand.hasSelectors())
        parameters().selectors = {{1, levels}, {}};
      setLeveledKeys(0, 0);
      tryRotations();
    }
  }

  /// Leaves out the keys that nothing needs.
  void setLeveledKeys(size_t trace, size_t schemeSwitch) {
    if (demand.traces())
      parameters().trace = gadgets->traces[trace];
    if (demand.liftsSelectors())
      parameters().selectors->schemeSwitch =
          gadgets->schemeSwitches[schemeSwitch];
  }

  /// Keys that would do for the quietest inputs bound all others from below.
  void tryRotations() {
    for (auto [load, extension] : llvm::zip(demand.loads, trial.extensionLogs))
      extension = load.kind.minExtensionLog;
    for (auto [index, key] : llvm::enumerate(parameters().smallKeys))
      key = gadgets->cheapest(index);
    if (isBeaten(timeOf(demand, trial, limits.calibration)))
      return;
    Noise sources = quietestSources(0);
    if (!resultsFit(sources))
      return;
    for (size_t key = 0; key < loadsOfKey.size(); ++key)
      if (!fitKey(key, sources))
        return;
    tryRotations(trial, 0);
  }

  /// With the finest gadgets, but for the rotations of the first `fixed` keys.
  Noise quietestSources(size_t fixed) {
    llvm::SaveAndRestore restore(parameters());
    for (size_t key = fixed; key < loadsOfKey.size(); ++key)
      parameters().smallKeys[key].rotation = gadgets->rotations(key).back();
    setLeveledKeys(gadgets->traces.size() - 1,
                   gadgets->schemeSwitches.size() - 1);
    if (parameters().selectors)
      fitSelectorBase();
    return sourceVariances(demand, parameters());
  }

  /// Whether no rotations of the keys after the first `fixed` can mend these.
  bool isHopeless(size_t fixed) {
    Noise sources = quietestSources(fixed);
    return !resultsFit(sources) ||
           llvm::any_of(demand.loads, [&](const Load &load) {
             return load.inputs.worst(sources).first >= toleranceAt(load);
           });
  }

  bool isBeaten(Time bound) {
    wasBounded |= bound >= toBeat;
    return bound >= toBeat;
  }

  void tryRotations(Choice ideal, size_t key) {
    if (key == loadsOfKey.size()) {
      trial = ideal;
      return tryLeveledKeys();
    }
    for (Gadget gadget : gadgets->rotations(key)) {
      ideal.parameters.smallKeys[key].rotation = gadget;
      if (isBeaten(timeOf(demand, ideal, limits.calibration)))
        break;
      trial = ideal;
      if (key + 1 == loadsOfKey.size() || !isHopeless(key + 1))
        tryRotations(ideal, key + 1);
    }
    trial = ideal;
  }

  /// The trace and the scheme switch are cheap beside the rotations. So they
  /// start at their best, and get coarser for as long as that pays.
  void tryLeveledKeys() {
    const Choice ideal = trial;
    size_t trace = gadgets->traces.size() - 1;
    size_t schemeSwitch = gadgets->schemeSwitches.size() - 1;
    auto attempt = [&] {
      trial = ideal;
      setLeveledKeys(trace, schemeSwitch);
      return complete();
    };
    Time time = attempt();
    if (time == Time::never() || !parameters().trace)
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
    for (bool changed = true; changed;)
      changed =
          coarsen(trace) | (demand.liftsSelectors() && coarsen(schemeSwitch));
  }

  /// The base at which the tightest requirement has the most room.
  void fitSelectorBase() {
    Gadget &gadget = parameters().selectors->gadget;
    if (limits.pins.selectorGadget().levels) {
      gadget = limits.pins.selectorGadget();
      return;
    }
    auto strain = [&] {
      Noise sources = sourceVariances(demand, parameters());
      double worst = demand.decryptions.worst(sources).first / tolerance;
      for (const Load &load : demand.loads)
        worst = std::max(worst,
                         load.inputs.worst(sources).first / toleranceAt(load));
      return worst;
    };
    uint32_t largest = std::min(model::maxBaseLog, 60 / gadget.levels);
    gadget.baseLog = std::min(largest, 22 / (gadget.levels + 1));
    double least = strain();
    for (int step : {1, -1})
      for (;;) {
        gadget.baseLog += step;
        double next =
            gadget.baseLog >= 1 && gadget.baseLog <= largest ? strain() : least;
        if (next >= least) {
          gadget.baseLog -= step;
          break;
        }
        least = next;
      }
  }

  /// Fits the small keys to the trial's gadgets, and offers the result.
  Time complete() {
    if (parameters().selectors)
      fitSelectorBase();
    // A longer key makes its rotations noisier, which may lengthen it again.
    for (unsigned grew = true, rounds = 0; grew; ++rounds) {
      Noise sources = sourceVariances(demand, parameters());
      if (rounds == maxRounds || !resultsFit(sources))
        return Time::never();
      grew = false;
      for (size_t key = 0; key < loadsOfKey.size(); ++key) {
        uint32_t before = parameters().smallKeys[key].dimension;
        if (!fitKey(key, sources))
          return Time::never();
        grew |= parameters().smallKeys[key].dimension > before;
      }
    }
    Time time = timeOf(demand, trial, limits.calibration);
    uint64_t keyBytes = model::evaluationKeyBytes(parameters());
    uint64_t selectorBytes = givenSelectorBytes(demand, parameters());
    if (selectorBytes > limits.maxSelectorBytes)
      leastSelectorBytes = std::min(leastSelectorBytes, selectorBytes);
    else if (keyBytes && keyBytes + keyHeaderBytes > limits.maxKeyBytes)
      leastKeyBytes = std::min(leastKeyBytes, keyBytes + keyHeaderBytes);
    else
      offer(time);
    return time;
  }

  /// The fastest key switch, dimension and extensions for the loads on a key.
  bool fitKey(size_t index, const Noise &sources) {
    llvm::SmallVector<double, 8> rooms;
    uint32_t widest = 0;
    for (size_t i : loadsOfKey[index]) {
      const Load &load = demand.loads[i];
      rooms.push_back(toleranceAt(load) - load.inputs.worst(sources).first);
      if (rooms.back() <= 0)
        return false;
      if (load.kind.maxExtensionLog)
        widest = std::max(widest, load.kind.precision);
    }

    Fit fastest;
    // Loads above the precision `native` are extended to make up for it.
    for (uint32_t native = widest, found = 0; found < 2; --native) {
      Fit fit = fitKey(index, rooms, native);
      found += fit.time != Time::never();
      if (fit.time < fastest.time)
        fastest = std::move(fit);
      if (native == 0 || widest - native == model::maxExtensionLog)
        break;
    }
    if (fastest.time == Time::never())
      return false;
    parameters().smallKeys[index] = fastest.key;
    for (auto [i, extension] : llvm::zip(loadsOfKey[index], fastest.extensions))
      trial.extensionLogs[i] = extension;
    return true;
  }

  struct Fit {
    model::SmallKey key;
    llvm::SmallVector<uint32_t, 8> extensions;
    Time time = Time::never();
  };

  Fit fitKey(size_t index, llvm::ArrayRef<double> rooms, uint32_t native) {
    Fit fit{parameters().smallKeys[index], {}};
    auto dimensions = gadgets->dimensions(index);
    // Each load's modulus switch, for each element of the key.
    llvm::SmallVector<double, 8> slopes;
    for (auto [i, room] : llvm::zip(loadsOfKey[index], rooms)) {
      const RotationKind &kind = demand.loads[i].kind;
      fit.extensions.push_back(
          std::clamp(kind.precision - std::min(kind.precision, native),
                     kind.minExtensionLog, kind.maxExtensionLog));
      slopes.push_back(model::modulusSwitchVariance(
          {1, {}, {}},
          resolutionLog(kind, parameters(), fit.extensions.back())));
      if (slopes.back() * *dimensions.begin() >= room)
        return fit;
    }

    model::SmallKey key = fit.key;
    for (uint32_t levels : gadgets->keySwitchLevels(index)) {
      auto excess = [&](uint32_t dimension) {
        double worst = -INFINITY;
        for (auto [slope, room] : llvm::zip(slopes, rooms))
          worst = std::max(worst, slope * dimension - room);
        return worst + gadgets->keySwitch(index, dimension, levels).variance;
      };
      // The excess falls with the key's noise, then rises with the rounding.
      auto first = llvm::partition_point(dimensions, [&](uint32_t n) {
        double here = excess(n);
        return here > 0 && excess(n + 1) < here;
      });
      if (first == dimensions.end() || excess(*first) > 0)
        continue;
      key.dimension = *first;
      key.keySwitch = gadgets->keySwitch(index, key.dimension, levels).gadget;
      Time time;
      for (auto [i, extension] : llvm::zip(loadsOfKey[index], fit.extensions))
        time += timeOfLoad(demand.loads[i], parameters().ring, key, extension,
                           limits.calibration);
      if (time >= fit.time)
        break;
      fit.key = key;
      fit.time = time;
    }
    return fit;
  }

  Failure explainFailure() {
    Failure failure{wasBounded ? Failure::TooSlow : Failure::TooNoisy};
    if (!wasBounded && leastKeyBytes != UINT64_MAX)
      failure = {Failure::KeysTooLarge, 0, leastKeyBytes};
    else if (!wasBounded && leastSelectorBytes != UINT64_MAX)
      failure = {Failure::InputsTooLarge, 0, 0, leastSelectorBytes};
    // Against a typical noise for every source, the widest margin is at fault.
    Noise typical;
    typical.fill(0x1p-40);
    auto [worst, origin] = demand.decryptions.worst(typical);
    failure.origin = origin;
    for (const Load &load : demand.loads) {
      auto [variance, where] = load.inputs.worst(typical);
      double strain = std::ldexp(variance + 0x1p-20, 2 * load.kind.precision);
      if (strain > worst)
        std::tie(worst, failure.origin) = std::pair(strain, where);
    }
    return failure;
  }

  static constexpr unsigned maxRounds = 12;

  const Demand &demand;
  const Limits &limits;
  Time toBeat;
  /// At precision 0.
  double tolerance;
  std::vector<llvm::SmallVector<size_t, 8>> loadsOfKey;
  std::optional<Menu> gadgets;
  Choice trial;
  std::optional<Solution> best;
  bool wasBounded = false;
  uint64_t leastKeyBytes = UINT64_MAX, leastSelectorBytes = UINT64_MAX;
};

} // namespace

std::variant<Solution, Failure> search(const Demand &demand,
                                       const Limits &limits,
                                       std::optional<model::Boundary> boundary,
                                       Time toBeat) {
  return Search(demand, limits, boundary, toBeat).run();
}

} // namespace lutsmith::parameters
