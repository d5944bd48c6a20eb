#include "runtime/backends/Run.h"

#include "runtime/backends/cpu/CpuBackend.h"

namespace lutsmith {

static executor::BackendFactory backendsFor(const EvaluationKeys &keys) {
  return [&keys](const format::Function &body, Monitor progress) {
    return std::make_unique<cpu::CpuBackend>(body, keys, std::move(progress));
  };
}

std::vector<Value> compact(std::vector<Value> values,
                           const EvaluationKeys &keys) {
  return executor::compact(std::move(values), keys, backendsFor(keys));
}

executor::Outputs runMany(const Program &program, size_t function,
                          executor::Rows rows, const EvaluationKeys &keys,
                          const Monitor &monitor) {
  try {
    return executor::serve(program, function, rows, keys, backendsFor(keys),
                           monitor);
  } catch (const std::bad_alloc &) {
    fail<OutOfMemoryError>(
        "out of memory: a run needs about ",
        divideUp(peakBytes(program, function, configuredThreads()), 1 << 20),
        " MiB, beside its arguments");
  }
}

uint64_t peakBytes(const Program &program, size_t function, uint32_t threads) {
  const format::ClientProgram &client = program.client();
  return cpu::CpuBackend::peakBytes(program.function(function),
                                    client.function(function),
                                    client.parameters, threads);
}

std::vector<Value> run(const Program &program, size_t function,
                       std::span<const Argument> arguments,
                       const EvaluationKeys &keys, const Monitor &monitor) {
  std::vector<Argument> row(arguments.begin(), arguments.end());
  return std::move(runMany(program, function, {&row, 1}, keys, monitor)[0]);
}

} // namespace lutsmith
