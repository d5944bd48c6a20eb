// What JavaScript needs to know of a program. js/src/types.js has the fields.
#pragma once

#include "runtime/format/ClientProgram.h"

namespace lutsmith::web {

/// As JSON. Throws FormatError.
std::string descriptionOf(const format::ClientProgram &program);

} // namespace lutsmith::web
