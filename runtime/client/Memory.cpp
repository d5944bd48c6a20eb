#include "runtime/client/Memory.h"

#include "runtime/format/Errors.h"

#include <unistd.h>

namespace lutsmith {

void requireMemory(uint64_t bytes, const char *what) {
  static const uint64_t installed =
      sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  if (bytes > installed)
    fail<std::length_error>(what, " would take ", bytes >> 20,
                            " MiB of memory, and this machine has ",
                            installed >> 20);
}

} // namespace lutsmith
