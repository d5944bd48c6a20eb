// Rotations that a thread hands over to one that has fallen idle. Cores differ
// in speed, so equal shares of a batch do not end together.
#include "runtime/core/rotation/Rotation.h"

namespace lutsmith::crypto {
namespace {

/// Fewer products than this are done in about the time a thread takes to wake.
constexpr size_t leastProducts = 64;

void stepFrom(Share share, size_t step, size_t steps, const Step &take,
              const Step &finishWithHelp) {
  const ThreadBudget &budget = share.context.budget;
  auto shouldHalve = [&] {
    return (share.count > 1 || finishWithHelp) &&
           share.count * (steps - step) >= leastProducts &&
           budget.hasIdleThread();
  };
  for (; step < steps && !shouldHalve(); ++step)
    take(share, step);
  if (step == steps)
    return;
  if (share.count == 1)
    return finishWithHelp(share, step);
  size_t kept = share.count / 2;
  budget.parallelFor(2, [&](size_t half) {
    if (half == 0)
      return stepFrom({share.context, share.first, kept}, step, steps, take,
                      finishWithHelp);
    Workspace workspace;
    stepFrom(
        {share.context.in(workspace), share.first + kept, share.count - kept},
        step, steps, take, finishWithHelp);
  });
}

} // namespace

void stepTogether(size_t count, size_t steps, const RotationContext &context,
                  const Step &take, const Step &finishWithHelp) {
  if (count > 0)
    stepFrom({context, 0, count}, 0, steps, take, finishWithHelp);
}

void rotateEach(std::span<const Rotation> rotations,
                const RotationContext &context,
                void (*rotate)(Rotation, const RotationContext &)) {
  for (; !rotations.empty(); rotations = rotations.subspan(1)) {
    if (rotations.size() > 1 && context.budget.hasIdleThread())
      return context.budget.parallelFor(rotations.size(), [&](size_t r) {
        Workspace workspace;
        rotate(rotations[r], context.in(workspace));
      });
    rotate(rotations.front(), context);
  }
}

} // namespace lutsmith::crypto
