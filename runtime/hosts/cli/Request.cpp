#include "runtime/hosts/cli/Request.h"

#include "runtime/platform/Executable.h"

namespace lutsmith::cli {
namespace {

std::string placeOf(const Request &request) {
  return request.programPath.empty() ? "this executable" : request.programPath;
}

void refuseToReplace(const std::string &input, const char *role,
                     const std::string &output) {
  std::error_code ignored;
  if (std::filesystem::is_regular_file(input, ignored) &&
      std::filesystem::equivalent(input, output, ignored))
    fail<std::invalid_argument>(output, " holds ", role,
                                ", so the output needs another name");
}

} // namespace

void Request::refuseToReplaceProgram(const std::string &path) const {
  refuseToReplace(programPath.empty() ? pathOfThisExecutable() : programPath,
                  "the program", path);
}

void Request::refuseToReplaceInputs() const {
  refuseToReplaceProgram(output);
  refuseToReplace(evaluation, "the evaluation keys", output);
  refuseToReplace(publicKey, "the public key", output);
  std::vector<std::string> arguments = operands;
  for (const std::string &setting : clear)
    arguments.push_back(setting.substr(setting.find('=') + 1));
  for (const std::string &given : arguments)
    if (given.starts_with('@'))
      refuseToReplace(given.substr(1), "an argument", output);
}

format::ClientProgram Request::client() const {
  return format::within(
      [&] { return format::ClientProgram::deserialize(programFile); },
      placeOf(*this));
}

Program Request::takeProgram() {
  return format::within([&] { return Program(std::move(programFile)); },
                        placeOf(*this));
}

std::vector<Value> Request::values() const {
  std::vector<Value> values;
  for (const std::string &path : operands)
    std::ranges::move(
        format::within(
            [&] { return Value::deserializeAll(format::readFile(path)); },
            path),
        std::back_inserter(values));
  return values;
}

} // namespace lutsmith::cli
