#include "runtime/runner/Request.h"

namespace lutsmith::runner {
namespace {

std::string placeOf(const Request &request) {
  return request.programPath.empty() ? "this executable" : request.programPath;
}

} // namespace

format::ClientProgram Request::client() const {
  return format::within(
      [&] { return format::ClientProgram::deserialize(programFile); },
      placeOf(*this));
}

format::Program Request::takeProgram() {
  return format::within([&] { return format::Program(std::move(programFile)); },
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

} // namespace lutsmith::runner
