#include "runtime/hosts/common/Reading.h"

#include "runtime/hosts/common/Disk.h"
#include "runtime/platform/Errors.h"

#include <numeric>

namespace lutsmith::text {
namespace {

std::string_view textOf(const std::vector<uint8_t> &file) {
  constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
  std::string_view text(reinterpret_cast<const char *>(file.data()),
                        file.size());
  if (text.find('\0') != text.npos)
    fail<std::invalid_argument>("it is not UTF-8 text; save it as UTF-8");
  return text.substr(text.starts_with(byteOrderMark) ? byteOrderMark.size()
                                                     : 0);
}

using ShapeView = std::span<const uint32_t>;

/// A vector may be a row or a column. Otherwise a row is the last axis.
bool fits(const Table &table, ShapeView shape) {
  size_t count =
      std::reduce(shape.begin(), shape.end(), size_t{1}, std::multiplies());
  return size_t{table.rows} * table.columns == count &&
         (shape.empty() || table.columns == shape.back() ||
          (shape.size() == 1 && table.columns == 1));
}

std::string extensionOf(const std::filesystem::path &path) {
  std::string extension = path.extension();
  for (char &letter : extension)
    letter = std::tolower(static_cast<unsigned char>(letter));
  return extension;
}

/// What an operand holds, or the file that it names.
struct Source {
  static Source of(const std::string &given) {
    if (!given.starts_with('@'))
      return {false, "", {given.begin(), given.end()}};
    return {true, extensionOf(given.substr(1)),
            format::readFile(given.substr(1))};
  }
  bool isTable() const { return extension == ".csv" || extension == ".tsv"; }

