// The threads that work on one call, and its progress.
#pragma once

#include "runtime/platform/Parallel.h"

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <thread>

namespace lutsmith {

/// LUTSMITH_THREADS, or else every core that the process may use. Throws
/// std::invalid_argument at a bad setting.
uint32_t configuredThreads();

struct ThreadPool;

/// The thread that makes a team is its first member. The others come from a
/// pool that all teams share.
class ThreadTeam {
public:
  using Piece = std::function<void(size_t)>;

  explicit ThreadTeam(Monitor monitor = {},
                      uint32_t threads = configuredThreads());

  uint32_t size() const { return threads; }

  /// Calls piece(i) for each i < count, in rising order of their starts. Loops
  /// may nest. If a piece or the monitor throws, no more pieces start, and the
  /// exception arrives here once the others have ended.
  void forEach(size_t count, const Piece &piece);

  /// How many threads would be free to join a new loop. It may be out of date.
  size_t idleMembers();

  /// Starts a stage that takes this much work, in any unit.
  void expect(double work);
  void advance(int64_t work) { done += work; }

private:
  struct Loop;
  struct OpenLoops;
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds reportPeriod{50};

  void joinPool();
  void report();
  void helpUntilEnd(const Loop &loop);
  void attempt(const std::function<void()> &action);

  Monitor monitor;
  uint32_t threads;
  std::once_flag joining;
  std::shared_ptr<ThreadPool> pool;
  std::shared_ptr<OpenLoops> open;
  std::thread::id caller = std::this_thread::get_id();
  Clock::time_point nextReport = Clock::now() + reportPeriod;
  double expected = 0;
  std::atomic<int64_t> done = 0;

  /// `failure` is written once, before `stopped`.
  std::mutex failing;
  std::exception_ptr failure;
  std::atomic<bool> stopped = false;
};

} // namespace lutsmith
