#include "passes/parameters/SearchSpace.h"

#include "runtime/model/Charges.h"

namespace lutsmith::parameters {
namespace {

struct Fitter {
  const model::Parameters &parameters;
  size_t index;
  llvm::ArrayRef<NoiseBudget> budgets;
  const SearchSpace &space;
  const Calibration &speeds;

  model::SmallKey key = parameters.smallKeys[index];
  llvm::SmallVector<uint32_t, 8> extensionLogs;
  /// Each group's modulus switch, for each element of the key.
  llvm::SmallVector<double, 8> slopes;
  KeyFit fastest;

  KeyFit run() {
    uint32_t widest = 0;
    for (const NoiseBudget &budget : budgets)
      if (maxExtensionLog(budget.group->kind, key))
        widest = std::max(widest, budget.group->kind.precision);
    for (uint32_t native = widest, found = 0; found < 2; --native) {
      found += tryExtensions(native);
      if (native == 0 || widest - native == model::maxExtensionLog)
        break;
    }
    return std::move(fastest);
  }

  /// Groups above the precision `native` are extended to make up for it.
  bool tryExtensions(uint32_t native) {
    extensionLogs.clear();
    slopes.clear();
    uint32_t least =
        *space.steps(index, model::Switching::Expanded, key.rotating).begin();
    for (auto [group, variance] : budgets) {
      const RotationKind &kind = group->kind;
      extensionLogs.push_back(
          std::clamp(kind.precision - std::min(kind.precision, native),
                     kind.minExtensionLog, maxExtensionLog(kind, key)));
      key.dimension = 1;
      slopes.push_back(
          model::modulusSwitchCharge(key) *
          model::modulusSwitchVariance(
              key, resolutionLog(kind, parameters, extensionLogs.back())));
      if (slopes.back() * least >= variance)
        return false;
    }
    bool fits = false;
    for (model::Switching switching : space.switchings(index)) {
      key.switching = switching;
      fits |= tryLevels();
      // A finer choice of dimension cannot make up for a key in main memory.
      if (fits && switching == model::Switching::InRing)
        break;
    }
    return fits;
  }

  bool tryLevels() {
    Time previous = Time::never();
    for (uint32_t levels : space.keySwitchLevels(index)) {
      if (!shorten(levels))
        continue;
      Time time;
      for (auto [budget, extensionLog] : llvm::zip(budgets, extensionLogs))
        time +=
            timeOfGroup(*budget.group, parameters, key, extensionLog, speeds);
      // Stop once clearly slower. In a ring, several levels may round up to one
      // dimension, so a time within one part in so many does not end the
      // search.
      constexpr int64_t tolerance = 128;
      if (time.wall - time.wall / tolerance >= previous.wall)
        break;
      previous = std::min(previous, time);
      if (time < fastest.time)
        fastest = {key, extensionLogs, time};
    }
    return previous != Time::never();
  }

  /// Gives the key the least dimension at which its switch is quiet enough.
  bool shorten(uint32_t levels) {
    uint32_t step = model::dimensionStep(key.switching);
    auto excess = [&](uint32_t steps) {
      key.dimension = steps * step;
      auto [gadget, variance] = space.keySwitch(index, key, levels);
      key.keySwitch = gadget;
      double worst = -INFINITY;
      for (auto [slope, budget] : llvm::zip(slopes, budgets))
        worst = std::max(worst, slope * key.dimension - budget.variance);
      return worst + variance;
    };
    // The excess falls with the key's noise, then rises with the rounding.
    auto all = space.steps(index, key.switching, key.rotating);
    auto first = llvm::partition_point(all, [&](uint32_t steps) {
      double here = excess(steps);
      return here > 0 && excess(steps + 1) < here;
    });
    return first != all.end() && excess(*first) <= 0;
  }
};

} // namespace

KeyFit fitKey(const model::Parameters &parameters, size_t index,
              llvm::ArrayRef<NoiseBudget> budgets, const SearchSpace &space,
              const Calibration &speeds) {
  return Fitter{parameters, index, budgets, space, speeds}.run();
}

} // namespace lutsmith::parameters
