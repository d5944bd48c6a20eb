// Loops nest: a batch has several chunks, and a chunk may split its rotations
// again. A thread that waited idly for its inner loop would waste a core. So
// every open loop is listed, each thread claims pieces by a counter, and one
// that has run out takes pieces of younger loops until its own has ended.
#include "runtime/platform/ThreadTeam.h"

#include "runtime/platform/Errors.h"

#include <taskflow/taskflow.hpp>

#include <charconv>
#include <condition_variable>
#include <pthread.h>
#include <sched.h>
#include <utility>

namespace lutsmith {

struct ThreadPool {
  explicit ThreadPool(uint32_t workers) : idle(workers), executor(workers) {}

  /// Outlives the executor, whose last tasks still count in it.
  std::atomic<int64_t> idle;
  tf::Executor executor;

  void start(std::function<void()> task) {
    executor.silent_async([this, task = std::move(task)] {
      --idle;
      task();
      ++idle;
    });
  }
};

namespace {

constexpr uint32_t maxThreads = 1024;

using Pool = std::shared_ptr<ThreadPool>;

std::mutex poolMutex;
/// Never destroyed, since a child of fork could not join the threads.
Pool *sharedPool = new Pool;

[[maybe_unused]] const int forkHandlers =
    pthread_atfork([] { poolMutex.lock(); }, [] { poolMutex.unlock(); },
                   [] {
                     sharedPool = new Pool;
                     poolMutex.unlock();
                   });

Pool poolOf(uint32_t workers) {
  // Joining the old pool's threads takes time, so it follows the unlock.
  Pool old;
  std::lock_guard lock(poolMutex);
  if (!*sharedPool || (*sharedPool)->executor.num_workers() != workers)
    old = std::exchange(*sharedPool, std::make_shared<ThreadPool>(workers));
  return *sharedPool;
}

} // namespace

uint32_t configuredThreads() {
  const char *setting = std::getenv("LUTSMITH_THREADS");
  if (!setting || !*setting) {
#ifdef __linux__
    if (cpu_set_t cores; sched_getaffinity(0, sizeof cores, &cores) == 0)
      return CPU_COUNT(&cores);
#endif
    return std::max(1u, std::thread::hardware_concurrency());
  }
  std::string_view text = setting;
  uint32_t threads = 0;
  const char *end = setting + text.size();
  if (std::from_chars(setting, end, threads).ptr != end || threads < 1 ||
      threads > maxThreads)
    fail<std::invalid_argument>("LUTSMITH_THREADS is '", text,
                                "'; it must be a whole number from 1 to ",
                                maxThreads);
  return threads;
}

/// The loops in progress, oldest first.
struct ThreadTeam::OpenLoops {
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<std::shared_ptr<Loop>> loops;
  /// Members that wait for a loop to end, less the pieces that none has taken.
  std::atomic<int64_t> spare = 0;

  void change(const std::function<void()> &action) {
    std::lock_guard lock(mutex);
    action();
    changed.notify_all();
  }
};

/// Outlives forEach, because a worker may wake after every piece is done. Such
/// a worker claims no piece, and so touches neither `team` nor `piece`.
struct ThreadTeam::Loop {
  ThreadTeam &team;
  const Piece &piece;
  const size_t count;
  const std::shared_ptr<OpenLoops> open = team.open;
  std::atomic<size_t> next = 0;
  std::atomic<size_t> ended = 0;

  void work() {
    for (size_t index; (index = next++) < count;) {
      ++open->spare;
      team.attempt([&] {
        team.report();
        piece(index);
      });
      if (++ended == count)
        open->change([&] {
          std::erase_if(open->loops,
                        [&](auto &loop) { return loop.get() == this; });
        });
    }
  }
};

ThreadTeam::ThreadTeam(Monitor monitor, uint32_t threads)
    : monitor(std::move(monitor)), threads(threads) {}

void ThreadTeam::expect(double work) {
  expected = work;
  done = 0;
}

void ThreadTeam::report() {
  if (!monitor || std::this_thread::get_id() != caller ||
      Clock::now() < nextReport)
    return;
  monitor(expected ? std::min(1.0, done / expected) : 0.0);
  nextReport = Clock::now() + reportPeriod;
}

void ThreadTeam::attempt(const std::function<void()> &action) {
  try {
    if (!stopped)
      action();
  } catch (const std::exception &) {
    std::lock_guard lock(failing);
    if (!failure)
      failure = std::current_exception();
    stopped = true;
  }
}

// The pieces that are left may have loops of their own. Those are younger, and
// an older loop's piece could keep this thread long past the end.
void ThreadTeam::helpUntilEnd(const Loop &loop) {
  while (loop.ended < loop.count) {
    std::shared_ptr<Loop> younger;
    auto endedOrFoundWork = [&] {
      if (loop.ended == loop.count)
        return true;
      for (auto at = open->loops.rbegin(); at->get() != &loop && !younger; ++at)
        if ((*at)->next < (*at)->count)
          younger = *at;
      return younger != nullptr;
    };
    std::unique_lock lock(open->mutex);
    ++open->spare;
    open->changed.wait_for(lock, reportPeriod, endedOrFoundWork);
    --open->spare;
    lock.unlock();
    if (younger)
      younger->work();
    attempt([&] { report(); });
  }
}

void ThreadTeam::joinPool() {
  std::call_once(joining, [&] {
    pool = poolOf(threads - 1);
    open = std::make_shared<OpenLoops>();
  });
}

size_t ThreadTeam::idleMembers() {
  if (threads == 1)
    return 0;
  joinPool();
  // A worker leaves `idle` before it takes a piece, so `spare` is read first.
  int64_t spare = open->spare;
  return std::max<int64_t>(0, spare + pool->idle);
}

void ThreadTeam::forEach(size_t count, const Piece &piece) {
  if (count <= 1 || threads == 1) {
    for (size_t index = 0; index < count && !stopped; ++index) {
      report();
      piece(index);
    }
  } else {
    joinPool();
    auto loop = std::make_shared<Loop>(*this, piece, count);
    open->spare -= count;
    open->change([&] { open->loops.push_back(loop); });
    attempt([&] {
      for (size_t member = 1; member < std::min<size_t>(count, threads);
           ++member)
        pool->start([loop] { loop->work(); });
    });
    loop->work();
    helpUntilEnd(*loop);
  }
  if (stopped)
    std::rethrow_exception(failure);
}

} // namespace lutsmith
