#include "runtime/hosts/common/Printing.h"

#include "runtime/hosts/common/Reading.h"
#include "runtime/platform/Errors.h"

#include <boost/algorithm/string.hpp>
#include <nlohmann/json.hpp>

#include <cmath>

namespace lutsmith::text {
namespace {

using Json = nlohmann::json;
using format::Layout;

std::string printNumber(const Layout &layout, IntegerView value) {
  std::string digits = decimal(value);
  if (layout.kind == schema::NumberKind::Boolean)
    return digits == "0" ? "false" : "true";
  if (layout.kind == schema::NumberKind::Integer)
    return digits;
  return printReal(std::ldexp(*parseReal(digits), -int(layout.fractionBits)));
}

bool needsBigInt(const Layout &layout) {
  constexpr int64_t safest = (int64_t{1} << 53) - 1;
  return layout.kind == schema::NumberKind::Integer &&
         (isLess(layout.low, WideInteger{uint64_t(-safest)}) ||
          isLess(WideInteger{safest}, layout.high));
}

void appendTensor(std::string &text, const Layout &layout, size_t axis,
                  const WideIntegers &integers, size_t &next,
                  Notation notation) {
  if (axis == layout.shape.size()) {
    text += printNumber(layout, integers[next++]);
    if (notation == Notation::JavaScript && needsBigInt(layout))
      text += 'n';
    return;
  }
  for (uint32_t i = 0; i < layout.shape[axis]; ++i) {
    text += i ? ", " : "[";
    appendTensor(text, layout, axis + 1, integers, next, notation);
  }
  text += "]";
}

/// Walks a form. `place` counts its values in all the lists around it.
class ResultPrinter {
public:
  ResultPrinter(std::span<const format::Port> ports,
                std::span<const WideIntegers> results, Notation notation)
      : ports(ports), results(results), notation(notation) {}

  std::string print(const Form &form, size_t place) const {
    std::vector<std::string> parts;
    switch (form.kind) {
    case Form::Constant:
      return form.json;
    case Form::Tensor:
      return printTensor(form, place);
    case Form::Choice:
      return print(form.parts[numberAt(form, place, form.parts.size())], place);
    case Form::Text:
      return printText(form, place);
    case Form::Bytes:
      for (uint64_t code : codesOf(form, place, 256))
        parts.push_back(std::to_string(code));
      break;
    case Form::Items:
      for (size_t i = 0, count = form.port ? numberAt(form, place,
                                                      form.capacity + size_t{1})
                                           : form.capacity;
           i < count; ++i)
        parts.push_back(printItem(form, place * form.capacity + i));
      break;
    case Form::Tuple:
    case Form::Record:
      for (size_t i = 0; i < form.parts.size(); ++i)
        parts.push_back((form.kind == Form::Record
                             ? Json(form.keys[i]).dump() + ": "
                             : "") +
                        print(form.parts[i], place));
    }
    bool isObject = form.kind == Form::Record || form.isMapping;
    return (isObject ? "{" : "[") + boost::join(parts, ", ") +
           (isObject ? "}" : "]");
  }

private:
  uint64_t numberAt(const Form &form, size_t place, uint64_t bound) const {
    uint64_t number = results[*form.port].data.at(place);
    require(number < bound, "the results do not fit their structure");
    return number;
  }

  std::vector<uint64_t> codesOf(const Form &form, size_t place,
                                uint64_t bound) const {
    std::vector<uint64_t> codes;
    for (size_t i = 0; i < form.capacity; ++i)
      if (uint64_t symbol =
              numberAt(form, place * form.capacity + i, bound + !form.isRaw);
          symbol || form.isRaw)
        codes.push_back(symbol - !form.isRaw);
    return codes;
  }

  /// With escapes for all but plain ASCII, so that a terminal shows it as text.
  std::string printText(const Form &form, size_t place) const {
    std::string text;
    auto escape = [&](unsigned unit) {
      char digits[8];
      snprintf(digits, sizeof digits, "\\u%04x", unit);
      text += digits;
    };
    for (uint64_t code : codesOf(form, place, 0x110000))
      if (code < 0x7f) {
        std::string quoted = Json(std::string(1, char(code))).dump();
        text += quoted.substr(1, quoted.size() - 2);
      } else if (code < 0x10000) {
        escape(code);
      } else {
        escape(0xd800 + ((code - 0x10000) >> 10));
        escape(0xdc00 + (code & 0x3ff));
      }
    return '"' + text + '"';
  }

