#include "runtime/format/Program.h"

#include "runtime/format/VerifiedProgram.h"
#include "runtime/format/Verify.h"

namespace lutsmith::format {

Program::Program(std::vector<uint8_t> file) : bytes(std::move(file)) {
  OpenFile opened = open(bytes, {FileKind::Program});
  opened.requireBulk(0);
  const auto &stored = verifiedProgram(opened.flatbuffer);
  half = ClientProgram::read(stored, opened.identity);
  for (const Signature &signature : half.functions) {
    const schema::Function &function =
        *stored.functions()->Get(functions.size());
    functions.push_back(within(
        [&] { return readFunction(function, signature, half.parameters); },
        "function '", signature.name, "'"));
  }
  if (stored.report())
    reportText = stored.report()->string_view();
}

} // namespace lutsmith::format
