#include "runtime/core/rotation/Bootstrap.h"

#include "runtime/core/rotation/Rotation.h"
#include "runtime/core/switching/Switching.h"
#include "runtime/model/Cost.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <tuple>
#include <utility>

namespace lutsmith::crypto {
namespace {

using model::Rotating;

/// All that a job's exponents depend on.
auto originOf(const BootstrapJob &job) {
  return std::tuple(reinterpret_cast<uintptr_t>(job.input.data()),
                    job.precision, job.interleaveLog, job.extensionLog);
}

void switchModulus(std::span<uint32_t> small, const BootstrapJob &job,
                   model::Ring ring, const model::SmallKey &key) {
  uint32_t turnLog = std::bit_width(ring.polynomialSize) + job.extensionLog;
  assert(job.precision >= 1 && job.precision + job.interleaveLog <= turnLog);
  assert(job.extensionLog == 0 || model::canExtend(key.rotating));
  // Half a box, so that the message is in the middle of its own.
  small.back() += 1u << (model::smallModulusLog - 1 - job.precision);
  if (key.rotating == Rotating::ByAutomorphisms) {
    assert(job.interleaveLog == 0);
    return modulusSwitchToOdd(small, turnLog);
  }
  modulusSwitch(small, turnLog - job.interleaveLog, key);
  for (uint32_t &exponent : small)
    exponent <<= job.interleaveLog;
}

/// Sorts rotations by their origin, and gives them their exponents.
void switchInputs(std::span<Rotation> rotations, size_t key,
                  const EvaluationKeys &keys, Workspace &workspace) {
  std::ranges::sort(rotations, {}, [](Rotation r) { return originOf(*r.job); });
  std::array<ConstLwe, model::chunkSize> inputs;
  std::array<size_t, model::chunkSize> inputOf;
  size_t count = rotations.size(), distinct = 0;
  for (size_t r = 0; r < count; ++r) {
    ConstLwe input = rotations[r].job->input;
    if (r == 0 || input.data() != inputs[distinct - 1].data())
      inputs[distinct++] = input;
    inputOf[r] = distinct - 1;
  }

  const model::SmallKey &small = keys.parameters.smallKeys[key];
  size_t size = smallLweSize(small);
  auto words = workspace.smallLwes.take((distinct + count) * size);
  keySwitch(words.first(distinct * size), std::span(inputs).first(distinct),
            key, keys);
  for (size_t r = 0; r < count; ++r) {
    const BootstrapJob &job = *rotations[r].job;
    if (r > 0 && originOf(job) == originOf(*rotations[r - 1].job)) {
      rotations[r].exponents = rotations[r - 1].exponents;
      continue;
    }
    auto own = words.subspan((distinct + r) * size, small.dimension + 1);
    std::copy_n(&words[inputOf[r] * size], own.size(), own.begin());
    switchModulus(own, job, keys.parameters.ring, small);
    if (job.deferredShift)
      *job.deferredShift = std::exchange(own.back(), 0);
    rotations[r].exponents = own;
  }
}

} // namespace

void bootstrap(std::span<const BootstrapJob> jobs, size_t key,
               const EvaluationKeys &keys, Workspace &workspace,
               const ThreadBudget &budget) {
  assert(jobs.size() <= model::chunkSize);
  std::array<Rotation, model::chunkSize> storage;
  std::span<Rotation> rotations = std::span(storage).first(jobs.size());
  for (size_t r = 0; r < jobs.size(); ++r)
    rotations[r].job = &jobs[r];
  switchInputs(rotations, key, keys, workspace);

  RotationContext context{key, keys, workspace, budget};
  if (context.key.rotating == Rotating::Singly)
    rotateSingly(rotations, context);
  else if (context.key.rotating == Rotating::ByAutomorphisms)
    rotateEach(rotations, context, rotateByAutomorphisms);
  else if (context.key.blockLength() > 1)
    rotateInBlocks(rotations, context);
  else
    rotateUnfolded(rotations, context);
}

void extract(Lwe out, ConstGlwe accumulator, uint32_t precision,
             std::span<const model::Tap> taps, const EvaluationKeys &keys) {
  model::Ring ring = keys.parameters.ring;
  assert(out.size() == lweSize(ring) && accumulator.size() == glweSize(ring));
  size_t size = ring.polynomialSize, dimension = ring.lweDimension();
  std::ranges::fill(out, 0);
  // The masks are summed in the accumulator's order, and reversed at the end.
  for (model::Tap tap : taps) {
    size_t position = (tap.box * size >> (precision - 1)) + tap.slot;
    size_t head = position % size + 1;
    auto weight = static_cast<uint64_t>(tap.weight);
    if (position & size)
      weight = -weight;
    auto multiplyAdd = keys.transform.kernels().multiplyAdd;
    for (size_t at = 0; at < dimension; at += size) {
      multiplyAdd(&out[at], &accumulator[at + head], -weight, size - head);
      multiplyAdd(&out[at + size - head], &accumulator[at], weight, head);
    }
    out.back() += weight * accumulator[dimension + head - 1];
  }
  for (size_t at = 0; at < dimension; at += size)
    std::reverse(&out[at], &out[at + size]);
}

} // namespace lutsmith::crypto
