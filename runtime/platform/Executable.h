// Where the running program lies.
#pragma once

#include <string>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

namespace lutsmith {

inline std::string pathOfThisExecutable() {
#ifdef __APPLE__
  uint32_t size = 0;
  _NSGetExecutablePath(nullptr, &size);
  std::string path(size, 0);
  _NSGetExecutablePath(path.data(), &size);
  return path.c_str();
#else
  return "/proc/self/exe";
#endif
}

} // namespace lutsmith
