// Why trial plans failed. The reason that is kept is that of the trial which
// came closest.
#pragma once

#include "passes/plan/CandidateTable.h"

namespace lutsmith::plan {

/// Why no plan would do.
struct Rejection {
  std::optional<SiteId> site;
  std::string cause, advice;
};

class Rejections {
public:
  explicit Rejections(const CandidateTable &candidateTable)
      : candidateTable(candidateTable) {}

  void note(const Refusal &refusal) {
    note(Stage::Emitting, {refusal.site, refusal.cause,
                           "allow more strategies, or narrow the values"});
  }

  void note(const parameters::Failure &failure) {
    using enum parameters::Failure::Cause;
    if (failure.cause == TooSlow)
      return;
    auto [cause, advice] = explain(failure, candidateTable.limits);
    std::optional<SiteId> site;
    if (failure.origin < candidateTable.graph.sites.size())
      site = failure.origin;
    if (failure.cause == KeysTooLarge)
      return note(Stage::KeyBytes, {site, cause, advice}, failure.bytes);
    if (failure.cause == InputsTooLarge)
      return note(Stage::InputBytes, {{}, cause, advice}, failure.bytes);
    if (!candidateTable.preferences.empty())
      advice = "prefer no strategy, or else " + advice;
    note(Stage::Noise, {site, cause, advice});
  }

  const Rejection &closest() const { return kept; }
  /// Whether some trial was emitted whole, and failed only by a limit.
  bool cameClose() const { return reached > Stage::Emitting; }

private:
  /// Where a trial failed. The later, the easier for the user to mend.
  enum class Stage { Emitting, Noise, InputBytes, KeyBytes };

  /// Of two that are too large, the smaller came closer.
  void note(Stage stage, Rejection reason, model::ByteCount bytes = {}) {
    if (stage > reached ||
        (stage == reached && (!bytes.count || bytes < keptBytes)))
      std::tie(reached, kept, keptBytes) = std::tuple(stage, reason, bytes);
  }

  const CandidateTable &candidateTable;
  Rejection kept;
  Stage reached = Stage::Emitting;
  model::ByteCount keptBytes;
};

} // namespace lutsmith::plan
