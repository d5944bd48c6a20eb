#include "runtime/executor/Server.h"

#include "runtime/client/KeyFile.h"
#include "runtime/executor/Arguments.h"
#include "runtime/executor/CpuBackend.h"
#include "runtime/executor/Executor.h"
#include "runtime/executor/Simulation.h"
#include "runtime/executor/Tables.h"

#include <map>

namespace lutsmith {
namespace {

using executor::Buffers;
using format::Port;
using format::Signature;

void requireCount(const Signature &signature, size_t given) {
  size_t count = signature.arguments.size();
  if (given != count)
    fail<std::invalid_argument>("'", signature.name, "' takes ", count,
                                count == 1 ? " argument" : " arguments",
                                ", not ", given);
}

void checkArgument(const Argument &argument, const Port &port,
                   const EvaluationKeys &keys) {
  const Value *const *value = std::get_if<const Value *>(&argument);
  if (port.clear == (value != nullptr))
    fail<std::invalid_argument>("argument '", port.name,
                                port.clear ? "' is clear: give it unencrypted"
                                           : "' must be an encrypted value");
  if (port.clear)
    return;
  (*value)->requireKeySet(keys.keySet(), keys.parameters().ring,
                          "argument '" + port.name + "'",
                          "the evaluation keys");
  executor::requireAcceptable(**value, port, keys.parameters());
}

/// The noise of a program that is not composable was planned for independent
/// arguments. One ciphertext added to itself has twice their variance.
void requireDistinct(std::span<const Argument> arguments,
                     const Signature &signature) {
  std::map<decltype(crypto::Seed::bytes), const Port *> seen;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Port &port = signature.arguments[i];
    if (port.clear || port.buffers.empty())
      continue;
    const crypto::Seed &seed =
        std::get<const Value *>(arguments[i])->seeded()->seed;
    if (auto [first, isNew] = seen.emplace(seed.bytes, &port); !isNew)
      fail<std::invalid_argument>(
          "arguments '", first->second->name, "' and '", port.name,
          "' are the same ciphertext: encrypt the number once for each, or "
          "compile with composable=True");
  }
}

Value resultValue(const Port &port, const Buffers &buffers,
                  const EvaluationKeys &keys) {
  Value::Computed limbs;
  for (uint32_t buffer : port.buffers)
    limbs.push_back(buffers[buffer].storage);
  return {keys.keySet(), keys.parameters().ring.lweDimension(), port.layout,
          std::move(limbs)};
}

WideIntegers simulatedResult(const Port &port, size_t index,
                             const Buffers &buffers, bool isNoisy) {
  std::vector<uint64_t> phases;
  for (size_t limb = 0; limb < port.buffers.size(); ++limb)
    for (uint64_t phase : *buffers[port.buffers[limb]].storage) {
      if (!isNoisy)
        executor::exactMessage(phase, port.layout.limbs[limb].precision,
                               "result ", index, ", limb ", limb);
      phases.push_back(phase);
    }
  return decodeResult(port.layout, phases);
}

} // namespace

std::vector<Value> run(const format::Program &program, size_t function,
                       std::span<const Argument> arguments,
                       const EvaluationKeys &keys, const Monitor &monitor) {
  const Signature &signature = program.client().function(function);
  requireCount(signature, arguments.size());
  requireParameters(keys.parameters(), program.client().parameters,
                    "the evaluation keys");
  for (size_t i = 0; i < arguments.size(); ++i)
    checkArgument(arguments[i], signature.arguments[i], keys);
  if (!keys.parameters().boundary)
    requireDistinct(arguments, signature);

  Team team(monitor);
  auto expanded = keys.expanded(team);
  executor::CpuBackend backend(*expanded, team);
  const format::Function &body = program.function(function);
  Buffers buffers(body.buffers.size());
  for (size_t i = 0; i < arguments.size(); ++i)
    if (const Port &port = signature.arguments[i]; port.clear) {
      placePhases(encodeArgument(port, std::get<WideIntegers>(arguments[i])),
                  port, backend, buffers);
    } else {
      const Value &value = *std::get<const Value *>(arguments[i]);
      placeValue(value, port, backend, team, buffers);
      backend.placeSelectors(value, port, buffers);
    }
  execute(body, signature.results, buffers, backend, team);

  std::vector<Value> results;
  for (const Port &port : signature.results)
    results.push_back(resultValue(port, buffers, keys));
  return results;
}

std::vector<WideIntegers> simulate(const format::Program &program,
                                   size_t function,
                                   std::span<const WideIntegers> arguments,
                                   std::optional<uint64_t> noiseSeed,
                                   const Monitor &monitor) {
  const Signature &signature = program.client().function(function);
  requireCount(signature, arguments.size());

  Team team(monitor, 1);
  const model::Parameters &parameters = program.client().parameters;
  const format::Function &body = program.function(function);
  executor::Simulation backend(parameters, body, noiseSeed);
  Buffers buffers(body.buffers.size());
  double freshVariance = model::freshVariance(parameters.ring);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Port &port = signature.arguments[i];
    std::vector<uint64_t> phases = encodeArgument(port, arguments[i]);
    if (!port.clear)
      for (uint64_t &phase : phases)
        phase += backend.noise(freshVariance);
    placePhases(phases, port, backend, buffers);
    backend.placeSelectors(port, buffers);
  }
  execute(body, signature.results, buffers, backend, team);

  std::vector<WideIntegers> results;
  for (const Port &port : signature.results)
    results.push_back(
        simulatedResult(port, results.size(), buffers, backend.isNoisy()));
  return results;
}

} // namespace lutsmith
