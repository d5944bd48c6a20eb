#include "runtime/entities/Array.h"

#include <sys/mman.h>

#include <new>

namespace lutsmith::crypto {
namespace {

constexpr size_t cacheLine = 64, hugePage = size_t{1} << 21;

size_t alignmentFor(size_t bytes) {
  return bytes >= hugePage / 2 ? hugePage : cacheLine;
}

size_t padded(size_t bytes) {
  size_t alignment = alignmentFor(bytes);
  return (bytes + alignment - 1) / alignment * alignment;
}

} // namespace

void *allocateAligned(size_t bytes) {
  size_t alignment = alignmentFor(bytes);
  void *memory = operator new(padded(bytes), std::align_val_t{alignment});
#ifdef MADV_HUGEPAGE
  // Only advice: ordinary pages work too, with more misses in the TLB.
  if (alignment == hugePage)
    madvise(memory, padded(bytes), MADV_HUGEPAGE);
#endif
  return memory;
}

void releaseAligned(void *memory, size_t bytes) {
  operator delete(memory, padded(bytes), std::align_val_t{alignmentFor(bytes)});
}

} // namespace lutsmith::crypto
