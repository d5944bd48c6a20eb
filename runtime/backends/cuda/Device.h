// The GPU's memory and kernels, through the library that holds them. Everything
// here throws DeviceError.
#pragma once

#include "runtime/backends/cuda/kernels/Tasks.h"

#include <memory>
#include <span>

namespace lutsmith::cuda {

const Limits &limits();

/// Uninitialised. Work that the releasing thread has launched may still use it.
class Memory {
public:
  Memory() = default;
  explicit Memory(size_t bytes);

  template <class T> Address<T> as() const {
    return {reinterpret_cast<uintptr_t>(start.get())};
  }

private:
  std::shared_ptr<void> start;
};

void clear(Address<std::byte> memory, size_t bytes);
void copyToDevice(uintptr_t to, std::span<const std::byte> from);
void copyToHost(std::span<std::byte> to, uintptr_t from);

template <class T>
void upload(Address<T> to, const std::ranges::range auto &items) {
  copyToDevice(to.bits, std::as_bytes(std::span<const T>(items)));
}

template <class T>
void download(std::span<std::remove_const_t<T>> items, Address<T> from) {
  copyToHost(std::as_writable_bytes(items), from.bits);
}

void launch(TaskKind kind, const Ring &ring, const Grid &grid,
            Address<const std::byte> tasks);
/// Until all that this thread launched is done.
void wait();
/// The same, for a caller that cannot throw. A fault shows in every later call.
void waitQuietly();

} // namespace lutsmith::cuda
