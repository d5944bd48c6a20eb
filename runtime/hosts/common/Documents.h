// A JSON document, or a CSV table of records, before its form gives it meaning.
#pragma once

#include "runtime/hosts/common/Forms.h"

namespace lutsmith::text {

/// How a CSV file writes its numbers.
struct CsvDialect {
  char separator = ',';
  bool hasFractions = false;
  /// Whether some cell has a comma, or a point, that can only be a decimal one.
  bool hasDecimalComma = false, hasDecimalPoint = false;

  void learnFrom(const std::string &cell);
  /// Semicolons are the mark of countries that write a thousand as 1.000.
  bool isPointDecimal() const {
    return hasFractions && !hasDecimalComma &&
           (separator != ';' || hasDecimalPoint);
  }
};

struct Document {
  /// A cell may stand for a number, text, a member or null.
  enum Kind { Null, Number, String, Cell, Array, Object };

  Kind kind = Null;
  /// Numbers stay text, since a double would round a wide integer.
  std::string text = {};
  std::vector<Document> items = {};
  std::vector<std::string> keys = {};
  /// Of a cell, counting from 1.
  size_t line = 0;
};

/// These throw std::invalid_argument.
Document parseDocument(std::string_view json);
/// An array with an object for each row, whose columns are found by the names
/// of the record's fields.
Document parseRecords(std::string_view csv, const Form &record,
                      CsvDialect &dialect);

} // namespace lutsmith::text
