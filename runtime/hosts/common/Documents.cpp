#include "runtime/hosts/common/Documents.h"

#include "runtime/platform/Errors.h"

#include <boost/algorithm/string.hpp>
#include <nlohmann/json.hpp>

#include <utility>

namespace lutsmith::text {
namespace {

constexpr size_t deepestDocument = 100;

class DocumentBuilder final : public nlohmann::json::json_sax_t {
public:
  /// The open arrays and objects. The first holds the document.
  std::vector<Document> open{{Document::Array}};

  bool null() override { return add({}); }
  bool boolean(bool value) override { return number_unsigned(value); }
  bool number_integer(int64_t value) override {
    return add({Document::Number, std::to_string(value)});
  }
  bool number_unsigned(uint64_t value) override {
    return add({Document::Number, std::to_string(value)});
  }
  bool number_float(double, const std::string &text) override {
    return add({Document::Number, text});
  }
  bool string(std::string &text) override {
    return add({Document::String, text});
  }
  bool binary(binary_t &) override { return false; }
  bool start_array(size_t) override { return begin(Document::Array); }
  bool start_object(size_t) override { return begin(Document::Object); }
  bool end_array() override { return end(); }
  bool end_object() override { return end(); }
  bool key(std::string &name) override {
    open.back().keys.push_back(name);
    return true;
  }
  bool parse_error(size_t, const std::string &,
                   const nlohmann::json::exception &error) override {
    std::string_view cause = error.what();
    fail<std::invalid_argument>("it is not JSON:",
                                cause.substr(cause.find(']') + 1, 200));
  }

private:
  bool add(Document item) {
    open.back().items.push_back(std::move(item));
    return true;
  }
  bool begin(Document::Kind kind) {
    if (open.size() > deepestDocument)
      fail<std::invalid_argument>("it is nested too deeply");
    open.push_back({kind});
    return true;
  }
  bool end() {
    Document whole = std::move(open.back());
    open.pop_back();
    return add(std::move(whole));
  }
};

struct CsvRow {
  size_t line;
  std::vector<std::string> cells{""};

