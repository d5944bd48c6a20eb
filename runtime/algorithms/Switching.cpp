#include "runtime/algorithms/Switching.h"

#include <algorithm>
#include <cassert>

namespace lutsmith::crypto {
namespace {

/// A balanced digit, recoded as in runtime/simd/Decomposition.h.
uint32_t digitOf(uint64_t word, uint32_t baseLog, size_t level) {
  int64_t field =
      static_cast<int64_t>(word << (baseLog * level)) >> (63 - baseLog);
  return static_cast<uint32_t>((field + 1) >> 1);
}

} // namespace

void keySwitch(std::span<uint32_t> out, std::span<const ConstLwe> inputs,
               size_t key, const EvaluationKeys &keys) {
  const model::SmallKey &small = keys.parameters.smallKeys[key];
  auto [baseLog, levels] = small.keySwitch;
  size_t size = smallLweSize(small);
  size_t dimension = keys.parameters.ring.lweDimension();
  assert(out.size() == inputs.size() * size);
  std::ranges::fill(out, 0);
  for (size_t job = 0; job < inputs.size(); ++job)
    out[job * size + small.dimension] =
        static_cast<uint32_t>((inputs[job][dimension] + (1u << 31)) >> 32);

  // Every input visits a few rows while they are in the cache, and fetches one
  // of the next few.
  const uint32_t *keyRows = keys.bootstrap[key].keySwitch.data();
  size_t rowCount = dimension * levels;
  for (size_t begin = 0; begin < rowCount; begin += simd::maxRows) {
    size_t end = std::min(rowCount, begin + simd::maxRows);
    for (size_t job = 0; job < inputs.size(); ++job) {
      simd::WeightedRows tile;
      for (uint32_t row = begin; row < end; ++row) {
        uint32_t digit =
            digitOf(inputs[job][row / levels], baseLog, row % levels);
        tile.rows[tile.count] = keyRows + row * size;
        tile.weights[tile.count] = digit;
        tile.count += digit != 0;
      }
      size_t upcoming = end + job * simd::maxRows / inputs.size();
      tile.upcoming = keyRows + std::min(upcoming, rowCount - 1) * size;
      keys.transform.kernels().subtractRows(&out[job * size], tile, size);
    }
  }
}

void modulusSwitch(std::span<uint32_t> ciphertext, uint32_t resolutionLog) {
  uint32_t dropped = model::smallModulusLog - resolutionLog;
  uint32_t half = 1u << (dropped - 1);
  int64_t drift = 0;
  for (size_t i = 0; i + 1 < ciphertext.size(); ++i) {
    uint32_t rounded = (ciphertext[i] + half) >> dropped;
    drift += static_cast<int32_t>((rounded << dropped) - ciphertext[i]);
    ciphertext[i] = rounded;
  }
  // A key bit is 1/2 on average, so half of the drift can be taken back.
  ciphertext.back() += static_cast<uint32_t>(drift / 2);
  ciphertext.back() >>= dropped;
}

} // namespace lutsmith::crypto
