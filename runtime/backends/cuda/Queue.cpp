#include "runtime/backends/cuda/Queue.h"

#include "runtime/platform/Parallel.h"

#include <utility>

namespace lutsmith::cuda {

Queue::Queue(const Ring &given) : ring(given) {
  size_t blockBytes = sizeof(Complex) * ring.spectra * (ring.size / 2);
  if (blockBytes <= sharedMemoryBytes())
    return;
  constexpr uint32_t overflowingBlocks = 256;
  maxBlocks = overflowingBlocks;
  overflow = Memory(maxBlocks * blockBytes);
  ring.overflow = overflow.as<Complex>();
}

void Queue::add(Stage stage, TaskKind kind, std::span<const std::byte> task) {
  Launch &launch = launches[{stage, kind}];
  launch.tasks.insert(launch.tasks.end(), task.begin(), task.end());
  heldBytes += task.size();
  ++launch.count;
}

Address<const std::byte> Queue::staged(std::span<const std::byte> bytes) {
  size_t start = divideUp(page.size(), alignof(Complex)) * alignof(Complex);
  if (!pageCopy || start + bytes.size() > pageBytes) {
    sendPage();
    pageCopy = temporary<std::byte>(std::max(pageBytes, bytes.size()));
    start = 0;
  }
  page.resize(start);
  page.insert(page.end(), bytes.begin(), bytes.end());
  return pageCopy + start;
}

void Queue::sendPage() {
  if (!page.empty())
    upload(pageCopy, page);
  page.clear();
  pageCopy = {};
}

void Queue::run() {
  for (auto &[order, launch] : launches)
    launch.copy = copyOf(launch.tasks);
  sendPage();
  for (const auto &[order, own] : std::exchange(launches, {}))
    launch(order.second, ring, own.copy, own.count,
           std::min(own.count, maxBlocks));
  wait();
  for (const std::function<void()> &work : std::exchange(followUps, {}))
    work();
  held.clear();
  heldBytes = 0;
  constants.clear();
}

} // namespace lutsmith::cuda
