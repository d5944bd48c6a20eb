#include "runtime/entities/Array.h"

#include <sys/mman.h>

#include <new>

namespace lutsmith::crypto {

void *allocateAligned(size_t bytes) {
  constexpr size_t cacheLine = 64, hugePage = size_t{1} << 21;
  bool huge = bytes >= hugePage / 2;
  size_t alignment = huge ? hugePage : cacheLine;
  bytes = (bytes + alignment - 1) / alignment * alignment;
  void *memory = nullptr;
  if (posix_memalign(&memory, alignment, bytes) != 0)
    throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  // Only advice: ordinary pages work too, with more misses in the TLB.
  if (huge)
    madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

} // namespace lutsmith::crypto