  std::string printTensor(const Form &form, size_t place) const {
    const Layout &layout = ports[*form.port].layout;
    size_t next = place;
    for (uint32_t size : std::span(layout.shape).subspan(form.depth))
      next *= size;
    std::string text;
    appendTensor(text, layout, form.depth, results[*form.port], next, notation);
    return text;
  }

  /// As Python's json writes them, keys that are not strings become strings.
  std::string printItem(const Form &list, size_t place) const {
    const Form &item = list.parts[0];
    if (!list.isMapping)
      return print(item, place);
    std::string key = ResultPrinter(ports, results, Notation::Json)
                          .print(item.parts[0], place);
    return (key.starts_with('"') ? key : Json(key).dump()) + ": " +
           print(item.parts[1], place);
  }

  std::span<const format::Port> ports;
  std::span<const WideIntegers> results;
  Notation notation;
};

std::string printType(const Form &form, std::span<const format::Port> ports) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < form.parts.size(); ++i)
    parts.push_back((form.kind == Form::Record ? form.keys[i] + ": " : "") +
                    printType(form.parts[i], ports));
  std::string size = std::to_string(form.capacity);
  switch (form.kind) {
  case Form::Constant:
    return form.json;
  case Form::Text:
    return "text of up to " + size;
  case Form::Bytes:
    return (form.isRaw ? "" : "up to ") + size + " bytes";
  case Form::Items:
    return "list of " + (form.port ? "up to " + size : size) + " (" + parts[0] +
           ")";
  case Form::Choice:
    return boost::join(parts, " | ");
  case Form::Tuple:
    return "[" + boost::join(parts, ", ") + "]";
  case Form::Record:
    return "{" + boost::join(parts, ", ") + "}";
  case Form::Tensor:
    break;
  }
  Layout own = ports[*form.port].layout;
  own.shape.erase(own.shape.begin(), own.shape.begin() + form.depth);
  return (own.shape.empty() ? "" : "shape " + own.shapeText() + ", ") + "in " +
         printRange(own);
}

/// The ends of the range are strings, since they may be too wide for a double.
Json portsAsJson(std::span<const format::Port> ports) {
  Json all = Json::array();
  for (const auto &port : ports) {
    const Layout &layout = port.layout;
    all.push_back({{"name", port.name},
                   {"kind", boost::to_lower_copy(std::string(
                                schema::EnumNameNumberKind(layout.kind)))},
                   {"shape", layout.shape},
                   {"fraction_bits", layout.fractionBits},
                   {"low", decimal(layout.low)},
                   {"high", decimal(layout.high)},
                   {"clear", port.clear}});
  }
  return all;
}

} // namespace

std::string printReal(double value) { return Json(value).dump(); }

std::string printRange(const Layout &layout) {
  return "[" + printNumber(layout, layout.low) + ", " +
         printNumber(layout, layout.high) + "]";
}

std::string printValue(const Layout &layout, const WideIntegers &integers,
                       Notation notation) {
  std::string text;
  size_t next = 0;
  appendTensor(text, layout, 0, integers, next, notation);
  return text;
}

std::string printResults(const format::Signature &signature,
                         std::span<const WideIntegers> results,
                         Notation notation) {
  return ResultPrinter(signature.results, results, notation)
      .print(formsOf(signature).returned, 0);
}

std::string printSignature(const format::Signature &signature) {
  std::string text = signature.name + "\n";
  for (const Parameter &parameter : formsOf(signature).parameters)
    text += "  " + parameter.name + ": " + (parameter.clear ? "clear, " : "") +
            printType(parameter.form, signature.arguments) + "\n";
  return text;
}

std::string printAsJson(const format::ClientProgram &program) {
  Json functions = Json::array();
  for (const format::Signature &signature : program.functions) {
    Forms forms = formsOf(signature);
    Json parameters = Json::array();
    for (const Parameter &parameter : forms.parameters)
      parameters.push_back(
          {{"name", parameter.name},
           {"type", printType(parameter.form, signature.arguments)},
           {"arguments", parameter.ports}});
    functions.push_back(
        {{"name", signature.name},
         {"parameters", parameters},
         {"returns", printType(forms.returned, signature.results)},
         {"arguments", portsAsJson(signature.arguments)},
         {"results", portsAsJson(signature.results)}});
  }
  return functions.dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace lutsmith::text
