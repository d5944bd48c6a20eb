#include "runtime/backends/simulation/SimulatedRun.h"

#include "runtime/backends/host/HostBackend.h"
#include "runtime/client/Encoding.h"
#include "runtime/executor/Executor.h"
#include "runtime/executor/Server.h"
#include "runtime/ops/Operations.h"
#include "runtime/platform/ThreadTeam.h"

namespace lutsmith {
namespace {

using executor::Buffers;
using format::Port;
using ops::onHost;
using Kind = schema::BufferKind;

class Simulation final : public executor::HostBackend {
public:
  Simulation(const model::Parameters &parameters,
             const format::Function &function, std::optional<uint64_t> seed,
             const Monitor &monitor)
      : simulator(parameters, function, seed), team(monitor, 1) {}

  /// A lane is a word or two, so large tiles cost little memory.
  uint32_t tileLanes() const override { return 1024; }

  uint64_t laneBytes(const format::BufferType &type) const override {
    if (type.kind == Kind::Glwe)
      return sizeof(uint64_t) << type.pack->count_log();
    return sizeof(uint64_t) *
           (type.kind == Kind::Ggsw ? ops::SimulatedSelector::words : 1);
  }

  void begin(std::span<const Buffers> calls) override {
    HostBackend::begin(calls);
    double lanes = 0;
    for (const format::Operation &operation : simulator.function.operations)
      lanes += double(operation.lanes) * operation.turns;
    team.expect(lanes);
  }

  void run(std::span<const executor::Slice> batch) override {
    // The monitor gets a turn after each piece.
    constexpr uint32_t pieceLanes = 32;
    for (const executor::Slice &slice : batch)
      team.forEach(divideUp(slice.size(), pieceLanes), [&](size_t index) {
        executor::Slice piece = slice;
        piece.first += index * pieceLanes;
        piece.end = std::min(piece.end, piece.first + pieceLanes);
        ops::simulate(piece, simulator);
        team.advance(piece.size());
      });
  }

  void place(std::vector<uint64_t> phases, const Port &port, Buffers &buffers) {
    if (!port.clear)
      for (uint64_t &phase : phases)
        phase += simulator.draw(simulator.sources[ops::FreshNoise]);
    placePhases(phases, port, buffers);
    uint32_t lanes = port.layout.elementCount();
    for (size_t limb = 0; limb < port.buffers.size(); ++limb) {
      if (!port.layout.limbs[limb].selector)
        continue;
      auto &buffer = buffers[port.buffers[limb]] =
          allocateWhole(Kind::Ggsw, lanes);
      for (uint32_t lane = 0; lane < lanes; ++lane)
        ops::SimulatedSelector{messageOf(phases[limb * lanes + lane], 1),
                               simulator.sources[ops::DirectSelector]}
            .store(onHost(buffer)[lane]);
    }
  }

  WideIntegers takeResult(const Port &port, size_t index,
                          const Buffers &buffers) {
    double variance =
        model::compressionVariance(simulator.parameters, port.compression);
    std::vector<uint64_t> phases;
    for (size_t limb = 0; limb < port.buffers.size(); ++limb)
      for (uint64_t phase : *onHost(buffers[port.buffers[limb]]).words) {
        if (!simulator.isNoisy())
          ops::exactMessage(phase, port.layout.limbs[limb].precision, "result ",
                            index, ", limb ", limb);
        phases.push_back(phase + simulator.draw(variance));
      }
    return decodeResult(port.layout, phases);
  }

private:
  ops::Simulator simulator;
  /// Of one thread, so that a seed fixes every draw.
  ThreadTeam team;
};

} // namespace

std::vector<WideIntegers> simulate(const Program &program, size_t function,
                                   std::span<const WideIntegers> arguments,
                                   std::optional<uint64_t> noiseSeed,
                                   const Monitor &monitor) {
  const format::Signature &signature = program.client().function(function);
  executor::requireArgumentCount(signature, arguments.size());
  const format::Function &body = program.function(function);
  Simulation backend(program.client().parameters, body, noiseSeed, monitor);
  Buffers buffers(body.buffers.size());
  for (size_t i = 0; const Port &port : signature.arguments)
    backend.place(encodeArgument(port, arguments[i++]), port, buffers);
  if (const auto &port = signature.inheritedStatus)
    backend.place(std::vector<uint64_t>(port->buffers.size()), *port, buffers);
  std::vector<Port> outputs = signature.outputs();
  execute(body, outputs, {&buffers, 1}, backend);

  std::vector<WideIntegers> results;
  for (const Port &port : outputs)
    results.push_back(backend.takeResult(port, results.size(), buffers));
  if (signature.status) {
    format::raiseIfSet(results.back(), program.client().exceptions);
    results.pop_back();
  }
  return results;
}

} // namespace lutsmith
