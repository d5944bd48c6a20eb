// Tables as spreadsheets export them, which may have a title, a header, and any
// of four separators. Boost splits the cells. The rest refuses to guess: 1.234
// is a fraction in one country and an integer in another, so it is accepted
// only if the separator or another cell settles which.
#include "runtime/hosts/common/Reading.h"
#include "runtime/platform/Errors.h"

#include <boost/algorithm/string.hpp>
#include <boost/tokenizer.hpp>

namespace lutsmith::text {
namespace {

using Cells = std::vector<std::string>;

std::vector<std::string> linesOf(std::string_view text) {
  std::vector<std::string> lines;
  boost::split(lines, boost::replace_all_copy(std::string(text), "\r\n", "\n"),
               boost::is_any_of("\r\n"));
  // A spreadsheet's #N/A is no comment.
  for (std::string &line : lines)
    if (boost::trim_copy(line).starts_with("# "))
      line.clear();
  return lines;
}

/// A title may hold anything, so the last line of data decides the separator.
std::string lastOf(const std::vector<std::string> &lines) {
  for (auto line = lines.rbegin(); line != lines.rend(); ++line)
    if (std::ranges::any_of(*line, boost::is_alnum()))
      return boost::trim_copy(*line);
  return "";
}

char separatorOf(const std::string &line) {
  for (char mark : {';', '\t', '|'})
    if (line.find(mark) != line.npos)
      return mark;
  return ',';
}

/// Without the empty cells that spreadsheets pad a row with.
Cells cellsOf(const std::string &line, char separator) {
  boost::escaped_list_separator<char> syntax("", {separator}, "\"");
  Cells cells;
  for (const std::string &cell : boost::tokenizer(line, syntax))
    cells.push_back(boost::trim_copy(cell));
  while (!cells.empty() && cells.back().empty())
    cells.pop_back();
  return cells;
}

std::optional<bool> parseTruth(const std::string &cell) {
  bool isTrue = boost::iequals(cell, "true");
  return isTrue || boost::iequals(cell, "false") ? std::optional(isTrue)
                                                 : std::nullopt;
}

bool isWord(const std::string &cell) {
  if (std::ranges::none_of(cell, boost::is_alnum()))
    return true;
  return !parseTruth(cell) && !parseReal(cell) && !boost::is_digit()(cell[0]) &&
         std::ranges::any_of(cell, boost::is_alpha());
}

/// What spreadsheets, R, pandas and databases write for no number.
bool marksMissing(const std::string &cell) {
  constexpr std::string_view marks[] = {"",     "-",    "–",   "—",    ".",
                                        "?",    "NA",   "N/A", "n/a",  "n.a.",
                                        "<NA>", "NaN",  "nan", "NaT",  "None",
                                        "NULL", "null", "\\N", "#N/A", "#NV"};
  bool isFormulaError =
      cell.starts_with("Err:") ||
      (cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?')));
  return isFormulaError || std::ranges::count(marks, cell);
}

/// A damaged first row of numbers must not pass for a title or a header.
bool isHeading(const Cells &cells, size_t columns) {
  if (cells.size() == columns && std::ranges::all_of(cells, marksMissing))
    return false;
  return std::ranges::all_of(cells, isWord) ||
         (cells.size() != columns && !cells[0].empty() && isWord(cells[0]));
}

/// As in 1.234 or 1,234, which are a thousand times apart between countries.
bool mayHaveThousands(std::string_view cell) {
  cell.remove_prefix(cell.starts_with('-') || cell.starts_with('+'));
  size_t mark = cell.find_first_not_of("0123456789");
  return mark >= 1 && mark <= 3 && cell[0] != '0' && cell.size() == mark + 4 &&
         (cell[mark] == '.' || cell[mark] == ',') &&
         cell.find_first_not_of("0123456789", mark + 1) == cell.npos;
}

bool hasDecimalMark(const std::string &cell, char mark) {
  return cell.find(mark) != cell.npos && !mayHaveThousands(cell) &&
         parseReal(boost::replace_first_copy(cell, ",", "."));
}

} // namespace

void CsvDialect::learnFrom(const std::string &cell) {
  hasDecimalComma |= hasDecimalMark(cell, ',');
  hasDecimalPoint |= hasDecimalMark(cell, '.');
}

void addCell(std::string cell, const CsvDialect &dialect, Numbers &numbers) {
  if (cell.empty())
    fail<std::invalid_argument>("the cell is empty");
  if (std::optional<bool> truth = parseTruth(cell))
    return numbers.addInteger(WideInteger{*truth});
  bool hasComma = cell.find(',') != cell.npos;
  bool isPlain = hasComma ? dialect.hasDecimalComma : dialect.isPointDecimal();
  if (!isPlain && mayHaveThousands(cell))
    fail<std::invalid_argument>(
        "'", cell, "' may have a fraction or a thousands separator; ",
        dialect.hasFractions ? "drop the separator, or add a 0 to the fraction"
                             : "write plain integers, without separators");
  if (std::string pointed = boost::replace_first_copy(cell, ",", ".");
      parseReal(pointed))
    cell = pointed;
  numbers.addText(cell);
}

Table readCsv(std::string_view text, Numbers &numbers, bool hasFractions) {
  std::vector<std::string> lines = linesOf(text);
  std::string last = lastOf(lines);
  CsvDialect dialect{separatorOf(last), hasFractions};
  for (const std::string &line : lines)
    for (const std::string &cell : cellsOf(line, dialect.separator))
      dialect.learnFrom(cell);

  uint32_t rows = 0, columns = cellsOf(last, dialect.separator).size();
  size_t firstLine = 0, headerCells = 0;
  for (size_t line = 0; line < lines.size(); ++line) {
    Cells cells = cellsOf(lines[line], dialect.separator);
    // So pandas tells a missing value in a lone column from a blank line.
    if (columns == 1 && boost::trim_copy(lines[line]) == "\"\"")
      cells = {""};
    if (cells.empty())
      continue;
    if (rows == 0 && isHeading(cells, columns)) {
      headerCells = cells.size();
      continue;
    }
    if (rows == 0)
      firstLine = line + 1;
    for (size_t column = 0; column < cells.size(); ++column)
      try {
        addCell(cells[column], dialect, numbers);
      } catch (const std::invalid_argument &error) {
        fail<std::invalid_argument>("line ", line + 1, ", column ", column + 1,
                                    ": ", error.what());
      }
    if (rows++ > 0 && cells.size() != columns)
      fail<std::invalid_argument>("line ", line + 1, " has ", cells.size(),
                                  " numbers, and the lines before it have ",
                                  columns);
    columns = cells.size();
  }
  if (rows == 0)
    fail<std::invalid_argument>("it has no row of numbers");
  bool isOneNumber = hasFractions && rows == 1 && headerCells == 1 &&
                     columns == 2 &&
                     parseReal(boost::replace_first_copy(last, ",", "."));
  return {rows, columns, firstLine, isOneNumber};
}

} // namespace lutsmith::text
