// Parameters for a Demand, and what they make of its time and its noise.
#pragma once

#include "passes/parameters/Demand.h"

namespace lutsmith::parameters {

/// One machine's speed, as factors on the formulas of runtime/model/Cost.h.
/// They are in whole parts of `unit`, so that plans are reproducible.
struct Calibration {
  static constexpr int64_t unit = 10'000;

  Calibration() { factors.fill(unit); }

  std::array<int64_t, ops::primitiveNames.size()> factors;
  /// The share of the other threads' work that each thread is delayed by. Even
  /// a little keeps a plan from doubling its work to save a hundredth of its
  /// time.
  int64_t contention = unit * 3 / 100;
};

using model::Duration;

/// By the busiest thread, and by all of them together.
struct Time {
  Duration wall{}, total{};

  static constexpr Time never() { return {Duration::max()}; }
  auto operator<=>(const Time &) const = default;
  double wallSeconds() const { return 1e-9 * wall.count(); }
  double totalSeconds() const { return 1e-9 * total.count(); }
  Time &operator+=(Time other) {
    return *this = {wall + other.wall, total + other.total};
  }
};

struct Choice {
  model::Parameters parameters;
  /// For each of the demand's groups of rotations.
  std::vector<uint32_t> extensionLogs;
};

/// On `key`, in place of the one that the parameters have.
Time timeOfGroup(const RotationGroup &group,
                 const model::Parameters &parameters,
                 const model::SmallKey &key, uint32_t extensionLog,
                 const Calibration &speeds);
/// Of everything but the rotations.
Time timeOfRest(const Demand &demand, const model::Parameters &parameters,
                const Calibration &speeds);
Time timeOf(const Demand &demand, const Choice &choice,
            const Calibration &speeds);

/// Whether the parameters have every key and gadget that the demand uses.
bool hasKeysFor(const Demand &demand, const model::Parameters &parameters);

inline uint32_t maxExtensionLog(const RotationKind &kind,
                                const model::SmallKey &key) {
  return model::canExtend(key.rotating) ? kind.maxExtensionLog : 0;
}

/// A bound on the files of one call's arguments. The parameters decide the size
/// of their masks under a public key, and else of the selectors among them.
ByteCount inputBytes(const Demand &demand, const model::Parameters &parameters);

/// The variance of each Source. If the parameters leave the boundary's at 0, it
/// is that of the noisiest result.
SourceVariances sourceVariances(const Demand &demand,
                                const model::Parameters &parameters);

} // namespace lutsmith::parameters
