// Two threads that take the same steps, and trade half of each one's results.
// Either can finish a step alone, so neither waits long for the other: a thread
// that the system has put aside only ends the partnership.
#pragma once

#include "runtime/platform/Memory.h"

#include <atomic>
#include <chrono>
#include <optional>
#include <thread>

namespace lutsmith::crypto {

class Partners {
public:
  /// Each trades so many doubles in a step.
  explicit Partners(size_t size) : size(size), buffers(4 * size) {}

  /// For the helper. Returns the step that it starts at, if it is wanted.
  std::optional<size_t> join() {
    hasOffered = true;
    while (firstStep == none && !hasEnded)
      std::this_thread::yield();
    return hasEnded ? std::nullopt : std::optional<size_t>(firstStep);
  }

  /// For the leader, between steps.
  bool hasHelperWaiting() const { return hasOffered && firstStep == none; }
  void startAt(size_t step) { firstStep = step; }

  bool areTogether() const { return firstStep != none && !hasEnded; }
  void end() { hasEnded = true; }

  /// The leader is side 0. A step may overwrite the buffer of the step before
  /// the last, which the other has read if it has met this one since.
  double *bufferOf(uint32_t side, size_t step) {
    return &buffers[(step % 2 * 2 + side) * size];
  }

  /// Says that this side's buffer is written, and returns whether the other's
  /// is.
  bool meet(uint32_t side) {
    size_t count = ++arrivals[side].count;
    auto deadline = std::chrono::steady_clock::now() + patience;
    while (arrivals[1 - side].count < count)
      if (hasEnded || std::chrono::steady_clock::now() > deadline) {
        end();
        return false;
      }
    return true;
  }

private:
  static constexpr size_t none = ~size_t{0};
  /// Long enough for an interrupt, and short beside a rotation.
  static constexpr std::chrono::microseconds patience{300};

  struct alignas(64) Arrivals {
    std::atomic<size_t> count = 0;
  };

  size_t size;
  Array<double> buffers;
  std::atomic<bool> hasOffered = false, hasEnded = false;
  std::atomic<size_t> firstStep = none;
  Arrivals arrivals[2];
};

} // namespace lutsmith::crypto
