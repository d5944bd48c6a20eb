// Fills a parameter's ports from a document. The form is walked in row-major
// order, so each port's numbers come in turn. What no value fills is blank.
#include "runtime/hosts/common/Reading.h"
#include "runtime/platform/Errors.h"

#include <boost/algorithm/string.hpp>
#include <nlohmann/json.hpp>

#include <map>

namespace lutsmith::text {
namespace {

std::string describeFound(const Document &value) {
  switch (value.kind) {
  case Document::Null:
    return "null";
  case Document::Array:
    return "a list of " + std::to_string(value.items.size());
  case Document::Object:
    return "an object";
  case Document::Number:
    return value.text.substr(0, 40);
  default:
    return "\"" + value.text.substr(0, 40) + "\"";
  }
}

class Filler {
public:
  Filler(std::span<const format::Port> ports, const CsvDialect &dialect)
      : ports(ports), dialect(dialect) {}

  std::map<size_t, Numbers> numbers;

  /// `path` names the value in messages. Without a value, all is blank.
  void fill(const Form &form, const Document *value, const std::string &path) {
    switch (form.kind) {
    case Form::Tensor:
      return fillTensor(form, form.depth, value, path);
    case Form::Text:
    case Form::Bytes:
      return fillText(form, value, path);
    case Form::Items:
      return fillItems(form, value, path);
    case Form::Choice:
      return fillChoice(form, value, path);
    case Form::Tuple:
      requireList(value, form.parts.size(), form.parts.size(), path);
      for (size_t i = 0; i < form.parts.size(); ++i)
        fill(form.parts[i], itemOf(value, i), indexed(path, i));
      return;
    case Form::Record:
      return fillRecord(form, value, path);
    case Form::Constant:
      return;
    }
  }

private:
  template <class... Parts>
  [[noreturn]] static void refuse(const Document &value,
                                  const std::string &path,
                                  const Parts &...parts) {
    std::string line =
        value.line ? "line " + std::to_string(value.line) + ", " : "";
    fail<std::invalid_argument>(line, path, path.empty() ? "" : ": ", parts...);
  }

  static std::string indexed(const std::string &path, size_t index) {
    return path + "[" + std::to_string(index) + "]";
  }

  static const Document *itemOf(const Document *list, size_t index) {
    return list && index < list->items.size() ? &list->items[index] : nullptr;
  }

  static void requireList(const Document *value, size_t least, size_t most,
                          const std::string &path) {
    if (value && (value->kind != Document::Array ||
                  value->items.size() < least || value->items.size() > most))
      refuse(*value, path, "expected a list of ", least < most ? "up to " : "",
             most, ", and found ", describeFound(*value));
  }

  Numbers &numbersOf(const Form &form) {
    return numbers.try_emplace(*form.port, ports[*form.port]).first->second;
  }

  void add(const Form &form, const Document *value, uint64_t number) {
    value ? numbersOf(form).addInteger(WideInteger{number, 0})
          : numbersOf(form).addBlank();
  }

  void fillTensor(const Form &form, size_t axis, const Document *value,
                  const std::string &path) {
    const format::Layout &layout = ports[*form.port].layout;
    if (axis < layout.shape.size()) {
      requireList(value, layout.shape[axis], layout.shape[axis], path);
      for (size_t i = 0; i < layout.shape[axis]; ++i)
        fillTensor(form, axis + 1, itemOf(value, i), indexed(path, i));
      return;
    }
    if (!value)
      return numbersOf(form).addBlank();
    if (value->kind != Document::Number && value->kind != Document::Cell)
      refuse(*value, path, "expected a number, and found ",
             describeFound(*value));
    try {
      CsvDialect own = dialect;
      own.hasFractions = layout.kind == schema::NumberKind::Fixed;
      value->kind == Document::Cell
          ? addCell(boost::trim_copy(value->text), own, numbersOf(form))
          : numbersOf(form).addText(value->text);
    } catch (const std::invalid_argument &error) {
      refuse(*value, path, error.what());
    }
  }

