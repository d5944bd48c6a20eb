// The fastest secure parameters that meet a Demand.
#pragma once

#include "passes/parameters/Choice.h"
#include "passes/parameters/Pins.h"
#include "passes/parameters/Techniques.h"

#include <variant>

namespace lutsmith::parameters {

/// A bound on what a key file has besides model::evaluationKeyBytes.
inline constexpr ByteCount keyHeaderBytes{1024};

struct Limits {
  double log2FailureProbability = -128;
  ByteCount maxKeyBytes{1 << 30};
  /// Of the keys that exist already. Then only extensions are left to choose.
  std::optional<model::Parameters> existingKeys = {};
  ByteCount maxInputBytes = ByteCount::unlimited();
  /// Whether arguments may be encrypted under a public key.
  bool publicKey = false;
  /// Whether results are sanitised.
  bool sanitizes = false;
  /// Whether new keys must be able to round composable results.
  bool compactValues = false;
  /// And to sanitise wider ones than this program has.
  bool reservesSanitizing = false;
  Pins pins = {};
  Calibration calibration = {};
  Techniques techniques = {};

  /// Whether private key switches make the selectors. They take hundreds of
  /// times the trace's work and key, so they never win unasked.
  bool areSelectorsClassic() const {
    return existingKeys
               ? existingKeys->switchesPrivately()
               : pins.switchesPrivately() ||
                     techniques.prefers(Technique::ClassicCircuitBootstrap);
  }
};

struct Solution {
  Choice choice;
  Time time;
};

struct Failure {
  enum Cause { TooSlow, TooNoisy, KeysTooLarge, InputsTooLarge };
  Cause cause = TooNoisy;
  /// The requirement that is hardest to meet.
  uint32_t origin = 0;
  /// The smallest keys, or arguments, that would have done.
  ByteCount bytes{};
};

using SearchOutcome = std::variant<Solution, Failure>;

/// Gives up on anything no faster than `toBeat`. Adds to `keyFits` how many
/// small keys it fitted, which is most of its work.
SearchOutcome search(const Demand &demand, const Limits &limits,
                     Time toBeat = Time::never(), uint64_t *keyFits = nullptr);

struct Explanation {
  /// What went wrong, and the option that would mend it.
  std::string cause, advice;
};
Explanation explain(const Failure &failure, const Limits &limits);

/// What a set of parameters is worth, apart from any program. It is given and
/// answered in JSON: each key's security, and for each small key and table
/// width, the failure probability of a bootstrap that takes others' results
/// times weights of this 2-norm. Throws std::invalid_argument at an incomplete
/// set.
std::string assess(const std::string &parameters, double norm);

} // namespace lutsmith::parameters
