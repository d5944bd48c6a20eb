#include "runtime/backends/cuda/Grid.h"

#include <gtest/gtest.h>

namespace lutsmith::cuda {
namespace {

constexpr Limits h100{226 << 10, 132, 3}, a100{162 << 10, 108, 0};

Ring ringOf(uint32_t masks, uint32_t size) { return {masks, size, {}, {}, {}}; }

TEST(Grid, GivesFewTasksLargeTeams) {
  for (auto [tasks, teamLog] :
       {std::pair(1u, 3u), {16, 3}, {17, 2}, {66, 1}, {67, 0}, {5000, 0}})
    EXPECT_EQ(chooseGrid(h100, ringOf(1, 2048), tasks, 4).grid.teamLog, teamLog)
        << tasks;
  EXPECT_EQ(chooseGrid(a100, ringOf(1, 2048), 1, 4).grid.teamLog, 0u);
}

TEST(Grid, SpreadsALargeRingOverATeamOrElseOverflows) {
  EXPECT_TRUE(fitInSharedMemory(h100, ringOf(1, 16384), 6));
  EXPECT_FALSE(fitInSharedMemory(a100, ringOf(1, 16384), 6));
  EXPECT_GT(chooseGrid(a100, ringOf(1, 16384), 1, 6).overflowSize, 0u);
}

TEST(Grid, AlwaysHasRoomForAProductWithinTheLimits) {
  for (Limits gpu : {h100, a100})
    for (uint32_t size = 256; size <= 65536; size *= 2)
      for (uint32_t masks : {1, 3, 8})
        for (uint32_t tasks : {1, 40, 1000})
          for (uint32_t levels : {1, 4, 32}) {
            auto [grid, overflowSize] = chooseGrid(
                gpu, ringOf(masks, size), tasks, (masks + 1) * (levels + 1));
            EXPECT_GE(grid.spectra, masks + 2);
            EXPECT_GT(grid.roomSize << grid.teamLog,
                      (1 + grid.spectra) * size / 2);
            if (overflowSize)
              EXPECT_EQ(overflowSize, size_t{grid.teams} * grid.roomSize);
            else
              EXPECT_LE(sizeof(Complex) * grid.roomSize, gpu.sharedBytes);
          }
}

} // namespace
} // namespace lutsmith::cuda
