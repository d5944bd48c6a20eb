// Shared libraries that are loaded only when they are asked for.
#pragma once

#include <string>

namespace lutsmith {

/// A symbol of the library at the path in the environment's `setting`, or else
/// of the one of this name that is installed with this code. The library stays
/// loaded. Throws DeviceError.
void *loadSymbol(const char *setting, const std::string &name,
                 const char *symbol);

} // namespace lutsmith
