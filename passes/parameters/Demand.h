// What a program asks of its parameters: noise to tolerate, and work to do.
// The planner estimates it for each trial; the noise analysis derives it
// exactly.
#pragma once

#include "passes/parameters/ArgumentSizes.h"
#include "passes/parameters/Levels.h"
#include "runtime/ops/Work.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVector.h"

#include <cmath>
#include <map>
#include <vector>

namespace lutsmith::parameters {

using model::maxSmallKeys;
using ops::RotationKind;
using ops::Sharing;
using ops::SourceVariances;
using ops::Variance;

/// Noise at some place in the program, which `origin` names for messages.
struct Requirement {
  Variance noise;
  uint32_t origin;

  bool operator==(const Requirement &other) const {
    return noise == other.noise;
  }
};

/// Drops a requirement if another has as much noise from every source.
class Requirements {
public:
  void add(const Variance &noise, uint32_t origin);
  struct Worst {
    double variance;
    uint32_t origin;
  };
  Worst worst(const SourceVariances &sources) const;
  const std::vector<Requirement> &all() const { return kept; }
  bool operator==(const Requirements &) const = default;

private:
  std::vector<Requirement> kept;
};

/// How many times something is done: in all, and by the busiest thread.
struct Amount {
  double total = 0, wall = 0;

  bool operator==(const Amount &) const = default;
};

/// All the rotations of one kind.
struct RotationGroup {
  RotationKind kind;
  Requirements inputs;
  /// Ciphertexts, passes over the keys, and the passes with only one.
  Amount items, passes, lonePasses;
  /// How many of the busiest thread's ciphertexts have an idle thread to help.
  double helped = 0;
  /// Of a shared rotation.
  Amount tables;

  bool operator==(const RotationGroup &) const = default;
};

struct Demand {
  std::vector<RotationGroup> groups;
  /// All other work.
  std::map<const ops::Step *, Amount> steps;
  ops::Needs needs;
  ArgumentSizes arguments;
  /// Of a composable program. The search fills in its variance.
  std::optional<model::Boundary> boundary;
  /// Scaled to precision 0.
  Requirements decryptions;
  /// Composable results, which set the variance that arguments are charged.
  Requirements fedBack;
  /// Above this, the masks of packed results would outgrow their budget.
  uint32_t maxGlweDimension = model::maxGlweDimension;

  uint64_t countOf(const ops::Step &step) const {
    auto found = steps.find(&step);
    return found == steps.end() ? 0 : found->second.total;
  }
  /// Makes the keys fit to round composable results, and small key 0 to restore
  /// them. It only adds a group after the others.
  void reserveRounding();
  /// Likewise makes small key 0 fit for the cautious plans of later programs.
  void reserveCaution();
  /// Likewise makes a small key fit to sanitise their results.
  void reserveSanitizing();
  bool operator==(const Demand &) const = default;
};

/// Work at one level is done together, on all threads.
class DemandBuilder {
public:
  explicit DemandBuilder(unsigned threads,
                         std::optional<model::Boundary> boundary = {})
      : threads(threads), demand{.boundary = boundary} {}

  void add(Level level, const ops::Work &work);
  /// One that is not composable: its ciphertexts, their greatest precision, and
  /// the bytes that its numbers take in the clear.
  void addResult(uint64_t ciphertexts, unsigned precision, uint64_t bytes);

  void requireAtRotation(RotationKind kind, const Variance &noise,
                         uint32_t origin);
  void requireAtResult(Variance noise, unsigned precision, uint32_t origin);

  /// Makes small key 0 fit to take boundary digits apart, look bits up and put
  /// digits together. That suffices for most later, compatible programs.
  void reserveLookups();

  Demand finish();

private:
  /// Jobs that threads cannot share, and how many steps they take in all.
  struct Jobs {
    double count = 0, steps = 0;
  };
  using JobsByLevel = std::map<Level, Jobs>;

  /// Each pass of the level does it `copies` times, side by side.
  void add(Level level, const ops::Work &work, uint64_t copies);
  Amount amountOf(const JobsByLevel &levels) const;
  /// The rotations of one level and key.
  void addBatch(const std::map<RotationKind, uint64_t> &kinds, uint64_t passes,
                bool isHelped);

  unsigned threads;
  Demand demand;
  std::map<RotationKind, RotationGroup> groups;
  std::map<std::pair<Level, uint32_t>, std::map<RotationKind, uint64_t>>
      rotationsByLevelAndKey;
  std::map<const ops::Step *, JobsByLevel> steps;
  std::map<RotationKind, JobsByLevel> tables;
};

} // namespace lutsmith::parameters
