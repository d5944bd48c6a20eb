#include "runtime/hosts/common/Disk.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <random>

namespace lutsmith::format {
namespace {

namespace fs = std::filesystem;
using Stream = std::unique_ptr<FILE, int (*)(FILE *)>;

constexpr std::errc replacesSecret = std::errc::file_exists;
constexpr std::errc replacesDatabase = std::errc::operation_canceled;
constexpr std::errc secretToDevice = std::errc::invalid_seek;

[[noreturn]] void refuse(const fs::path &path, std::errc cause) {
  throw fs::filesystem_error("", path, make_error_code(cause));
}

void check(bool succeeded, const fs::path &path) {
  if (!succeeded)
    refuse(path, std::errc(errno));
}

/// Unbuffered, so that no copy of a secret stays behind. Errors name `shown`.
Stream openStream(const fs::path &path, int flags, unsigned mode,
                  const fs::path &shown) {
  int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, mode);
  check(descriptor >= 0, shown);
  Stream stream(fdopen(descriptor, flags == O_RDONLY ? "r" : "w"), fclose);
  check(stream && setvbuf(stream.get(), nullptr, _IONBF, 0) == 0, shown);
  return stream;
}

void writeAll(const Stream &stream, Bytes contents, const fs::path &shown) {
  check(fwrite(contents.data(), 1, contents.size(), stream.get()) ==
            contents.size(),
        shown);
}

/// Nothing could make a secret key or a server's database again.
void requireReplaceable(const fs::path &path, bool force) {
  constexpr char sqlite[] = "SQLite format 3";
  std::array<uint8_t, sizeof sqlite> start{};
  Stream stream = openStream(path, O_RDONLY, 0, path);
  size_t size = fread(start.data(), 1, start.size(), stream.get());
  if (!force && startsAs(FileKind::SecretKey, {start.data(), size}))
    refuse(path, replacesSecret);
  if (std::ranges::equal(start, sqlite))
    refuse(path, replacesDatabase);
}

bool isStandardOutput(const fs::path &path) {
  std::error_code ignored;
  return fs::equivalent(path, "/dev/stdout", ignored);
}

} // namespace

std::vector<uint8_t> readFile(const fs::path &path) {
  constexpr size_t chunk = 1 << 16;
  Stream stream = openStream(path, O_RDONLY, 0, path);
  std::vector<uint8_t> bytes(fs::is_regular_file(path) ? fs::file_size(path) + 1
                                                       : chunk);
  size_t size = 0;
  while ((size += fread(&bytes[size], 1, bytes.size() - size, stream.get())) ==
         bytes.size())
    bytes.resize(2 * size);
  check(!ferror(stream.get()), path);
  bytes.resize(size);
  return bytes;
}

void requireWritable(const fs::path &path, bool force) {
  if (fs::is_directory(path))
    refuse(path, std::errc::is_a_directory);
  if (fs::is_regular_file(path))
    requireReplaceable(path, force);
  if (!fs::exists(path))
    check(access(fs::absolute(path).parent_path().c_str(), W_OK) == 0, path);
}

void requireFitForSecret(const fs::path &path, bool force) {
  if (!force && fs::is_other(path))
    refuse(path, secretToDevice);
}

void writeFile(const fs::path &path, Bytes contents, WriteOptions options) {
  requireWritable(path, options.force);
  bool isSecret = startsAs(FileKind::SecretKey, contents);
  if (isSecret)
    requireFitForSecret(path, options.force);
  // A pipe or a device must not be replaced. Nor must what earlier commands
  // wrote to standard output, except by a secret, which needs its own mode.
  if (fs::is_other(path) || (!isSecret && isStandardOutput(path)))
    return writeAll(openStream(path, O_WRONLY | O_APPEND, 0, path), contents,
                    path);
  unsigned mode = isSecret ? 0600 : options.executable ? 0777 : 0666;
  fs::path target = fs::weakly_canonical(path), temporary = target;
  temporary.replace_filename(".lutsmith-" +
                             std::to_string(std::random_device()()) + ".tmp");
  Stream stream =
      openStream(temporary, O_WRONLY | O_CREAT | O_EXCL, mode, path);
  try {
    writeAll(stream, contents, path);
    check(fsync(fileno(stream.get())) == 0, path);
    check(rename(temporary.c_str(), target.c_str()) == 0, path);
  } catch (const fs::filesystem_error &) {
    unlink(temporary.c_str());
    throw;
  }
}

std::string causeOf(const fs::filesystem_error &error) {
  if (error.code() == replacesSecret)
    return "the file holds a secret key; choose another, or replace the key "
           "with keygen --force or save(force=True)";
  if (error.code() == replacesDatabase)
    return "the file is a database; choose another";
  if (error.code() == secretToDevice)
    return "a secret key goes to a pipe or a terminal only with --force or "
           "force=True";
  return error.code().message();
}

} // namespace lutsmith::format
