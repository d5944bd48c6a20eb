// A team of one, for WebAssembly. Its threads would need shared memory, which a
// page gets only if its server isolates it from other origins.
#include "runtime/platform/ThreadTeam.h"

namespace lutsmith {

uint32_t configuredThreads() { return 1; }

ThreadTeam::ThreadTeam(Monitor monitor, uint32_t)
    : monitor(std::move(monitor)), threads(1) {}

void ThreadTeam::expect(double work) {
  expected = work;
  done = 0;
}

void ThreadTeam::forEach(size_t count, const Piece &piece) {
  for (size_t index = 0; index < count; ++index) {
    if (monitor && expected && Clock::now() >= nextReport) {
      monitor(done / expected);
      nextReport = Clock::now() + reportPeriod;
    }
    piece(index);
  }
}

} // namespace lutsmith
