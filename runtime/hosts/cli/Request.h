// What a command line asks for, and the files that it names.
#pragma once

#include "runtime/client/SecretKey.h"
#include "runtime/format/Verify.h"
#include "runtime/hosts/common/Disk.h"
#include "runtime/loader/Program.h"

namespace lutsmith::cli {

/// The command line is wrong in itself.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Request {
  /// Empty if the program is embedded.
  std::string programPath;
  std::vector<uint8_t> programFile;
  std::string function, argument, device;
  std::string secret, evaluation, publicKey, output;
  /// Each is NAME=ARG.
  std::vector<std::string> clear;
  /// Arguments, or paths of values.
  std::vector<std::string> operands;
  bool force = false;

  /// Sets `programFile` and the default `function`. The bare runner has none,
  /// and returns false. Throws FormatError.
  bool readEmbeddedProgram();
  /// Refuses to write to `path` if that would replace the program.
  void refuseToReplaceProgram(const std::string &path) const;
  /// Refuses an `output` that would replace the program, a key that is read, or
  /// the file of an argument. Encrypted values may replace one another.
  void refuseToReplaceInputs() const;
  format::ClientProgram client() const;
  /// Moves `programFile` into the result.
  Program takeProgram();
  /// From the files that the operands name, in order.
  std::vector<Value> values() const;
};

template <class Key> Key load(const std::string &path) {
  WipedBytes file{format::readFile(path)};
  return format::within([&] { return Key::deserialize(file.bytes); }, path);
}

/// Gives one value for each encrypted argument. A value that was encrypted by
/// name goes to that argument, and elements are stacked in their order. The
/// other values fill the arguments that are left. Throws std::invalid_argument.
std::vector<Value> matchValues(std::vector<Value> values,
                               const format::Signature &signature);

/// What the executable can do with a program.
void keygen(Request &request);
void encrypt(Request &request);
void run(Request &request);
void decrypt(Request &request);
void tryOut(Request &request);
void describe(Request &request);

} // namespace lutsmith::cli
