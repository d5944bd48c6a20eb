#include "runtime/hosts/web/Description.h"

#include "runtime/client/EvaluationKeys.h"
#include "runtime/hosts/common/Printing.h"

#include <nlohmann/json.hpp>

namespace lutsmith::web {
namespace {

using Json = nlohmann::json;
using text::Form;

/// The ends are counted in steps of 2^-fractionBits, and may be very wide.
Json numbersOf(const format::Layout &layout, size_t depth) {
  constexpr schema::NumberKind Boolean = schema::NumberKind::Boolean,
                               Integer = schema::NumberKind::Integer;
  return {
      {"kind", layout.kind == Boolean   ? "boolean"
               : layout.kind == Integer ? "integer"
                                        : "fixed"},
      {"shape", std::vector(layout.shape.begin() + depth, layout.shape.end())},
      {"low", decimal(layout.low)},
      {"high", decimal(layout.high)},
      {"fractionBits", layout.fractionBits}};
}

Json typeOf(const Form &form, std::span<const format::Port> ports) {
  Json parts = Json::array();
  for (const Form &part : form.parts)
    parts.push_back(typeOf(part, ports));
  switch (form.kind) {
  case Form::Tensor:
    return numbersOf(ports[*form.port].layout, form.depth);
  case Form::Constant:
    return {{"kind", "constant"}, {"json", form.json}};
  case Form::Text:
  case Form::Bytes:
    return {{"kind", form.kind == Form::Text ? "text" : "bytes"},
            {"capacity", form.capacity},
            {"isFull", form.isRaw}};
  case Form::Items:
    return {{"kind", "list"},
            {"capacity", form.capacity},
            {"isFull", !form.port},
            {"item", parts[0]}};
  case Form::Choice:
    return {{"kind", "choice"}, {"options", parts}};
  default:
    return {{"kind", form.kind == Form::Tuple ? "tuple" : "record"},
            {"keys", form.keys},
            {"fields", parts}};
  }
}

} // namespace

std::string descriptionOf(const format::ClientProgram &program) {
  Json functions = Json::array();
  for (const format::Signature &signature : program.functions) {
    Json parameters = Json::array();
    for (const text::Parameter &parameter : text::formsOf(signature).parameters)
      parameters.push_back(
          {{"name", parameter.name},
           {"isClear", parameter.clear},
           {"type", typeOf(parameter.form, signature.arguments)}});
    functions.push_back({{"name", signature.name}, {"parameters", parameters}});
  }
  return Json{
      {"identity", format::hexadecimal(program.identity)},
      {"functions", functions},
      {"hasPublicKey", bool(program.parameters.publicKey)},
      {"evaluationKeyBytes", EvaluationKeys::fileSize(program.parameters)}}
      .dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace lutsmith::web
