// How a function's ports make up its users' values: lists, text, records and
// choices. `Function` in program.fbs has the grammar.
#pragma once

#include "runtime/format/ClientProgram.h"

namespace lutsmith::text {

struct Form {
  enum Kind { Tensor, Constant, Text, Bytes, Items, Choice, Tuple, Record };

  Kind kind = Constant;
  /// Of the numbers or the symbols; of a choice's index; of a list's length.
  std::optional<size_t> port = {};
  /// How many lists are around it. Its port has an axis for each.
  size_t depth = 0;
  /// The slots of text, of bytes or of a list.
  uint32_t capacity = 0;
  /// Whether bytes are their codes, or a list's items are a dict's pairs.
  bool isRaw = false, isMapping = false;
  /// A constant, as JSON.
  std::string json = {};
  /// The class of a record or of an enum's member.
  std::string name = {};
  /// The one item of a list, the options of a choice, or the fields.
  std::vector<Form> parts = {};
  std::vector<std::string> keys = {};

  bool isNone() const { return kind == Constant && json == "null"; }
  /// Whether one port holds it, just as it holds a tensor.
  bool isTensor() const;
  /// In rising order.
  std::vector<size_t> ports() const;
};

/// One of the Python function's.
struct Parameter {
  std::string name;
  Form form;
  std::vector<size_t> ports;
  bool clear = false;
};

struct Forms {
  std::vector<Parameter> parameters;
  Form returned;

  /// Throws std::invalid_argument, which lists the parameters.
  const Parameter &find(const std::string &name) const;
};

/// Checks the forms against the ports. Throws FormatError.
Forms formsOf(const format::Signature &signature);

} // namespace lutsmith::text
