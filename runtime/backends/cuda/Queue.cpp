#include "runtime/backends/cuda/Queue.h"

#include "runtime/platform/Parallel.h"

#include <utility>

namespace lutsmith::cuda {

void Queue::add(Stage stage, TaskKind kind, std::span<const std::byte> task,
                uint32_t spectra) {
  Launch &launch = launches[{stage, kind}];
  launch.tasks.insert(launch.tasks.end(), task.begin(), task.end());
  launch.spectra = std::max(launch.spectra, spectra);
  taskBytes += task.size();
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

void Queue::start(TaskKind kind, const Launch &all) const {
  size_t taskSize = all.tasks.size() / all.count;
  for (uint32_t done = 0; done < all.count;) {
    auto [grid, overflowSize] =
        chooseGrid(limits(), ring, all.count - done, all.spectra);
    Memory overflow =
        overflowSize ? Memory(sizeof(Complex) * overflowSize) : Memory();
    grid.overflow = overflow.as<Complex>();
    launch(kind, ring, grid, all.copy + done * taskSize);
    done += grid.teams;
  }
}

void Queue::perform(const std::vector<std::function<void()>> &works) {
  // Other threads' copies do not wait for this one's tasks.
  if (!works.empty())
    wait();
  team.forEach(works.size(), [&](size_t index) { works[index](); });
}

void Queue::run() {
  perform(std::exchange(preparations, {}));
  for (auto &[order, launch] : launches)
    launch.copy = copyOf(launch.tasks);
  sendPage();
  cleared.clear();
  for (const auto &[order, own] : std::exchange(launches, {}))
    start(order.second, own);
  perform(std::exchange(followUps, {}));
  uninitialized = cleared = {};
  taskBytes = 0;
  constants.clear();
}

} // namespace lutsmith::cuda
