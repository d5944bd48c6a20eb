#include "runtime/backends/cuda/Device.h"

#include "runtime/platform/Errors.h"
#include "runtime/platform/Library.h"

namespace lutsmith::cuda {
namespace {

struct OpenDevice {
  OpenDevice() {
    void *entry = loadSymbol("LUTSMITH_CUDA_LIBRARY", "liblutsmith-cuda.so",
                             "lutsmithCudaDriver");
    driver = reinterpret_cast<const Driver *(*)()>(entry)();
    if (driver->version != Driver::currentVersion)
      fail<DeviceError>(
          "liblutsmith-cuda.so belongs to another version of Lutsmith");
    if (const char *cause = driver->open(&limits))
      fail<DeviceError>("cannot use the device cuda: ", cause);
  }

  const Driver *driver;
  Limits limits;
};

const OpenDevice &device() {
  static const OpenDevice open;
  return open;
}

void check(const char *cause) {
  if (cause)
    fail<DeviceError>("the GPU failed: ", cause);
}

void *pointerTo(uintptr_t address) { return reinterpret_cast<void *>(address); }

} // namespace

const Limits &limits() { return device().limits; }

Memory::Memory(size_t bytes) {
  void *memory = nullptr;
  if (const char *cause =
          device().driver->allocate(&memory, std::max<size_t>(bytes, 1)))
    fail<DeviceError>("the GPU cannot give ", bytes, " more bytes: ", cause);
  start.reset(memory, device().driver->release);
}

void clear(Address<std::byte> memory, size_t bytes) {
  check(device().driver->clear(pointerTo(memory.bits), bytes));
}

void copyToDevice(uintptr_t to, std::span<const std::byte> from) {
  check(device().driver->copy(pointerTo(to), from.data(), from.size(), true));
}

void copyToHost(std::span<std::byte> to, uintptr_t from) {
  check(device().driver->copy(to.data(), pointerTo(from), to.size(), false));
}

void launch(TaskKind kind, const Ring &ring, const Grid &grid,
            Address<const std::byte> tasks) {
  check(device().driver->launch(kind, &ring, &grid, pointerTo(tasks.bits)));
}

void wait() { check(device().driver->wait()); }

void waitQuietly() { device().driver->wait(); }

} // namespace lutsmith::cuda