  bool isFile;
  std::string extension;
  std::vector<uint8_t> file;
};

Part readTensor(const Source &source, const format::Port &port,
                bool mayBePart) {
  const auto &[isFile, extension, file] = source;
  const format::Layout &layout = port.layout;
  Numbers numbers(port);
  std::optional<Table> table;
  format::Layout found;
  if (source.isTable())
    table = readCsv(textOf(file), numbers,
                    layout.kind == schema::NumberKind::Fixed);
  else
    found.shape = extension == ".npy" ? readNpy(file, numbers)
                                      : readJson(textOf(file), numbers);

  size_t deepest = mayBePart ? layout.shape.size() : 0;
  for (size_t subscripts = 0; subscripts <= deepest; ++subscripts)
    if (ShapeView wanted = ShapeView(layout.shape).subspan(subscripts);
        table ? fits(*table, wanted) : std::ranges::equal(found.shape, wanted))
      return {{std::move(numbers.integers)}, subscripts};
  std::string needed =
      layout.shapeText() + (deepest ? " or that of one element" : "");
  if (!table)
    fail<std::invalid_argument>("it has the shape ", found.shapeText(),
                                ", and needs ", needed);
  fail<std::invalid_argument>("its numbers start at line ", table->firstLine,
                              " and have the shape (", table->rows, ", ",
                              table->columns, "), and it needs ", needed,
                              "; look for a missing cell, an index column, a "
                              "header of numbers or a decimal comma");
}

/// A list of numbers or of arrays whose length is encrypted, from a CSV file or
/// an array.
Part readList(const Source &source, const Form &form,
              std::span<const format::Port> ports) {
  size_t place = form.parts[0].ports()[0];
  const format::Port &port = ports[place];
  ShapeView item = ShapeView(port.layout.shape).subspan(1);
  size_t each =
      std::reduce(item.begin(), item.end(), size_t{1}, std::multiplies());
  Numbers numbers(port), length(ports[*form.port]);
  format::Layout found;
  bool hasItems;
  if (source.isTable()) {
    Table table = readCsv(textOf(source.file), numbers,
                          port.layout.kind == schema::NumberKind::Fixed);
    if (table.mayBeOneNumber && item.empty())
      fail<std::invalid_argument>("line ", table.firstLine,
                                  " may be two numbers, or one with a decimal "
                                  "comma; write one to a line, with a point");
    found.shape = {table.rows, table.columns};
    hasItems = item.empty() ? table.rows == 1 || table.columns == 1
                            : table.columns == item.back() &&
                                  numbers.integers.size() % each == 0;
  } else {
    found.shape = readNpy(source.file, numbers);
    hasItems = !found.shape.empty() &&
               std::ranges::equal(ShapeView(found.shape).subspan(1), item);
  }
  size_t count = numbers.integers.size() / each;
  if (!hasItems || count > form.capacity) {
    format::Layout wanted;
    wanted.shape.assign(item.begin(), item.end());
    fail<std::invalid_argument>("it has the shape ", found.shapeText(),
                                ", and needs up to ", form.capacity,
                                item.empty() ? " numbers, in one row or column"
                                             : " items of the shape " +
                                                   wanted.shapeText());
  }
  length.addInteger(WideInteger{count});
  while (numbers.integers.size() < port.layout.elementCount())
    numbers.addBlank();
  std::vector filled{numbers.integers, length.integers};
  if (*form.port < place)
    std::ranges::reverse(filled);
  return {filled};
}

/// Whether a word by itself, with no quotes, can stand for it.
bool takesWord(const Form &form) {
  return form.kind == Form::Text || form.kind == Form::Bytes ||
         (form.kind == Form::Constant && !form.isNone()) ||
         (form.kind == Form::Choice &&
          std::ranges::any_of(form.parts, takesWord));
}

Document documentOf(const Source &source, const Form &form,
                    CsvDialect &dialect) {
  std::string_view text = textOf(source.file);
  if (source.isTable()) {
    const Form &record = form.kind == Form::Items ? form.parts[0] : form;
    if (record.kind != Form::Record)
      fail<std::invalid_argument>(
          "a CSV file holds only numbers or records; give this as JSON");
    Document table = parseRecords(text, record, dialect);
    bool isOneRecord = &record == &form && table.items.size() == 1;
    return isOneRecord ? table.items[0] : table;
  }
  bool isJson = text.starts_with('"') ||
                (text.starts_with('[') && form.kind == Form::Bytes) ||
                (text == "null" && form.kind == Form::Choice);
  return source.isFile || isJson || !takesWord(form)
             ? parseDocument(text)
             : Document{Document::String, std::string(text)};
}

Part fillFrom(const Source &source, const Form &form,
              std::span<const format::Port> ports, size_t subscripts) {
  CsvDialect dialect;
  Document document = documentOf(source, form, dialect);
  return {fillPorts(form, document, ports, dialect), subscripts};
}

/// An item may be a list or a row itself, so only trying both tells them apart.
Part readWholeOrItem(const Source &source, const Form &form,
                     std::span<const format::Port> ports) {
  try {
    return fillFrom(source, form, ports, 0);
  } catch (const std::invalid_argument &asWhole) {
    try {
      return fillFrom(source, form.parts[0], ports, 1);
    } catch (const std::invalid_argument &asItem) {
      fail<std::invalid_argument>("as one item, ", asItem.what(),
                                  "; as the whole list, ", asWhole.what());
    }
  }
}

Part read(const Source &source, const Form &form,
          std::span<const format::Port> ports, bool mayBePart) {
  if (form.isTensor())
    return readTensor(source, ports[form.ports()[0]], mayBePart);
  bool isList = form.kind == Form::Items, isArray = source.extension == ".npy";
  if (isList && form.parts[0].isTensor() && (source.isTable() || isArray))
    return readList(source, form, ports);
  if (isArray)
    fail<std::invalid_argument>(
        "a .npy file holds only numbers; give this as JSON");
  return mayBePart && isList && !form.port
             ? readWholeOrItem(source, form, ports)
             : fillFrom(source, form, ports, 0);
}

} // namespace

Part readArgument(const std::string &given, const Parameter &parameter,
                  const format::Signature &signature, bool mayBePart) {
  try {
    return read(Source::of(given), parameter.form, signature.arguments,
                mayBePart);
  } catch (const std::invalid_argument &error) {
    std::error_code ignored;
    bool namesFile = std::filesystem::is_regular_file(given, ignored);
    fail<std::invalid_argument>(
        "argument '", parameter.name, "'",
        given.starts_with('@') ? ", in " + given.substr(1) : "", ": ",
        error.what(), namesFile ? "; to read the file, write @" + given : "");
  }
}

Part readArgumentFile(const std::string &name, std::vector<uint8_t> file,
                      const Parameter &parameter,
                      const format::Signature &signature, bool mayBePart) {
  try {
    return read({true, extensionOf(name), std::move(file)}, parameter.form,
                signature.arguments, mayBePart);
  } catch (const std::invalid_argument &error) {
    fail<std::invalid_argument>("argument '", parameter.name, "'",
                                name.empty() ? "" : ", in " + name, ": ",
                                error.what());
  }
}

} // namespace lutsmith::text