  bool isBlank() const {
    return std::ranges::all_of(cells, [](const std::string &cell) {
      return boost::trim_copy(cell).empty();
    });
  }
};

/// By RFC 4180. Boost's tokenizer would lose a doubled quote in a text.
/// `isPadded` drops the spaces around cells that have no quotes.
std::vector<CsvRow> splitRows(std::string_view csv, char separator,
                              bool isPadded = false) {
  std::vector<CsvRow> rows{{1}};
  bool isQuoted = false, wasQuoted = false;
  size_t line = 1;
  auto endCell = [&] {
    if (!std::exchange(wasQuoted, false) && isPadded)
      boost::trim(rows.back().cells.back());
  };
  for (size_t at = 0; at < csv.size(); ++at) {
    char letter = csv[at], next = at + 1 < csv.size() ? csv[at + 1] : 0;
    std::string &cell = rows.back().cells.back();
    bool endsLine = letter == '\n' || (letter == '\r' && next != '\n');
    line += endsLine;
    if (isQuoted && letter == '"' && next == '"') {
      cell += csv[at++];
    } else if (isQuoted) {
      isQuoted = letter != '"';
      cell.append(isQuoted, letter);
    } else if (letter == '"' && boost::trim_copy(cell).empty()) {
      isQuoted = wasQuoted = true;
      cell.clear();
    } else if (endsLine) {
      endCell();
      rows.push_back({line});
    } else if (letter == separator) {
      endCell();
      rows.back().cells.emplace_back();
    } else if (letter != '\r' && !(wasQuoted && letter == ' ')) {
      cell += letter;
    }
  }
  endCell();
  // The separator may be the wrong one, so this is no error yet.
  if (isQuoted)
    rows.back().cells.clear();
  return rows;
}

/// A field of a record inside a record is named as in `address.city`.
void listColumns(const Form &form, const std::string &name,
                 std::vector<std::string> &columns) {
  if (form.kind != Form::Record)
    return columns.push_back(name);
  for (size_t i = 0; i < form.parts.size(); ++i)
    listColumns(form.parts[i], (name.empty() ? "" : name + ".") + form.keys[i],
                columns);
}

/// The places of a name in the header. Case matters only if two differ by it.
std::vector<size_t> placesOf(const std::string &name, const CsvRow &header) {
  std::vector<size_t> exact, loose;
  for (size_t place = 0; place < header.cells.size(); ++place) {
    std::string cell = boost::trim_copy(header.cells[place]);
    if (cell == name)
      exact.push_back(place);
    if (boost::iequals(boost::replace_all_copy(cell, " ", "_"), name))
      loose.push_back(place);
  }
  return exact.empty() ? loose : exact;
}

Document recordOf(const Form &form, const CsvRow &row, const size_t *&place) {
  if (form.kind != Form::Record)
    return {
        .kind = Document::Cell, .text = row.cells[*place++], .line = row.line};
  Document record{.kind = Document::Object, .keys = form.keys};
  for (const Form &field : form.parts)
    record.items.push_back(recordOf(field, row, place));
  return record;
}

/// The row that names the most columns, under the separator that makes it so.
struct HeaderRow {
  std::vector<CsvRow> rows;
  size_t row = 0, named = 0;
  char separator = ',';
};

HeaderRow findHeader(std::string_view csv,
                     const std::vector<std::string> &columns) {
  // A title and a few remarks may come first.
  constexpr size_t latestHeader = 20;
  HeaderRow best;
  for (char separator : {',', ';', '\t', '|'}) {
    std::vector<CsvRow> rows = splitRows(csv, separator);
    for (size_t row = 0; row < std::min(rows.size(), latestHeader); ++row) {
      size_t named = std::ranges::count_if(columns, [&](const auto &name) {
        return !placesOf(name, rows[row]).empty();
      });
      if (named > best.named)
        best = {rows, row, named, separator};
    }
  }
  if (!best.named)
    fail<std::invalid_argument>("it needs a header that names the columns ",
                                boost::join(columns, ", "));
  // Spaces are part of a text, unless the header shows that they are layout.
  if (std::ranges::any_of(best.rows[best.row].cells, [](const auto &cell) {
        return cell != boost::trim_copy(cell);
      }))
    best.rows = splitRows(csv, best.separator, true);
  return best;
}

} // namespace

Document parseDocument(std::string_view json) {
  DocumentBuilder builder;
  nlohmann::json::sax_parse(json, &builder);
  return std::move(builder.open[0].items[0]);
}

Document parseRecords(std::string_view csv, const Form &record,
                      CsvDialect &dialect) {
  std::vector<std::string> columns;
  listColumns(record, "", columns);
  HeaderRow found = findHeader(csv, columns);
  const CsvRow &header = found.rows[found.row];
  std::vector<size_t> places;
  for (const std::string &name : columns) {
    std::vector<size_t> own = placesOf(name, header);
    if (own.size() != 1)
      fail<std::invalid_argument>("the header on line ", header.line, " has ",
                                  own.empty() ? "no" : "more than one",
                                  " column '", name, "'");
    places.push_back(own[0]);
  }

  dialect.separator = found.separator;
  Document table{Document::Array};
  for (const CsvRow &row : std::span(found.rows).subspan(found.row + 1)) {
    if (row.cells.empty())
      fail<std::invalid_argument>("a quote on line ", row.line,
                                  " is never closed");
    if (row.isBlank())
      continue;
    size_t width = header.cells.size();
    if (row.cells.size() <= std::ranges::max(places) ||
        (row.cells.size() > width &&
         !CsvRow{0, {row.cells.begin() + width, row.cells.end()}}.isBlank()))
      fail<std::invalid_argument>("line ", row.line, " has ", row.cells.size(),
                                  " cells, and the header has ", width);
    for (size_t place : places)
      dialect.learnFrom(boost::trim_copy(row.cells[place]));
    const size_t *place = places.data();
    table.items.push_back(recordOf(record, row, place));
  }
  return table;
}

} // namespace lutsmith::text
