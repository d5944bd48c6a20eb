// What the runtime throws at bad input. Any other bad argument is a
// std::invalid_argument.
#pragma once

#include <sstream>
#include <stdexcept>

namespace lutsmith {

/// A file is damaged, malformed, of another kind, or too new.
struct FormatError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Keys, values and programs that do not belong together.
struct KeyMismatchError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The system has refused memory. The message says how much is needed.
struct OutOfMemoryError : std::length_error {
  using std::length_error::length_error;
};

/// A GPU cannot be used, or has failed.
struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Throws an `Error` whose message is the concatenated `parts`.
template <class Error, class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts &...parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw Error(message.str());
}

/// A condition that every valid file meets.
template <class... Parts> void require(bool holds, const Parts &...parts) {
  if (!holds)
    fail<FormatError>(parts...);
}

} // namespace lutsmith
