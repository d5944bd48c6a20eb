// Collects the tasks of many lanes and operations, so that each launch fills
// the GPU. A task waits for all those of earlier stages.
#pragma once

#include "runtime/backends/cuda/Arena.h"
#include "runtime/backends/cuda/Grid.h"
#include "runtime/platform/ThreadTeam.h"

#include <functional>
#include <map>
#include <vector>

namespace lutsmith::cuda {

using Stage = uint32_t;

class Queue {
public:
  explicit Queue(const Ring &ring) : ring(ring) {}

#define ADD(Task, transforms)                                                  \
  void add(Stage stage, const Task &task) {                                    \
    add(stage, TaskKind::Task, std::as_bytes(std::span(&task, 1)),             \
        spectraOf(task, ring));                                                \
  }
  LUTSMITH_CUDA_TASKS(ADD)
#undef ADD

  /// The addresses that these give last until the end of the next `run`.
  template <class T = uint64_t> Address<T> temporary(size_t count) {
    return uninitialized.take<T>(count);
  }
  template <class T = uint64_t> Address<T> zeros(size_t count) {
    return cleared.take<T>(count);
  }
  template <std::ranges::contiguous_range Items>
  Address<const std::ranges::range_value_t<Items>> copyOf(const Items &items) {
    return {staged(std::as_bytes(std::span(items))).bits};
  }
  /// Of what does not change meanwhile, and so needs only one copy.
  template <class T> Address<const T> copyOfConstant(std::span<const T> items) {
    auto [known, isNew] =
        constants.try_emplace({items.data(), items.size_bytes()});
    if (isNew)
      known->second = copyOf(items).bits;
    return {known->second};
  }

  /// The host's work, on any of its threads, before or after all the tasks.
  void beforehand(std::function<void()> work) {
    preparations.push_back(std::move(work));
  }
  void afterwards(std::function<void()> work) {
    followUps.push_back(std::move(work));
  }

  /// Whether it holds so much memory that it should run before it takes more.
  bool isFull() const {
    return taskBytes + uninitialized.takenBytes() + cleared.takenBytes() >
           maxHeldBytes;
  }
  /// Launches the tasks. The host goes on meanwhile, until it next copies.
  void run();

private:
  static constexpr size_t maxHeldBytes = 1 << 30, pageBytes = 1 << 20;

  struct Launch {
    std::vector<std::byte> tasks;
    uint32_t count = 0, spectra = 0;
    Address<const std::byte> copy;
  };

  void add(Stage stage, TaskKind kind, std::span<const std::byte> task,
           uint32_t spectra);
  /// Small pieces are gathered in a page, since each copy is slow to start.
  Address<const std::byte> staged(std::span<const std::byte> bytes);
  void sendPage();
  void perform(const std::vector<std::function<void()>> &works);
  void start(TaskKind kind, const Launch &all) const;

  Ring ring;
  std::map<std::pair<Stage, TaskKind>, Launch> launches;
  std::vector<std::function<void()>> preparations, followUps;
  ThreadTeam team;
  Arena uninitialized, cleared;
  size_t taskBytes = 0;
  std::map<std::pair<const void *, size_t>, uintptr_t> constants;
  std::vector<std::byte> page;
  Address<std::byte> pageCopy;
};

} // namespace lutsmith::cuda
