// Memory for keys, ciphertexts and scratch.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace lutsmith {

/// Aligned to a cache line, and on huge pages if large. Throws std::bad_alloc.
void *allocateAligned(uint64_t bytes);
void releaseAligned(void *memory, size_t bytes);

/// Overwrites memory with zeros in a way that no compiler removes.
void wipe(std::span<std::byte> memory);

/// Throws std::length_error if `what` needs more memory than the machine has.
/// The system may grant such a request, and then kill the process that uses it.
void requireMemory(uint64_t bytes, const char *what);

/// A fixed number of uninitialised elements. It converts to a span.
template <class T, bool Secret = false> class Array {
public:
  Array() = default;
  explicit Array(size_t size)
      : elements(static_cast<T *>(allocateAligned(uint64_t{size} * sizeof(T))),
                 Release{size}) {}

  static Array zeros(size_t size) {
    Array array(size);
    std::ranges::fill(array, 0);
    return array;
  }

  size_t size() const { return elements ? elements.get_deleter().size : 0; }
  T *data() { return elements.get(); }
  const T *data() const { return elements.get(); }
  T *begin() { return data(); }
  const T *begin() const { return data(); }
  T *end() { return data() + size(); }
  const T *end() const { return data() + size(); }
  T &operator[](size_t index) { return data()[index]; }
  const T &operator[](size_t index) const { return data()[index]; }

private:
  struct Release {
    size_t size;
    void operator()(T *pointer) const {
      if constexpr (Secret)
        wipe(std::as_writable_bytes(std::span(pointer, size)));
      releaseAligned(pointer, size * sizeof(T));
    }
  };
  std::unique_ptr<T, Release> elements;
};

/// Wiped on release.
template <class T> using SecretArray = Array<T, true>;

} // namespace lutsmith
