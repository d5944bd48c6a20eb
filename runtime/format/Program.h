// A program file, loaded and verified.
#pragma once

#include "runtime/format/Function.h"

namespace lutsmith::format {

class Program {
public:
  /// Throws FormatError.
  explicit Program(std::vector<uint8_t> file);

  // The functions point into the file, which a copy would not share.
  Program(const Program &) = delete;
  Program(Program &&) = default;

  Bytes file() const { return bytes; }
  const ClientProgram &client() const { return half; }
  /// Has the signature client().function(index).
  const Function &function(size_t index) const { return functions.at(index); }
  /// The compiler's account of its plan, as JSON.
  std::string_view report() const { return reportText; }

private:
  std::vector<uint8_t> bytes;
  ClientProgram half;
  std::vector<Function> functions;
  std::string_view reportText;
};

} // namespace lutsmith::format
