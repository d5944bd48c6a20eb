#include "runtime/backends/Run.h"

#include "runtime/backends/cpu/CpuBackend.h"
#include "runtime/backends/cuda/CudaBackend.h"

namespace lutsmith {

Device deviceNamed(std::string_view name) {
  if (const char *setting = std::getenv("LUTSMITH_DEVICE");
      name.empty() && setting)
    name = setting;
  if (name.empty() || name == "cpu")
    return Device::Cpu;
  if (name != "cuda")
    fail<std::invalid_argument>("the device must be cpu or cuda, not '", name,
                                "'");
  cuda::wait();
  return Device::Cuda;
}

static executor::BackendFactory backendsFor(const EvaluationKeys &keys,
                                            Device device) {
  return [&keys, device](
             const format::Function &body,
             Monitor progress) -> std::unique_ptr<executor::EncryptedBackend> {
    if (device == Device::Cuda)
      return std::make_unique<cuda::CudaBackend>(body, keys,
                                                 std::move(progress));
    return std::make_unique<cpu::CpuBackend>(body, keys, std::move(progress));
  };
}

std::vector<Value> compact(std::vector<Value> values,
                           const EvaluationKeys &keys, Device device) {
  return executor::compact(std::move(values), keys, backendsFor(keys, device));
}

executor::Outputs runMany(const Program &program, size_t function,
                          executor::Rows rows, const EvaluationKeys &keys,
                          const Monitor &monitor, Device device) {
  try {
    return executor::serve(program, function, rows, keys,
                           backendsFor(keys, device), monitor);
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
                       const EvaluationKeys &keys, const Monitor &monitor,
                       Device device) {
  std::vector<Argument> row(arguments.begin(), arguments.end());
  return std::move(
      runMany(program, function, {&row, 1}, keys, monitor, device)[0]);
}

} // namespace lutsmith
