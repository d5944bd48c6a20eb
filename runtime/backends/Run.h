// What hosts call to run a program's functions.
#pragma once

#include "runtime/backends/simulation/SimulatedRun.h"
#include "runtime/client/SecretKey.h"
#include "runtime/executor/Server.h"

#include <map>

namespace lutsmith {

enum class Device { Cpu, Cuda };

/// An empty name stands for LUTSMITH_DEVICE, or else the CPU. Throws
/// std::invalid_argument at an unknown one, and DeviceError if it cannot be
/// used.
Device deviceNamed(std::string_view name = {});

/// Rows are batched together, so small functions fill the threads too. Throws
/// as executor::serve does, OutOfMemoryError and DeviceError.
executor::Outputs runMany(const Program &program, size_t function,
                          executor::Rows rows, const EvaluationKeys &keys,
                          const Monitor &monitor = {},
                          Device device = deviceNamed());

std::vector<Value> run(const Program &program, size_t function,
                       std::span<const Argument> arguments,
                       const EvaluationKeys &keys, const Monitor &monitor = {},
                       Device device = deviceNamed());

/// As executor::compact.
std::vector<Value> compact(std::vector<Value> values,
                           const EvaluationKeys &keys,
                           Device device = deviceNamed());

/// The most memory that `run` needs on so many threads, beside its arguments.
uint64_t peakBytes(const Program &program, size_t function, uint32_t threads);

/// Of the errors at the inputs of one operation's rotations, in turns.
struct NoiseSums {
  uint64_t count = 0;
  double squares = 0;
  /// After the key switch and the modulus switch.
  double switchedSquares = 0;
};

/// The noise in real ciphertexts, as the holder of the secret key can see it.
/// Runs the function once, and gives the sums by each operation's index. An
/// approximate bootstrap has none, since its input has no centre to miss.
std::map<uint32_t, NoiseSums>
measureNoise(const Program &program, size_t function,
             std::span<const Argument> arguments, const EvaluationKeys &keys,
             const SecretKey &secret, const Monitor &monitor = {});

} // namespace lutsmith
