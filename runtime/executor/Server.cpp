#include "runtime/executor/Server.h"

#include "runtime/client/KeyFile.h"
#include "runtime/executor/Arguments.h"
#include "runtime/executor/CpuBackend.h"
#include "runtime/executor/Executor.h"
#include "runtime/executor/Results.h"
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
  const std::string &intended = (*value)->argument;
  if (!keys.parameters().boundary && !intended.empty() && intended != port.name)
    fail<std::invalid_argument>(
        "argument '", port.name, "' was given a value that was encrypted for '",
        intended, "': use the client that was saved with this program");
  (*value)->requireKeySet(keys.keySet(), keys.parameters().ring,
                          "argument '" + port.name + "'",
                          "the evaluation keys");
  executor::requireAcceptable(**value, port, keys.parameters());
}

/// The noise of a program that is not composable was planned for independent
/// arguments. One ciphertext added to itself has twice their variance.
void requireDistinct(std::span<const Argument> arguments,
                     const Signature &signature, model::Ring ring) {
  std::map<std::pair<uint64_t, uint64_t>, const Port *> seen;
  std::vector<uint64_t> scratch(crypto::lweSize(ring));
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Port &port = signature.arguments[i];
    if (port.clear || port.buffers.empty())
      continue;
    // Only a stack, which is whole, has parts that were encrypted apart.
    const Value &value = *std::get<const Value *>(arguments[i]);
    bool isStack = std::holds_alternative<Value::Whole>(value.ciphertexts);
    for (size_t at = 0; at < (isStack ? port.layout.elementCount() : 1); ++at) {
      crypto::ConstLwe mask = value.ciphertext(0, at, scratch);
      auto [first, isNew] = seen.emplace(std::pair(mask[0], mask[1]), &port);
      if (!isNew)
        fail<std::invalid_argument>(
            first->second == &port
                ? "two elements of '"
                : "arguments '" + first->second->name + "' and '",
            port.name,
            "' are the same ciphertext: encrypt the number once for each, or "
            "compile with composable=True");
    }
  }
}

void checkRow(std::span<const Argument> arguments, const Signature &signature,
              const EvaluationKeys &keys) {
  requireCount(signature, arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i)
    checkArgument(arguments[i], signature.arguments[i], keys);
  if (!keys.parameters().boundary)
    requireDistinct(arguments, signature, keys.parameters().ring);
}

void placeRow(std::span<const Argument> arguments, const Signature &signature,
              executor::CpuBackend &backend, Team &team, Buffers &buffers) {
  for (size_t i = 0; i < arguments.size(); ++i)
    if (const Port &port = signature.arguments[i]; port.clear) {
      placePhases(encodeArgument(port, std::get<WideIntegers>(arguments[i])),
                  port, backend, buffers);
    } else {
      const Value &value = *std::get<const Value *>(arguments[i]);
      placeValue(value, port, backend, team, buffers);
      backend.placeSelectors(value, port, buffers);
    }
}

/// Enough for a chunk on every thread, unless that could take much memory.
size_t rowsAtOnce(const format::Function &function,
                  const executor::Backend &backend) {
  constexpr double budgetWords = (1 << 30) / sizeof(uint64_t);
  double words = 1;
  for (const format::BufferType &type : function.buffers)
    words += double(backend.laneWords(type)) * type.lanes;
  return std::clamp<double>(budgetWords / words, 1, backend.tileLanes());
}

WideIntegers simulatedResult(const Port &port, size_t index,
                             const Buffers &buffers,
                             executor::Simulation &backend,
                             const model::Parameters &parameters) {
  double variance = model::compressionVariance(parameters, port.compression);
  std::vector<uint64_t> phases;
  for (size_t limb = 0; limb < port.buffers.size(); ++limb)
    for (uint64_t phase : *buffers[port.buffers[limb]].storage) {
      if (!backend.isNoisy())
        executor::exactMessage(phase, port.layout.limbs[limb].precision,
                               "result ", index, ", limb ", limb);
      phases.push_back(phase + backend.noise(variance));
    }
  return decodeResult(port.layout, phases);
}

} // namespace

std::vector<Value> run(const format::Program &program, size_t function,
                       std::span<const Argument> arguments,
                       const EvaluationKeys &keys, const Monitor &monitor) {
  std::vector<Argument> row(arguments.begin(), arguments.end());
  return std::move(runMany(program, function, {&row, 1}, keys, monitor)[0]);
}

std::vector<std::vector<Value>>
runMany(const format::Program &program, size_t function,
        std::span<const std::vector<Argument>> rows, const EvaluationKeys &keys,
        const Monitor &monitor, const Inspector &inspector) {
  const Signature &signature = program.client().function(function);
  requireParameters(keys.parameters(), program.client().parameters,
                    "the evaluation keys");
  for (size_t i = 0; i < rows.size(); ++i) {
    std::string row = rows.size() > 1 ? "row " + std::to_string(i) + ": " : "";
    try {
      checkRow(rows[i], signature, keys);
    } catch (const KeyMismatchError &error) {
      fail<KeyMismatchError>(row, error.what());
    } catch (const std::invalid_argument &error) {
      fail<std::invalid_argument>(row, error.what());
    }
  }

  std::vector<std::vector<Value>> results;
  size_t done = 0, count = 0;
  Team team([&](double fraction) {
    if (monitor)
      monitor(count ? (done + fraction * count) / rows.size() : 0);
  });
  auto expanded = keys.expanded(team);
  executor::CpuBackend backend(*expanded, team);
  backend.inspector = inspector;
  const format::Function &body = program.function(function);
  for (size_t most = rowsAtOnce(body, backend); done < rows.size();
       done += count) {
    count = std::min(most, rows.size() - done);
    team.expect(0);
    std::vector<Buffers> batch(count, Buffers(body.buffers.size()));
    for (size_t i = 0; i < count; ++i)
      placeRow(rows[done + i], signature, backend, team, batch[i]);
    execute(body, signature.results, batch, backend, team);
    results.resize(done + count);
    team.forEach(count, [&](size_t i) {
      results[done + i] = takeResults(signature.results, batch[i], keys, team);
    });
  }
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
  double freshVariance = model::argumentVariance(parameters);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Port &port = signature.arguments[i];
    std::vector<uint64_t> phases = encodeArgument(port, arguments[i]);
    if (!port.clear)
      for (uint64_t &phase : phases)
        phase += backend.noise(freshVariance);
    placePhases(phases, port, backend, buffers);
    backend.placeSelectors(port, buffers);
  }
  execute(body, signature.results, {&buffers, 1}, backend, team);

  std::vector<WideIntegers> results;
  for (const Port &port : signature.results)
    results.push_back(
        simulatedResult(port, results.size(), buffers, backend, parameters));
  return results;
}

} // namespace lutsmith
