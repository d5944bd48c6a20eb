// Arguments as users type them on a command line, or save them.
#pragma once

#include "runtime/format/File.h"
#include "runtime/hosts/common/Documents.h"

#include <optional>

namespace lutsmith::text {

/// An argument, or the part of it that so many subscripts would pick.
struct Part {
  /// For each of the parameter's ports.
  std::vector<WideIntegers> ports;
  size_t subscripts = 0;
};

/// `given` is JSON, or @ and the path of a .json, .csv or .npy file. Text and
/// the member of an enum need no quotes. Throws std::invalid_argument, or
/// std::filesystem::filesystem_error.
Part readArgument(const std::string &given, const Parameter &parameter,
                  const format::Signature &signature, bool mayBePart = false);

/// As `readArgument`, from a file in memory. Without a name, it is JSON.
Part readArgumentFile(const std::string &name, std::vector<uint8_t> file,
                      const Parameter &parameter,
                      const format::Signature &signature, bool mayBePart);

/// The ports of a value in JSON, in rising order. Throws as `readArgument`.
std::vector<WideIntegers> fillPorts(const Form &form, const Document &value,
                                    std::span<const format::Port> ports,
                                    const CsvDialect &dialect = {});

// The rest is what the readers of each format share. All throw
// std::invalid_argument.

using Shape = std::vector<uint32_t>;

/// The nearest double to a decimal number, if the text is one.
std::optional<double> parseReal(std::string_view text);

/// Collects numbers as the integers of a port, refusing any that it cannot
/// hold.
class Numbers {
public:
  explicit Numbers(const format::Port &port)
      : integers{port.layout.wordsEach(), {}}, layout(port.layout),
        adviceOnRange(port.adviceOnRange()) {}

  void addInteger(IntegerView value);
  /// Rounds to the nearest fixed-point number, but never to an integer.
  void addReal(double value);
  /// A decimal number. Integers do not pass through floating point.
  void addText(std::string_view text);
  /// The number of the range that is nearest to zero.
  void addBlank();

  WideIntegers integers;

private:
  void addScaled(IntegerView value, uint32_t shift, std::optional<double> real);

  const format::Layout &layout;
  std::string_view adviceOnRange;
};

/// These add in row-major order, and return the shape.
Shape readJson(std::string_view text, Numbers &numbers);
Shape readNpy(format::Bytes file, Numbers &numbers);

struct Table {
  uint32_t rows = 0, columns = 0;
  /// Of the numbers, counting from 1.
  size_t firstLine = 0;
  /// One row such as 1,5, under a header of one cell.
  bool mayBeOneNumber = false;
};
Table readCsv(std::string_view text, Numbers &numbers, bool hasFractions);
void addCell(std::string cell, const CsvDialect &dialect, Numbers &numbers);

} // namespace lutsmith::text
