#include "runtime/loader/Program.h"

#include "runtime/ops/Operations.h"

namespace lutsmith {
namespace {

using namespace format;
using Kind = schema::BufferKind;

void readArgument(const Port &port, BufferVerifier &buffers) {
  buffers.open(BufferVerifier::first, port.layout.elementCount());
  Kind kind = port.clear ? Kind::Plain : Kind::Lwe;
  for (size_t i = 0; i < port.buffers.size(); ++i)
    buffers
        .write(port.buffers[i],
               {port.layout.limbs[i].selector ? Kind::Ggsw : kind})
        .packed = port.isPackedArgument();
}

void readResult(const Port &port, BufferVerifier &buffers) {
  buffers.open(BufferVerifier::never, port.layout.elementCount());
  for (uint32_t buffer : port.buffers)
    buffers.read(buffer, {Kind::Lwe});
}

Operation readOperation(const schema::Operation &stored, uint32_t index,
                        const model::Parameters &parameters,
                        BufferVerifier &buffers) {
  buffers.open(stored.step());
  require(stored.action(), "it has no action");
  ops::visit(stored, [&](auto op, const auto &fields) {
    op.verify(fields, buffers, parameters);
  });
  Operation operation = buffers.close();
  operation.stored = &stored;
  operation.index = index;
  operation.step = stored.step();
  return operation;
}

void readLoop(const schema::Loop &stored, Function &function,
              BufferVerifier &buffers) {
  std::span all(function.operations);
  size_t first =
      std::ranges::lower_bound(all, stored.first_step(), {}, &Operation::step) -
      all.begin();
  size_t end =
      std::ranges::upper_bound(all, stored.last_step(), {}, &Operation::step) -
      all.begin();
  require(first < end && stored.turns() > 0, "it has no step or no turn");
  require(function.loops.empty() || function.loops.back().end <= first,
          "it starts before the one before it ends");
  buffers.requireCarried(stored);
  for (Operation &operation : all.subspan(first, end - first))
    operation.turns = stored.turns();
  function.loops.push_back(
      {first, end, stored.turns(), structsOf(stored.carried())});
}

StatusMerge readStatusMerge(const schema::Function &stored,
                            const model::Parameters &parameters) {
  Signature signature = Signature::read(stored, parameters);
  require(parameters.boundary && signature.arguments.size() == 2 &&
              signature.outputs().size() == 1,
          "it must be composable, and take two values to one");
  return {signature, readFunction(stored, signature, parameters)};
}

} // namespace

Function readFunction(const schema::Function &stored,
                      const Signature &signature,
                      const model::Parameters &parameters) {
  BufferVerifier buffers(structsOf(stored.buffers()));
  for (const Port &port : signature.inputs())
    within([&] { readArgument(port, buffers); }, "argument '", port.name, "'");
  std::vector<Operation> operations;
  for (const schema::Operation *operation : *stored.operations()) {
    uint32_t index = operations.size();
    operations.push_back(within(
        [&] { return readOperation(*operation, index, parameters, buffers); },
        "operation ", index));
  }
  for (size_t i = 0; const Port &port : signature.outputs())
    within([&] { readResult(port, buffers); }, "result ", i++);
  buffers.requireAllWritten();
  Function function{{}, std::move(operations), {}};
  if (stored.loops())
    for (const schema::Loop *loop : *stored.loops())
      within([&] { readLoop(*loop, function, buffers); }, "loop ",
             function.loops.size());
  function.buffers = std::move(buffers.types);
  return function;
}

Program::Program(std::vector<uint8_t> file) : bytes(std::move(file)) {
  OpenFile opened = open(bytes, {FileKind::Program});
  if (!opened.upgraded.empty())
    opened = open(bytes = sealProgram(opened.flatbuffer), {FileKind::Program});
  half = ClientProgram::read(opened);
  const auto &stored = *schema::GetProgram(opened.flatbuffer.data());
  for (const Signature &signature : half.functions) {
    const schema::Function &function =
        *stored.functions()->Get(functions.size());
    functions.push_back(within(
        [&] { return readFunction(function, signature, half.parameters); },
        "function '", signature.name, "'"));
  }
  if (const schema::Function *function = stored.status_merge())
    merge = within([&] { return readStatusMerge(*function, half.parameters); },
                   "the merge of statuses");
  if (stored.report())
    reportText = stored.report()->string_view();
}

Program Program::withClientData(Bytes data) const {
  return Program(
      sealProgram(open(bytes, {FileKind::Program}).flatbuffer, data));
}

} // namespace lutsmith
