// The envelope of every file: a header, a FlatBuffer, and raw bulk data.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace lutsmith::format {

using Bytes = std::span<const uint8_t>;

/// Append-only.
enum class FileKind : uint32_t {
  Program = 1,
  ClientProgram,
  SecretKey,
  EvaluationKeys,
  Value,
};

inline constexpr uint32_t formatVersion = 1;

/// Names a program (by its hash) or a key set (at random).
using Identity = std::array<uint8_t, 16>;

std::string hexadecimal(const Identity &identity);

/// What a file holds, by reference.
struct Contents {
  FileKind kind;
  Identity identity;
  Bytes flatbuffer;
  /// Written one after the other.
  std::vector<Bytes> sections;

  uint64_t fileSize() const;
  /// `file` has fileSize() bytes.
  void write(std::span<uint8_t> file) const;
  std::vector<uint8_t> write() const;
};

uint64_t fileSize(uint64_t flatbufferBytes, uint64_t bulkBytes);

/// A file whose header and checksum are sound. It points into the file's bytes.
struct OpenFile {
  FileKind kind;
  Identity identity;
  Bytes flatbuffer;
  Bytes bulk;
};

/// Throws FormatError unless the file is intact and of an `accepted` kind.
OpenFile open(Bytes file, std::initializer_list<FileKind> accepted);

/// Makes a program file of a finished schema::Program.
std::vector<uint8_t> sealProgram(std::span<const uint8_t> flatbuffer);

template <class T> Bytes bytesOf(std::span<const T> items) {
  return {reinterpret_cast<const uint8_t *>(items.data()), items.size_bytes()};
}

} // namespace lutsmith::format
