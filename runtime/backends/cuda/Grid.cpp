#include "runtime/backends/cuda/Grid.h"

#include <algorithm>

namespace lutsmith::cuda {

GridChoice chooseGrid(const Limits &gpu, const Ring &ring, uint32_t tasks,
                      uint32_t spectra) {
  Grid grid{tasks, 0, Grid::usualThreads, spectra, 0, {}};
  if (spectra == 0)
    return {grid, 0};

  auto slice = [&] { return ring.size / 2 >> grid.teamLog; };
  auto sliceSize = [&] { return slice() + slice() / Grid::pointsPerGap; };
  // The twiddles take the room of one more.
  auto fit = [&](uint32_t count) {
    return sizeof(Complex) * (1 + count) * sliceSize() <= gpu.sharedBytes;
  };
  // A team's barriers cost more than a smaller slice would save.
  constexpr uint32_t leastSlice = 64;
  while (grid.teamLog < gpu.teamLog && slice() > leastSlice &&
         (uint64_t{tasks} << grid.teamLog <= gpu.multiprocessors / 2 ||
          !fit(spectra)))
    ++grid.teamLog;

  // A product needs room for its sum and for one row of digits.
  uint32_t least = std::min(spectra, ring.masks + 2);
  if (!fit(least)) {
    grid.teams = std::min(tasks, gpu.multiprocessors);
    grid.teamLog = 0;
    grid.spectra = least;
    grid.roomSize = (1 + least) * sliceSize();
    return {grid, size_t{grid.teams} * grid.roomSize};
  }
  while (!fit(grid.spectra))
    --grid.spectra;
  grid.roomSize = (1 + grid.spectra) * sliceSize();

  // A block that has a multiprocessor to itself takes all its threads. A large
  // team must lie within one part of the GPU, so not all of them can be used.
  uint32_t blocks = grid.teams << grid.teamLog;
  if (blocks + (grid.teamLog > 1 ? blocks / 4 : 0) <= gpu.multiprocessors ||
      2 * sizeof(Complex) * grid.roomSize > gpu.sharedBytes)
    grid.threads = Grid::maxThreads;
  return {grid, 0};
}

bool fitInSharedMemory(const Limits &gpu, const Ring &ring, uint32_t spectra) {
  GridChoice choice = chooseGrid(gpu, ring, 1, spectra);
  return choice.grid.spectra == spectra && !choice.overflowSize;
}

} // namespace lutsmith::cuda
