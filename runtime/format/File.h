// The envelope of every file: a header, a FlatBuffer, and raw bulk data.
#pragma once

#include <algorithm>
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
  PublicKey,
};

inline constexpr uint32_t formatVersion = 2;

/// Names a program (by its hash) or a key set (at random).
using Identity = std::array<uint8_t, 16>;

std::string hexadecimal(const Identity &identity);

/// What goes into a file.
struct Contents {
  FileKind kind;
  Identity identity;
  std::vector<uint8_t> flatbuffer;
  /// Borrowed, and written one after the other.
  std::vector<Bytes> sections;
  /// Bulk data of its own, which goes before them.
  std::vector<uint8_t> leadingBulk = {};

  uint64_t fileSize() const;
  /// `file` has fileSize() bytes.
  void write(std::span<uint8_t> file) const;
  std::vector<uint8_t> write() const;
};

uint64_t fileSize(uint64_t flatbufferBytes, uint64_t bulkBytes);

/// A file whose header and checksum are sound. It points into the file's bytes.
struct OpenFile {
  Identity identity;
  Bytes flatbuffer;
  Bytes bulk;
  /// Holds the FlatBuffer, if the file's own was of an earlier format. So an
  /// OpenFile may be moved, but not copied.
  std::vector<uint8_t> upgraded;

  /// Throws FormatError unless the bulk data has this many bytes.
  void requireBulk(uint64_t bytes) const;
};

/// Throws FormatError unless the file is intact and of an `accepted` kind. Its
/// bytes must start at a multiple of 8, as any allocation does.
OpenFile open(Bytes file, std::initializer_list<FileKind> accepted);

/// Whether the first 16 bytes announce that kind. It checks nothing else.
bool startsAs(FileKind kind, Bytes file);

/// The first of several files that lie end to end. If no other follows it, that
/// is all the bytes, so that `open` can name what is wrong with them.
Bytes firstFile(Bytes files);

/// Makes a program file of a finished schema::Program.
std::vector<uint8_t> sealProgram(Bytes flatbuffer, Bytes clientData = {});

template <class Container> Bytes bytesOf(const Container &items) {
  return {reinterpret_cast<const uint8_t *>(items.data()),
          items.size() * sizeof *items.data()};
}

/// Fills `items` from the front of `bulk`, which then starts after them.
template <class Container> void take(Bytes &bulk, Container &items) {
  size_t size = bytesOf(items).size();
  std::copy_n(bulk.begin(), size, reinterpret_cast<uint8_t *>(items.data()));
  bulk = bulk.subspan(size);
}

/// The FlatBuffer of a file in today's format; nothing if it is so already.
/// Throws FormatError.
std::vector<uint8_t> upgrade(Bytes flatbuffer, FileKind kind, uint32_t version);

} // namespace lutsmith::format
