// The program that `lutsmith build` appended to this executable. Appending
// needs no linker on the user's machine, and the loader ignores what follows
// the last section.
#include "runtime/hosts/cli/Request.h"
#include "runtime/platform/Executable.h"

#include <array>
#include <fstream>

namespace lutsmith::cli {
namespace {

/// Ends the executable, after the file and the function's name.
struct Trailer {
  uint64_t fileBytes;
  uint64_t nameBytes;
  std::array<char, 16> magic;
};

constexpr std::string_view magic = "LUTSMITH PROGRAM";

} // namespace

bool Request::readEmbeddedProgram() {
  std::ifstream self(pathOfThisExecutable(), std::ios::binary | std::ios::ate);
  if (!self)
    fail<std::runtime_error>("cannot read this executable as ",
                             pathOfThisExecutable());
  uint64_t end = uint64_t(self.tellg()) - sizeof(Trailer);
  Trailer trailer{};
  self.seekg(end).read(reinterpret_cast<char *>(&trailer), sizeof trailer);
  if (std::string_view(trailer.magic.data(), trailer.magic.size()) != magic)
    return false;
  require(trailer.fileBytes <= end &&
              trailer.nameBytes <= end - trailer.fileBytes,
          "the program in this executable is damaged");
  programFile.resize(trailer.fileBytes);
  function.resize(trailer.nameBytes);
  self.seekg(end - trailer.nameBytes - trailer.fileBytes)
      .read(reinterpret_cast<char *>(programFile.data()), trailer.fileBytes)
      .read(function.data(), trailer.nameBytes);
  return true;
}

} // namespace lutsmith::cli
