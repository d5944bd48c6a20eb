// Memory on the GPU for the many small things that one queue of tasks needs. To
// allocate or clear each by itself would take longer than the tasks do.
#pragma once

#include "runtime/backends/cuda/Device.h"

#include <vector>

namespace lutsmith::cuda {

class Arena {
public:
  /// Uninitialised, and aligned to a line of the cache.
  template <class T> Address<T> take(size_t count) {
    return {takeBytes(count * sizeof(T)).bits};
  }
  /// Sets all that was taken to zero.
  void clear() const;
  size_t takenBytes() const { return taken; }

private:
  struct Chunk {
    Memory memory;
    size_t size, used;
  };

  Address<std::byte> takeBytes(size_t bytes);

  std::vector<Chunk> chunks;
  size_t taken = 0;
};

} // namespace lutsmith::cuda
