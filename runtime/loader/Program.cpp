#include "runtime/loader/Program.h"

#include "runtime/format/Verify.h"

namespace lutsmith {
namespace {

using namespace format;

StatusMerge readStatusMerge(const schema::Function &stored,
                            const model::Parameters &parameters) {
  Signature signature = Signature::read(stored, parameters);
  require(parameters.boundary && signature.arguments.size() == 2 &&
              signature.outputs().size() == 1,
          "it must be composable, and take two values to one");
  return {signature, readFunction(stored, signature, parameters)};
}

} // namespace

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
