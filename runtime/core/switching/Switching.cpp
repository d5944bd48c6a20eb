// A key switch cuts each mask word a_i into digits d_ij. The key has a row for
// each i and j, which encrypts key bit i times that digit's power under the new
// key. So (0, body) - Σ d_ij · row_ij has the old phase, under the new key. The
// rows are far larger than the cache, so each serves a whole chunk of inputs.
#include "runtime/core/switching/Switching.h"

#include "runtime/core/arithmetic/Linear.h"
#include "runtime/core/entities/KeyLayout.h"
#include "runtime/platform/MaskStream.h"

#include <algorithm>
#include <cassert>

namespace lutsmith::crypto {
namespace {

/// Subtracts the rows of a key one by one from a chunk of small ciphertexts.
struct RowSwitch {
  std::span<uint32_t> out;
  std::span<const ConstLwe> inputs;
  const model::SmallKey &small;
  const SwitchingKey &key;
  const simd::Kernels &kernels;
  size_t size = smallLweSize(small);
  std::vector<uint32_t> bodies = std::vector<uint32_t>(inputs.size());

  void run() {
    for (size_t job = 0; job < inputs.size(); ++job)
      bodies[job] = out[job * size + small.dimension];
    if (key.held == model::Switching::Seeded)
      subtractSeeded();
    else
      subtract(key.masks.data(), size, 0, key.bodies.size());
    // The kernel runs on past the end of each mask.
    for (size_t job = 0; job < inputs.size(); ++job) {
      auto rest = out.subspan(job * size, size).subspan(small.dimension);
      std::ranges::fill(rest, 0);
      rest[0] = bodies[job];
    }
  }

  /// `count` rows from `first` on, whose masks are `stride` apart. Every input
  /// visits a few while they are in the cache, and fetches one of the next few.
  void subtract(const uint32_t *masks, size_t stride, size_t first,
                size_t count) {
    auto [baseLog, levels] = small.keySwitch;
    for (size_t begin = 0; begin < count; begin += simd::maxRows) {
      size_t end = std::min(count, begin + simd::maxRows);
      for (size_t job = 0; job < inputs.size(); ++job) {
        simd::WeightedRows tile;
        for (uint32_t row = first + begin; row < first + end; ++row) {
          auto digit = static_cast<uint32_t>(
              digitOf(inputs[job], row / levels, baseLog, row % levels));
          bodies[job] -= digit * key.bodies[row];
          tile.rows[tile.count] = masks + (row - first) * stride;
          tile.weights[tile.count] = digit;
          tile.count += digit != 0;
        }
        size_t upcoming = end + job * simd::maxRows / inputs.size();
        tile.upcoming = masks + std::min(upcoming, count - 1) * stride;
        kernels.subtractRows(&out[job * size], tile, size);
      }
    }
  }

  void subtractSeeded() {
    // This many rows make whole blocks of AES, and stay in the first-level
    // cache.
    constexpr size_t batch = MaskStream::blockWords;
    size_t pieceRows = keySwitchPieceWords * small.keySwitch.levels;
    auto masks = Array<uint32_t>::zeros(batch * size);
    for (size_t first = 0; first < key.bodies.size(); first += pieceRows) {
      MaskStream stream(key.seed, key.firstStream + first / pieceRows,
                        &kernels == &simd::portableKernels);
      for (size_t row = first; row < first + pieceRows; row += batch) {
        stream.fill(std::span(masks).first(batch * small.dimension));
        subtract(masks.data(), small.dimension, row, batch);
      }
    }
  }
};

} // namespace

void keySwitch(std::span<uint32_t> out, std::span<const ConstLwe> inputs,
               size_t key, const EvaluationKeys &keys) {
  const model::SmallKey &small = keys.parameters.smallKeys[key];
  size_t size = smallLweSize(small);
  assert(out.size() == inputs.size() * size);
  std::ranges::fill(out, 0);
  for (size_t job = 0; job < inputs.size(); ++job)
    out[job * size + small.dimension] =
        static_cast<uint32_t>((inputs[job].back() + (1u << 31)) >> 32);
  if (small.switching == model::Switching::InRing)
    subtractRingRows(out, inputs, key, keys);
  else
    RowSwitch{out, inputs, small, keys.bootstrap[key].keySwitch,
              keys.transform.kernels()}
        .run();
}

void modulusSwitch(std::span<uint32_t> ciphertext, uint32_t resolutionLog,
                   const model::SmallKey &key) {
  uint32_t dropped = model::smallModulusLog - resolutionLog;
  uint32_t half = 1u << (dropped - 1);
  int64_t drift = 0;
  for (size_t i = 0; i + 1 < ciphertext.size(); ++i) {
    uint32_t rounded = (ciphertext[i] + half) >> dropped;
    drift += static_cast<int32_t>((rounded << dropped) - ciphertext[i]);
    ciphertext[i] = rounded;
  }
  // What the drift does to the average key can be taken back.
  ciphertext.back() += static_cast<uint32_t>(drift / key.bitsPerOne());
  ciphertext.back() >>= dropped;
}

void modulusSwitchToOdd(std::span<uint32_t> ciphertext,
                        uint32_t resolutionLog) {
  uint32_t dropped = model::smallModulusLog - resolutionLog;
  int64_t drift = 0;
  for (uint32_t &word : ciphertext.first(ciphertext.size() - 1)) {
    // A trivial ciphertext's words would all be a whole step from an odd one.
    uint32_t odd = word == 0 ? 0 : word >> dropped | 1;
    drift += static_cast<int32_t>((odd << dropped) - word);
    word = odd;
  }
  ciphertext.back() += static_cast<uint32_t>(drift / 2);
  ciphertext.back() >>= dropped;
}

void subtractTimesSecret(Glwe sum, ConstGlwe term, size_t index,
                         const EvaluationKeys &keys, Workspace &workspace) {
  model::Ring ring = keys.parameters.ring;
  simd::Shape shape = maskShape(ring, keys.parameters.selectors->schemeSwitch);
  // The body needs no key: in the mask's place, it is multiplied by just that.
  size_t size = ring.polynomialSize;
  multiplyAdd(sum.subspan(index * size, size), term.last(size), 1,
              keys.transform.kernels());
  workspace.multiply(
      {shape, &keys.schemeSwitch[index * keys.transform.matrixSize(shape)],
       sum.data(), sum.data(), term.data()},
      keys);
}

void advanceRowMasks(std::span<uint32_t> rowMasks, size_t word,
                     const model::SmallKey &key, Generator &masks) {
  if (word % model::dimensionStep(key.switching) == 0)
    masks.fill(rowMasks);
  else
    multiplyByX(rowMasks);
}

} // namespace lutsmith::crypto
