#include "runtime/platform/Memory.h"

#include "runtime/platform/Errors.h"

#include <sys/mman.h>
#include <unistd.h>

#include <new>

namespace lutsmith {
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

void *allocateAligned(uint64_t bytes) {
  if (bytes > SIZE_MAX - hugePage)
    throw std::bad_alloc();
  size_t alignment = alignmentFor(bytes);
  void *memory = operator new(padded(bytes), std::align_val_t{alignment});
#ifdef __linux__
  // Only advice: ordinary pages work too, with more misses in the TLB.
  if (alignment == hugePage)
    madvise(memory, padded(bytes), MADV_HUGEPAGE);
#endif
  return memory;
}

void releaseAligned(void *memory, size_t bytes) {
  operator delete(memory, padded(bytes), std::align_val_t{alignmentFor(bytes)});
}

void wipe(std::span<std::byte> memory) {
  std::ranges::fill(memory, std::byte{});
  asm volatile("" : : "r"(memory.data()) : "memory");
}

void requireMemory(uint64_t bytes, const char *what) {
  static const uint64_t installed =
      uint64_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  if (bytes > installed)
    fail<std::length_error>(what, " would take ", bytes >> 20,
                            " MiB of memory, and this machine has ",
                            installed >> 20);
}

} // namespace lutsmith
