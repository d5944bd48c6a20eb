// The client's half of a program: ports and parameters, and nothing of how it
// computes.
#pragma once

#include "runtime/format/Exceptions.h"
#include "runtime/format/File.h"
#include "runtime/format/Port.h"

namespace lutsmith::format {

struct Signature {
  std::string name;
  std::vector<Port> arguments;
  std::vector<Port> results;
  /// See `Function` in program.fbs.
  std::string structure;
  std::optional<Port> status = {}, inheritedStatus = {};

  /// Throws FormatError.
  static Signature read(const schema::Function &stored,
                        const model::Parameters &parameters);

  /// The arguments, and then the inherited status if there is one.
  std::vector<Port> inputs() const;
  /// The results, and then the status if there is one.
  std::vector<Port> outputs() const;
};

struct ClientProgram {
  /// Of the whole program.
  Identity identity{};
  model::Parameters parameters;
  std::vector<Signature> functions;
  Exceptions exceptions = {};
  /// For a layer above the runtime, which never reads it: how a model's client
  /// prepares its rows. It is the file's bulk data.
  std::vector<uint8_t> clientData = {};

  /// Of a program or a client half. Throws FormatError.
  static ClientProgram read(const OpenFile &file);

  /// Reads a client half, or takes the half of a whole program.
  static ClientProgram deserialize(Bytes file);
  Contents contents() const;

  /// The name may be empty if there is one function. Throws
  /// std::invalid_argument, which lists the functions.
  size_t findFunction(const std::string &name) const;

  /// These throw std::invalid_argument at an index out of range.
  const Signature &function(size_t index) const;
  const Port &argument(size_t function, size_t index) const;
  /// Also throws at a clear one.
  const Port &encryptedArgument(size_t function, size_t index) const;
};

} // namespace lutsmith::format
