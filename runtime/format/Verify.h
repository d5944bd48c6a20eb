// What the loaders share: FlatBuffers' verifier, and errors that say where.
#pragma once

#include "runtime/format/File.h"
#include "runtime/platform/Errors.h"
#include "schema/program_generated.h"

namespace lutsmith::format {

/// The root of a FlatBuffer whose offsets all stay inside it.
template <class Table> const Table &verifiedRoot(Bytes flatbuffer) {
  require(flatbuffer.size() < FLATBUFFERS_MAX_BUFFER_SIZE,
          "the file is malformed: its description exceeds 2 GiB");
  flatbuffers::Verifier::Options options;
  // Tables take four bytes or more, so only a file that reuses them has more.
  options.max_tables = flatbuffer.size() / 4;
  flatbuffers::Verifier verifier(flatbuffer.data(), flatbuffer.size(), options);
  require(verifier.VerifyBuffer<Table>(nullptr),
          "the file is malformed: its description does not follow the schema");
  return *flatbuffers::GetRoot<Table>(flatbuffer.data());
}

template <class Table>
std::vector<uint8_t> finish(flatbuffers::FlatBufferBuilder &builder,
                            flatbuffers::Offset<Table> root) {
  builder.Finish(root);
  const uint8_t *start = builder.GetBufferPointer();
  return {start, start + builder.GetSize()};
}

/// Calls `read`, and starts the message of any FormatError with `place`.
template <class Read, class... Place>
auto within(Read read, const Place &...place) {
  try {
    return read();
  } catch (const FormatError &error) {
    fail<FormatError>(place..., ": ", error.what());
  }
}

/// A list that is absent counts as empty.
template <class T>
std::span<const T> itemsOf(const flatbuffers::Vector<T> *list) {
  return list ? std::span(list->data(), list->size()) : std::span<const T>();
}

template <class Table>
std::vector<const Table *>
tablesOf(const flatbuffers::Vector<flatbuffers::Offset<Table>> *list) {
  std::vector<const Table *> tables;
  for (uint32_t index = 0; list && index < list->size(); ++index)
    tables.push_back(list->Get(index));
  return tables;
}

template <class Struct>
std::span<const Struct>
structsOf(const flatbuffers::Vector<const Struct *> *list) {
  return {reinterpret_cast<const Struct *>(list->Data()), list->size()};
}

/// As verifiedRoot. It also refuses a file whose tables share their lists,
/// since loading copies them, and could so take the square of the file's size.
const schema::Program &verifiedProgram(Bytes flatbuffer);

} // namespace lutsmith::format
