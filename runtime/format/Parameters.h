// model::Parameters to and from the schema.
#pragma once

#include "runtime/format/program_generated.h"
#include "runtime/model/Parameters.h"

namespace lutsmith::format {

/// For the object API: `program.parameters = toSchema(parameters)`.
std::unique_ptr<schema::ParametersT>
toSchema(const model::Parameters &parameters);

flatbuffers::Offset<schema::Parameters>
writeParameters(flatbuffers::FlatBufferBuilder &builder,
                const model::Parameters &parameters);

/// Throws FormatError at parameters that model::checkParameters refuses.
model::Parameters readParameters(const schema::Parameters &stored);

} // namespace lutsmith::format
