#include "runtime/platform/Library.h"

#include "runtime/platform/Errors.h"
#include "runtime/platform/Executable.h"

#include <dlfcn.h>

#include <filesystem>

namespace lutsmith {

namespace fs = std::filesystem;

/// Python's module has it in lib/, the runner in ../lib/, and the C library or
/// a user's executable beside itself.
static fs::path installedPath(const char *setting, const std::string &name) {
  Dl_info own{};
  dladdr(reinterpret_cast<void *>(&installedPath), &own);
  bool isShared = own.dli_fname && fs::path(own.dli_fname).extension() == ".so";
  fs::path folder =
      fs::canonical(isShared ? own.dli_fname : pathOfThisExecutable())
          .parent_path();
  for (const char *place : {".", "lib", "../lib"})
    if (fs::exists(folder / place / name))
      return folder / place / name;
  fail<DeviceError>(
      name,
      " is not installed: build Lutsmith where nvcc is on the PATH, or set ",
      setting, " to the library's path");
}

void *loadSymbol(const char *setting, const std::string &name,
                 const char *symbol) {
  const char *given = std::getenv(setting);
  fs::path path =
      given && *given ? fs::absolute(given) : installedPath(setting, name);
  void *library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void *found = library ? dlsym(library, symbol) : nullptr;
  if (!found)
    fail<DeviceError>("cannot load ", name, ": ", dlerror());
  return found;
}

} // namespace lutsmith
