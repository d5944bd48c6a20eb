#include "passes/plan/Rejections.h"

#include <format>

namespace lutsmith::plan {

using parameters::Failure;

void Rejections::note(const Refusal &refusal) {
  note(Stage::Emitting, {refusal.site, refusal.cause,
                         "allow more strategies, or narrow the values"});
}

void Rejections::note(const Failure &failure) {
  if (failure.cause == Failure::TooSlow)
    return;
  bool isBudget = failure.cause == Failure::KeysTooLarge;
  if (isBudget && failure.keyBytes >= leastKeyBytes)
    return;
  if (isBudget)
    leastKeyBytes = failure.keyBytes;
  auto [cause, advice] = parameters::explain(failure, catalogue.options.limits);
  if (failure.cause == Failure::TooNoisy && !catalogue.wishes.empty())
    advice = "prefer no strategy, or else " + advice;
  std::optional<SiteId> site;
  if (failure.origin < catalogue.graph.sites.size())
    site = failure.origin;
  note(isBudget ? Stage::KeyBytes : Stage::Noise, {site, cause, advice});
}

void Rejections::noteInputBytes(uint64_t bytes) {
  if (bytes >= leastInputBytes)
    return;
  leastInputBytes = bytes;
  note(Stage::InputBytes,
       {std::nullopt,
        std::format("the arguments need {} bytes, and the limit is {}", bytes,
                    catalogue.options.maxInputBytes),
        std::format("pass max_input_bytes={} or more", bytes)});
}

void Rejections::note(Stage stage, Rejection reason) {
  if (stage >= reached) {
    reached = stage;
    kept = std::move(reason);
  }
}

} // namespace lutsmith::plan
