// Verifies a stored function: its ports, operations, loops and routines.
#include "runtime/loader/Program.h"

#include "runtime/ops/Operations.h"

namespace lutsmith {
namespace {

using namespace format;
using Kind = schema::BufferKind;

class FunctionReader {
public:
  FunctionReader(const schema::Function &stored,
                 const model::Parameters &parameters)
      : stored(stored), parameters(parameters),
        buffers(structsOf(stored.buffers())) {}

  Function read(const Signature &signature) {
    listRoutinesAndCalls();
    for (const Port &port : signature.inputs())
      within([&] { readArgument(port); }, "argument '", port.name, "'");
    for (const schema::Operation *operation : *stored.operations()) {
      readCallsAndParametersUpTo(operation->step());
      within([&] { readOperation(*operation); }, "operation ",
             function.operations.size());
    }
    readCallsAndParametersUpTo(UINT32_MAX);
    for (size_t i = 0; const Port &port : signature.outputs())
      within([&] { readResult(port); }, "result ", i++);
    buffers.requireAllWritten();
    for (const schema::Loop *loop : tablesOf(stored.loops()))
      within([&] { readLoop(*loop); }, "loop ", function.loops.size());
    finishRoutines();
    function.buffers = std::move(buffers.types);
    return std::move(function);
  }

private:
  void listRoutinesAndCalls() {
    for (const schema::Routine *routine : tablesOf(stored.routines())) {
      if (!function.routines.empty())
        function.routines.back().steps.end = routine->first_step();
      function.routines.push_back({{routine->first_step(), INT64_MAX},
                                   itemsOf(routine->parameters()),
                                   itemsOf(routine->results())});
    }
    for (const schema::Call *call : tablesOf(stored.calls()))
      function.calls.push_back({call->step(), call->routine(),
                                itemsOf(call->arguments()),
                                itemsOf(call->results())});
  }

  void readArgument(const Port &port) {
    buffers.open(BufferVerifier::first, port.layout.elementCount());
    Kind kind = port.clear ? Kind::Plain : Kind::Lwe;
    for (size_t i = 0; i < port.buffers.size(); ++i)
      buffers
          .write(port.buffers[i],
                 {port.layout.limbs[i].selector ? Kind::Ggsw : kind})
          .packed = port.isPackedArgument();
  }

  void readResult(const Port &port) {
    buffers.open(BufferVerifier::never, port.layout.elementCount());
    for (uint32_t buffer : port.buffers) {
      buffers.read(buffer, {Kind::Lwe});
      require(buffers.stepOf(buffer) < function.ownEnd(), "buffer ", buffer,
              " belongs to a routine");
    }
  }

  void readOperation(const schema::Operation &operation) {
    buffers.open(operation.step());
    require(operation.action(), "it has no action");
    ops::visit(operation, [&](auto op, const auto &fields) {
      op.verify(fields, buffers, parameters);
    });
    Operation &added = function.operations.emplace_back(buffers.close());
    added.stored = &operation;
    added.index = function.operations.size() - 1;
    added.step = operation.step();
  }

  void readCallsAndParametersUpTo(uint32_t step) {
    for (; nextCall < function.calls.size() &&
           function.calls[nextCall].step <= step;
         ++nextCall)
      within([&] { readCall(function.calls[nextCall]); }, "call ", nextCall);
    for (; nextRoutine < function.routines.size() &&
           function.routines[nextRoutine].steps.first <= step;
         ++nextRoutine)
      within([&] { readParameters(function.routines[nextRoutine]); },
             "routine ", nextRoutine);
  }

  void readCall(const Call &call) {
    requireBelow({&call.routine, 1}, function.routines.size(), "routine");
    require(call.step < function.ownEnd(), "it is inside a routine");
    const Routine &routine = function.routines[call.routine];
    requireCount(call.arguments.size(), routine.parameters.size(), "arguments");
    requireCount(call.results.size(), routine.results.size(), "results");
    auto openLike = [&](uint32_t buffer) {
      const BufferType &type = buffers.typeOf(buffer, {Kind::Plain, Kind::Lwe});
      buffers.open(call.step, type.lanes);
      return type.kind;
    };
    buffers.open(call.step);
    for (size_t i = 0; i < call.arguments.size(); ++i)
      buffers.read(call.arguments[i], {openLike(routine.parameters[i])});
    for (size_t i = 0; i < call.results.size(); ++i)
      buffers.write(call.results[i], {openLike(routine.results[i])});
  }

  void readParameters(const Routine &routine) {
    require(routine.steps.first < routine.steps.end, "it has no step");
    for (uint32_t buffer : routine.parameters) {
      buffers.open(routine.steps.first);
      buffers.write(buffer, {Kind::Plain, Kind::Lwe});
    }
  }

  void readLoop(const schema::Loop &loop) {
    Steps steps{loop.first_step(), int64_t{loop.last_step()} + 1};
    require(steps.first < steps.end && !steps.of(function.operations).empty() &&
                loop.turns() > 0,
            "it has no step or no turn");
    require(function.loops.empty() ||
                function.loops.back().steps.end <= steps.first,
            "it starts before the one before it ends");
    require(steps.end <= function.ownEnd(), "it reaches into a routine");
    buffers.requireCarried(loop);
    for (Operation &operation : steps.of(function.operations))
      operation.turns = loop.turns();
    for (Call &call : steps.of(function.calls))
      call.turns = loop.turns();
    function.loops.push_back({steps, loop.turns(), structsOf(loop.carried())});
  }

  void finishRoutines() {
    struct Use {
      int64_t firstStep = INT64_MAX;
      uint64_t turns = 0;
    };
    std::vector<Use> uses(function.routines.size());
    for (const Call &call : function.calls) {
      Use &use = uses[call.routine];
      use = {std::min<int64_t>(use.firstStep, call.step),
             use.turns + call.turns};
    }
    for (size_t i = 0; i < uses.size(); ++i)
      within(
          [&] {
            finishRoutine(function.routines[i], uses[i].firstStep,
                          uses[i].turns);
          },
          "routine ", i);
  }

  void finishRoutine(Routine &routine, int64_t firstCall, uint64_t turns) {
    std::set<uint32_t> written, captured;
    for (Operation &operation : routine.steps.of(function.operations)) {
      operation.turns = turns;
      written.insert(operation.writes.begin(), operation.writes.end());
      for (Read read : operation.reads)
        if (buffers.stepOf(read.buffer) < routine.steps.first)
          captured.insert(read.buffer);
    }
    for (uint32_t buffer : captured)
      require(buffers.stepOf(buffer) < std::min(firstCall, function.ownEnd()),
              "buffer ", buffer, " is not written before it is called");
    for (uint32_t buffer : routine.results)
      require(written.erase(buffer), "it does not write buffer ", buffer,
              " for one result");
    routine.captured.assign(captured.begin(), captured.end());
  }

  const schema::Function &stored;
  const model::Parameters &parameters;
  BufferVerifier buffers;
  Function function;
  size_t nextCall = 0, nextRoutine = 0;
};

} // namespace

Function readFunction(const schema::Function &stored,
                      const Signature &signature,
                      const model::Parameters &parameters) {
  return FunctionReader(stored, parameters).read(signature);
}

} // namespace lutsmith
