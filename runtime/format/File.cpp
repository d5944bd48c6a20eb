#include "runtime/format/File.h"

#include "runtime/platform/Crypto.h"
#include "runtime/platform/Errors.h"

#include <boost/algorithm/hex.hpp>

#include <bit>
#include <cassert>
#include <cstring>

namespace lutsmith::format {
namespace {

static_assert(std::endian::native == std::endian::little);

using Magic = std::array<uint8_t, 8>;

constexpr Magic magic = {'L', 'U', 'T', 'S', 'M', 'I', 'T', 'H'};

struct Header {
  Magic magic;
  uint32_t version;
  FileKind kind;
  Identity identity;
  uint64_t flatbufferBytes;
  uint64_t bulkBytes;
  /// Of every other byte of the file.
  Digest checksum;
};
static_assert(sizeof(Header) == 80);

Digest checksumOf(Bytes file) {
  return sha256(
      {file.first(offsetof(Header, checksum)), file.subspan(sizeof(Header))});
}

const char *describe(FileKind kind) {
  switch (kind) {
  case FileKind::Program:
    return "a program";
  case FileKind::ClientProgram:
    return "the client half of a program";
  case FileKind::SecretKey:
    return "a secret key";
  case FileKind::EvaluationKeys:
    return "evaluation keys";
  case FileKind::Value:
    return "an encrypted value";
  case FileKind::PublicKey:
    return "a public key";
  }
  return "data of an unknown kind";
}

/// A file shorter than the magic number need only match its start.
bool hasMagic(Bytes file) {
  Bytes start = file.first(std::min(file.size(), magic.size()));
  return std::equal(start.begin(), start.end(), magic.begin());
}

Header readHeader(Bytes file) {
  require(!file.empty(), "the file is empty");
  require(hasMagic(file), "not a Lutsmith file: the magic number is wrong");
  require(file.size() >= sizeof(Header), "the file is truncated: it has ",
          file.size(), " bytes, and the header alone takes ", sizeof(Header));
  Header header;
  std::memcpy(&header, file.data(), sizeof header);
  require(header.version >= 1 && header.version <= formatVersion,
          "the file has format version ", header.version,
          ", and this Lutsmith reads versions 1 to ", formatVersion);
  require(std::max(header.flatbufferBytes, header.bulkBytes) <=
              INT64_MAX - sizeof header,
          "the file is truncated, or the sizes in its header are corrupt");
  return header;
}

} // namespace

std::string hexadecimal(const Identity &identity) {
  return boost::algorithm::hex_lower(
      std::string(identity.begin(), identity.end()));
}

uint64_t fileSize(uint64_t flatbufferBytes, uint64_t bulkBytes) {
  return sizeof(Header) + flatbufferBytes + bulkBytes;
}

uint64_t Contents::fileSize() const {
  uint64_t bulkBytes = leadingBulk.size();
  for (Bytes section : sections)
    bulkBytes += section.size();
  return format::fileSize(flatbuffer.size(), bulkBytes);
}

void Contents::write(std::span<uint8_t> file) const {
  assert(file.size() == fileSize());
  uint64_t bulkBytes = file.size() - sizeof(Header) - flatbuffer.size();
  Header header{magic,     formatVersion, kind, identity, flatbuffer.size(),
                bulkBytes, Digest{}};
  std::memcpy(file.data(), &header, sizeof header);
  uint8_t *end = std::ranges::copy(flatbuffer, &file[0] + sizeof header).out;
  end = std::ranges::copy(leadingBulk, end).out;
  for (Bytes section : sections)
    end = std::ranges::copy(section, end).out;
  std::ranges::copy(checksumOf(file), &file[offsetof(Header, checksum)]);
}

std::vector<uint8_t> Contents::write() const {
  std::vector<uint8_t> file(fileSize());
  write(file);
  return file;
}

void OpenFile::requireBulk(uint64_t bytes) const {
  require(bulk.size() == bytes, "the file is malformed: it has ", bulk.size(),
          " bytes of data, and its description calls for ", bytes);
}

OpenFile open(Bytes file, std::initializer_list<FileKind> accepted) {
  Header header = readHeader(file);
  Bytes body = file.subspan(sizeof header);
  require(header.flatbufferBytes <= body.size() &&
              header.bulkBytes <= body.size() - header.flatbufferBytes,
          "the file is truncated: it has ", file.size(), " bytes of ",
          fileSize(header.flatbufferBytes, header.bulkBytes));
  uint64_t excess = body.size() - header.flatbufferBytes - header.bulkBytes;
  require(excess == 0, "the file has ", excess, " bytes after its end");
  require(header.checksum == checksumOf(file),
          "the file is corrupt: its checksum does not match");
  require(std::ranges::count(accepted, header.kind) > 0, "expected ",
          describe(*accepted.begin()), ", but the file holds ",
          describe(header.kind));
  Bytes flatbuffer = body.first(header.flatbufferBytes);
  OpenFile opened{header.identity, flatbuffer, body.subspan(flatbuffer.size()),
                  upgrade(flatbuffer, header.kind, header.version)};
  if (!opened.upgraded.empty())
    opened.flatbuffer = opened.upgraded;
  return opened;
}

bool startsAs(FileKind kind, Bytes file) {
  constexpr size_t at = offsetof(Header, kind);
  return file.size() >= at + sizeof kind && hasMagic(file) &&
         std::memcmp(&file[at], &kind, sizeof kind) == 0;
}

Bytes firstFile(Bytes files) {
  Header header = readHeader(files);
  uint64_t size = fileSize(header.flatbufferBytes, header.bulkBytes);
  return size < files.size() && hasMagic(files.subspan(size))
             ? files.first(size)
             : files;
}

std::vector<uint8_t> sealProgram(Bytes flatbuffer, Bytes clientData) {
  Identity identity;
  std::copy_n(sha256({flatbuffer}).begin(), identity.size(), identity.begin());
  return Contents{FileKind::Program,
                  identity,
                  {flatbuffer.begin(), flatbuffer.end()},
                  {clientData}}
      .write();
}

} // namespace lutsmith::format
