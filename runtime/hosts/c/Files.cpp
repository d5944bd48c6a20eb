#include "runtime/hosts/c/Handles.h"

using namespace lutsmith;
using namespace lutsmith::capi;

namespace {

format::Bytes viewOf(lutsmith_bytes bytes) {
  return given(bytes.data, bytes.size);
}

lutsmith_bytes copyOf(format::Bytes bytes) {
  uint8_t *data = new uint8_t[bytes.size()];
  std::ranges::copy(bytes, data);
  return {data, bytes.size()};
}

/// The caller's bytes need not be aligned, so this takes a copy.
template <class T> T deserialize(format::Bytes bytes) {
  return T::deserialize(WipedBytes{{bytes.begin(), bytes.end()}}.bytes);
}

template <class T> lutsmith_bytes serialize(const T &object) {
  return copyOf(WipedBytes{object.contents().write()}.bytes);
}
lutsmith_bytes serialize(const lutsmith_program &program) {
  return copyOf(program.file());
}

} // namespace

lutsmith_bytes lutsmith::capi::bytesOfText(std::string_view text) {
  return copyOf({reinterpret_cast<const uint8_t *>(text.data()), text.size()});
}

void lutsmith_bytes_free(lutsmith_bytes bytes) {
  auto *data = const_cast<uint8_t *>(bytes.data);
  wipe(std::as_writable_bytes(std::span(data, data ? bytes.size : 0)));
  delete[] data;
}

lutsmith_status lutsmith_read_file(const char *path, lutsmith_bytes *out) {
  return output(out, [&] {
    return copyOf(WipedBytes{format::readFile(&given(path))}.bytes);
  });
}

lutsmith_status lutsmith_write_file(const char *path, lutsmith_bytes bytes) {
  return guarded([&] { format::writeFile(&given(path), viewOf(bytes)); });
}

lutsmith_status lutsmith_first_value_size(lutsmith_bytes values, size_t *out) {
  return output(out, [&] { return format::firstFile(viewOf(values)).size(); });
}

#define FILE_FUNCTIONS(type, Class)                                            \
  lutsmith_status type##_deserialize(lutsmith_bytes bytes, type **out) {       \
    return create(out, [&] { return deserialize<Class>(viewOf(bytes)); });     \
  }                                                                            \
  lutsmith_status type##_serialize(const type *object, lutsmith_bytes *out) {  \
    return output(out, [&] { return serialize(given(object)); });              \
  }                                                                            \
  void type##_free(type *object) { delete object; }

FILE_FUNCTIONS(lutsmith_program, Program)
FILE_FUNCTIONS(lutsmith_client, format::ClientProgram)
FILE_FUNCTIONS(lutsmith_secret_key, SecretKey)
FILE_FUNCTIONS(lutsmith_evaluation_keys, EvaluationKeys)
FILE_FUNCTIONS(lutsmith_public_key, PublicKey)
FILE_FUNCTIONS(lutsmith_value, Value)
