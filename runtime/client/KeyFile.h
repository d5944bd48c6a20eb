// The parameters of keys: in their files, and against a program's.
#pragma once

#include "runtime/format/File.h"
#include "runtime/model/Parameters.h"

namespace lutsmith {

std::vector<uint8_t> describeKeys(const model::Parameters &parameters);

/// Throws FormatError.
model::Parameters readKeyParameters(const format::OpenFile &file);

/// Throws KeyMismatchError, which names `keys` and the first difference.
void requireParameters(const model::Parameters &ofKeys,
                       const model::Parameters &ofProgram, const char *keys);

} // namespace lutsmith
