#include "runtime/platform/Memory.h"

#include "runtime/platform/Errors.h"

#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <mutex>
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

/// Large blocks that were released. A run of a forest takes a gigabyte, and to
/// clear fresh pages for it took a quarter of its time in a virtual machine.
///
/// The system may take their pages back whenever it is short of memory. A new
/// block displaces as many bytes of them.
class SpareBlocks {
public:
  /// Null if there is none of this size.
  void *take(size_t bytes) {
    // After a fork, the lock may be held for ever.
    std::unique_lock lock(mutex, std::try_to_lock);
    if (!lock)
      return nullptr;
    if (auto found = blocks.extract(bytes))
      return found.mapped();
    for (size_t freed = 0; freed < bytes && !blocks.empty();) {
      auto smallest = blocks.extract(blocks.begin());
      operator delete(smallest.mapped(), std::align_val_t{hugePage});
      freed += smallest.key();
    }
    return nullptr;
  }

  bool keep([[maybe_unused]] void *memory, [[maybe_unused]] size_t bytes) try {
#ifdef __linux__
    std::unique_lock lock(mutex, std::try_to_lock);
    if (lock && madvise(memory, bytes, MADV_FREE) == 0)
      return blocks.emplace(bytes, memory), true;
#endif
    return false;
  } catch (const std::bad_alloc &) {
    return false;
  }

private:
  std::mutex mutex;
  std::multimap<size_t, void *> blocks;
};

/// It is never destroyed, since threads release memory while the process exits.
SpareBlocks &spareBlocks() {
  static auto *blocks = new SpareBlocks;
  return *blocks;
}

} // namespace

void *allocateAligned(uint64_t bytes) {
  if (bytes > SIZE_MAX - hugePage)
    throw std::bad_alloc();
  size_t alignment = alignmentFor(bytes);
  if (alignment == hugePage)
    if (void *spare = spareBlocks().take(padded(bytes)))
      return spare;
  void *memory = operator new(padded(bytes), std::align_val_t{alignment});
#ifdef __linux__
  // Only advice: ordinary pages work too, with more misses in the TLB.
  if (alignment == hugePage)
    madvise(memory, padded(bytes), MADV_HUGEPAGE);
#endif
  return memory;
}

void releaseAligned(void *memory, size_t bytes) {
  size_t alignment = alignmentFor(bytes);
  if (alignment != hugePage || !spareBlocks().keep(memory, padded(bytes)))
    operator delete(memory, padded(bytes), std::align_val_t{alignment});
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
