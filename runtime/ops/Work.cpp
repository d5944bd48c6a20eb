#include "runtime/ops/Work.h"

#include "runtime/model/Transport.h"
#include "runtime/ops/Operations.h"

namespace lutsmith::ops {

model::Duration laneTime(const Work &work,
                         const model::Parameters &parameters) {
  model::Duration time{};
  for (auto [step, count] : work.steps)
    if (count)
      time += step->time(parameters) * count / work.lanes;
  if (const auto &kind = work.rotation) {
    RotationCost cost =
        costOf(*kind, parameters, parameters.smallKeys[kind->key],
               kind->minExtensionLog);
    time += cost.switching.perItem + cost.rotating.perItem * cost.rows +
            cost.finishing + cost.perTable * work.sharedTables +
            cost.perFurtherTable * (int64_t(work.sharedTables) - 1);
  }
  return time;
}

SourceVariances sourceVariances(const Needs &needs,
                                const model::Parameters &parameters) {
  SourceVariances sources;
  sources[FreshNoise] = model::argumentVariance(parameters);
  if (needs.rounding && parameters.trace)
    sources[RoundingNoise] = model::compressionVariance(
        parameters, model::reservedRounding(*parameters.boundary));
  for (size_t key = 0; const model::SmallKey &small : parameters.smallKeys) {
    auto [white, coloured] = model::rotationVariance(parameters.ring, small);
    sources[RotationWhite + key] = white;
    sources[RotationColoured + key++] = coloured;
  }
  auto ask = [&]<class Op>(Op) {
    if constexpr (requires { Op::setVariances; })
      Op::setVariances(sources, needs, parameters);
  };
#define ASK(Op) ask(Op());
  LUTSMITH_ACTIONS(ASK)
  return sources;
}

} // namespace lutsmith::ops
