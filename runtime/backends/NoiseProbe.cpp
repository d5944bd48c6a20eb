#include "runtime/backends/Run.h"

#include "runtime/backends/cpu/CpuBackend.h"
#include "runtime/core/switching/Switching.h"
#include "runtime/platform/Errors.h"

#include <bit>
#include <cmath>

namespace lutsmith {
namespace {

/// The square of the distance from `phase` to the nearest message.
double squaredError(uint64_t phase, uint32_t precision) {
  double error = std::ldexp(static_cast<int64_t>(phase << precision),
                            -int(model::modulusLog + precision));
  return error * error;
}

uint64_t switchedPhase(const crypto::BootstrapJob &job, uint32_t key,
                       const crypto::EvaluationKeys &keys,
                       const crypto::SecretKey &secret) {
  const model::SmallKey &small = keys.parameters.smallKeys[key];
  Array<uint32_t> words(crypto::smallLweSize(small));
  crypto::keySwitch(words, {&job.input, 1}, key, keys);
  uint32_t resolutionLog = std::bit_width(keys.parameters.ring.polynomialSize) +
                           job.extensionLog - job.interleaveLog;
  std::span ciphertext(words.data(), small.dimension + 1);
  if (small.rotating == model::Rotating::ByAutomorphisms)
    crypto::modulusSwitchToOdd(ciphertext, resolutionLog);
  else
    crypto::modulusSwitch(ciphertext, resolutionLog, small);
  uint64_t steps = words[small.dimension];
  for (size_t i = 0; i < small.dimension; ++i)
    steps -= words[i] * secret.smallKey(key)[i];
  // The switch rounds down, so a step stands for its middle.
  return (2 * steps + 1) << (model::modulusLog - 1 - resolutionLog);
}

} // namespace

std::map<uint32_t, NoiseSums>
measureNoise(const Program &program, size_t function,
             std::span<const Argument> arguments, const EvaluationKeys &keys,
             const SecretKey &secret, const Monitor &monitor) {
  if (secret.keySet() != keys.keySet() ||
      secret.parameters() != keys.parameters())
    fail<KeyMismatchError>("the secret key and the evaluation keys belong to "
                           "different key sets");
  std::map<uint32_t, NoiseSums> all;
  std::mutex mutex;
  auto inspect = [&](const format::Operation &operation, uint32_t key,
                     const crypto::BootstrapJob &job,
                     const crypto::EvaluationKeys &expanded) {
    const auto *bootstrap = operation.stored->action_as_Bootstrap();
    if (bootstrap && bootstrap->approximate())
      return;
    uint64_t phase = crypto::decrypt(secret.raw(), job.input);
    uint64_t switched = switchedPhase(job, key, expanded, secret.raw());
    std::lock_guard lock(mutex);
    NoiseSums &sums = all[operation.index];
    ++sums.count;
    sums.squares += squaredError(phase, job.precision);
    sums.switchedSquares += squaredError(switched, job.precision);
  };
  std::vector<Argument> row(arguments.begin(), arguments.end());
  auto makeBackend = [&](const format::Function &body, Monitor progress) {
    bool isMerge = &body != &program.function(function);
    return std::make_unique<cpu::CpuBackend>(
        body, keys, std::move(progress), isMerge ? cpu::Inspector() : inspect);
  };
  executor::serve(program, function, {&row, 1}, keys, makeBackend, monitor);
  return all;
}

} // namespace lutsmith
