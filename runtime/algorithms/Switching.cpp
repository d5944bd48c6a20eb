#include "runtime/algorithms/Switching.h"

#include <algorithm>
#include <cassert>

namespace lutsmith::crypto {
namespace {

/// The rows of the key that every input visits before the next are read.
constexpr size_t tileRows = 32;

/// A balanced digit, recoded as in runtime/simd/Decomposition.h.
int32_t digitOf(uint64_t word, uint32_t baseLog, size_t level) {
  int64_t field =
      static_cast<int64_t>(word << (baseLog * level)) >> (63 - baseLog);
  return static_cast<int32_t>((field + 1) >> 1);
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

  const uint32_t *keyRows = keys.bootstrap[key].keySwitch.data();
  for (size_t begin = 0; begin < dimension; begin += tileRows / levels) {
    size_t end = std::min(dimension, begin + tileRows / levels);
    for (size_t job = 0; job < inputs.size(); ++job) {
      const uint32_t *rows[tileRows];
      int32_t digits[tileRows];
      size_t count = 0;
      for (size_t word = begin; word < end; ++word)
        for (size_t level = 0; level < levels; ++level) {
          rows[count] = keyRows + (word * levels + level) * size;
          digits[count] = digitOf(inputs[job][word], baseLog, level);
          count += digits[count] != 0;
        }
      keys.transform.kernels().subtractRows(&out[job * size], rows, digits,
                                            count, size);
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
