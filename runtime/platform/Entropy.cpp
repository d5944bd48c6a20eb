#include "runtime/platform/Crypto.h"

#include <sys/random.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace lutsmith {

// In WebAssembly this is crypto.getRandomValues.
Seed Seed::fresh() {
  Seed seed;
  if (getentropy(seed.bytes.data(), seed.bytes.size()) != 0)
    throw std::system_error(errno, std::generic_category(),
                            "the operating system gives no entropy");
  return seed;
}

} // namespace lutsmith