  static std::string bytesOf(const Document &list, const std::string &path) {
    std::string bytes;
    for (const Document &item : list.items) {
      double code = parseReal(item.text).value_or(-1);
      if (item.kind != Document::Number || code < 0 || code > 255 ||
          code != int(code))
        refuse(item, indexed(path, bytes.size()), "expected a byte, and found ",
               describeFound(item));
      bytes += char(int(code));
    }
    return bytes;
  }

  void fillText(const Form &form, const Document *value,
                const std::string &path) {
    std::string text;
    if (value) {
      bool isList = form.kind == Form::Bytes && value->kind == Document::Array;
      if (!isList && value->kind != Document::String &&
          value->kind != Document::Cell)
        refuse(*value, path, "expected a string, and found ",
               describeFound(*value));
      text = isList ? bytesOf(*value, path) : value->text;
      if (form.kind == Form::Text &&
          std::ranges::any_of(text, [](uint8_t code) { return code > 127; }))
        refuse(*value, path, "the text is not ASCII");
      if (text.size() > form.capacity ||
          (form.isRaw && text.size() < form.capacity))
        refuse(*value, path, "expected a length of ",
               form.isRaw ? "" : "up to ", form.capacity, ", and found ",
               text.size());
    }
    for (size_t i = 0; i < form.capacity; ++i)
      add(form, value, i < text.size() ? uint8_t(text[i]) + !form.isRaw : 0);
  }

  void fillItems(const Form &form, const Document *value,
                 const std::string &path) {
    requireList(value, form.port ? 0 : form.capacity, form.capacity, path);
    if (form.port)
      add(form, value, value ? value->items.size() : 0);
    for (size_t i = 0; i < form.capacity; ++i)
      fill(form.parts[0], itemOf(value, i), indexed(path, i));
  }

  static bool isOption(const Form &option, const Document &value) {
    bool isCell = value.kind == Document::Cell;
    std::string text = isCell ? boost::trim_copy(value.text) : value.text;
    if (value.kind == Document::Null || (isCell && text.empty()))
      return option.isNone();
    return option.kind != Form::Constant ||
           ((isCell || value.kind == Document::String) &&
            option.json == "\"" + text + "\"");
  }

  void fillChoice(const Form &form, const Document *value,
                  const std::string &path) {
    size_t chosen = 0;
    std::vector<std::string> names;
    for (; value && chosen < form.parts.size() &&
           !isOption(form.parts[chosen], *value);
         ++chosen)
      names.push_back(form.parts[chosen].json);
    if (value && chosen == form.parts.size())
      refuse(*value, path, "expected one of ", boost::join(names, ", "),
             ", and found ", describeFound(*value));
    add(form, value, chosen);
    for (size_t i = 0; i < form.parts.size(); ++i)
      fill(form.parts[i], i == chosen ? value : nullptr, path);
  }

  void fillRecord(const Form &form, const Document *value,
                  const std::string &path) {
    if (value && value->kind != Document::Object)
      refuse(*value, path, "expected an object with the fields ",
             boost::join(form.keys, ", "), ", and found ",
             describeFound(*value));
    for (size_t i = 0; value && i < value->keys.size(); ++i)
      if (!std::ranges::count(form.keys, value->keys[i]))
        refuse(*value, path, "there is no field '", value->keys[i],
               "'; the fields are ", boost::join(form.keys, ", "));
    for (size_t i = 0; i < form.keys.size(); ++i) {
      const std::string &key = form.keys[i];
      if (size_t count = value ? std::ranges::count(value->keys, key) : 1;
          count != 1)
        refuse(*value, path, "the field '", key, "' is ",
               count ? "given twice" : "missing");
      const Document *field =
          value ? &value->items[std::ranges::find(value->keys, key) -
                                value->keys.begin()]
                : nullptr;
      fill(form.parts[i], field, path + (path.empty() ? "" : ".") + key);
    }
  }

  std::span<const format::Port> ports;
  const CsvDialect &dialect;
};

} // namespace

std::vector<WideIntegers> fillPorts(const Form &form, const Document &value,
                                    std::span<const format::Port> ports,
                                    const CsvDialect &dialect) {
  Filler filler(ports, dialect);
  filler.fill(form, &value, "");
  std::vector<WideIntegers> filled;
  for (auto &[port, numbers] : filler.numbers)
    filled.push_back(std::move(numbers.integers));
  return filled;
}

} // namespace lutsmith::text
