// A program file, loaded and verified.
#pragma once

#include "runtime/format/Function.h"

namespace lutsmith {

/// See `status_merge` in program.fbs.
struct StatusMerge {
  format::Signature signature;
  format::Function body;
};

/// Throws FormatError. The result points into `stored`.
format::Function readFunction(const schema::Function &stored,
                              const format::Signature &signature,
                              const model::Parameters &parameters);

class Program {
public:
  /// Throws FormatError.
  explicit Program(std::vector<uint8_t> file);
  static Program deserialize(format::Bytes file) {
    return Program({file.begin(), file.end()});
  }

  // The functions point into the file, which a copy would not share.
  Program(const Program &) = delete;
  Program(Program &&) = default;

  /// See ClientProgram::clientData.
  Program withClientData(format::Bytes data) const;

  format::Bytes file() const { return bytes; }
  const format::ClientProgram &client() const { return half; }
  /// Has the signature client().function(index).
  const format::Function &function(size_t index) const {
    return functions.at(index);
  }
  const std::optional<StatusMerge> &statusMerge() const { return merge; }
  /// The compiler's account of its plan, as JSON.
  std::string_view report() const { return reportText; }

private:
  std::vector<uint8_t> bytes;
  format::ClientProgram half;
  std::vector<format::Function> functions;
  std::optional<StatusMerge> merge;
  std::string_view reportText;
};

} // namespace lutsmith
