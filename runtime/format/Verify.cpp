#include "runtime/format/Verify.h"

#include "schema/Actions.h"

namespace lutsmith::format {
namespace {

template <class... Lists> uint64_t bytesIn(const Lists *...lists) {
  return (... +
          (lists ? uint64_t{lists->size()} * sizeof(typename Lists::value_type)
                 : 0));
}

template <class Action> uint64_t operandBytes(const Action *action) {
  if constexpr (requires { action->operands(); })
    return action ? sizeof(uint32_t) * action->operands()->size() : 0;
  return 0;
}

uint64_t copiedBytes(const schema::Port &port) {
  return bytesIn(port.name(), port.shape(), port.low(), port.high(),
                 port.offset()) +
         sizeof(schema::Limb) * port.limbs()->size();
}

uint64_t copiedBytes(const schema::Function &function) {
  uint64_t bytes = bytesIn(function.name(), function.structure()) +
                   sizeof(schema::Buffer) * function.buffers()->size();
  for (const auto *ports : {function.arguments(), function.results()})
    for (const schema::Port *port : *ports)
      bytes += copiedBytes(*port);
  for (const schema::Port *port :
       {function.status(), function.inherited_status()})
    if (port)
      bytes += copiedBytes(*port);
  for (const schema::Routine *routine : tablesOf(function.routines()))
    bytes += bytesIn(routine->parameters(), routine->results());
  for (const schema::Call *call : tablesOf(function.calls()))
    bytes += bytesIn(call->arguments(), call->results());
#define ADD(Action) bytes += operandBytes(operation->action_as_##Action());
  for (const schema::Operation *operation : *function.operations()) {
    LUTSMITH_ACTIONS(ADD)
  }
  return bytes;
}

} // namespace

const schema::Program &verifiedProgram(Bytes flatbuffer) {
  const auto &program = verifiedRoot<schema::Program>(flatbuffer);
  uint64_t bytes =
      program.status_merge() ? copiedBytes(*program.status_merge()) : 0;
  for (const schema::Function *function : *program.functions())
    bytes += copiedBytes(*function);
  require(bytes <= flatbuffer.size(),
          "the file is malformed: its tables share their lists");
  return program;
}

} // namespace lutsmith::format
