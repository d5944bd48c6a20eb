#include "runtime/core/rotation/Rotation.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cassert>
#include <utility>

namespace lutsmith::crypto {
namespace {

template <class Word> constexpr int droppedBits = 64 - 8 * sizeof(Word);

template <class Word> Word toWord(uint64_t phase) {
  constexpr int dropped = droppedBits<Word>;
  return static_cast<Word>((phase + (uint64_t{1} << dropped >> 1)) >> dropped);
}

/// An encryption of zero that no other rotation starts from. Equal inputs would
/// otherwise leave with equal noise, which the model takes to be independent.
/// It is the key's encrypted zero times 27 + 9X^a + 3X^b + X^c: as numbers in
/// balanced ternary, no two of these are equal, or turns of one another. That
/// zero's phase is not quite zero at X^0, so each is also turned, lest
/// rotations by one amount all read that bias.
template <class Word>
void startFromZero(Word *accumulator, ConstGlwe zero, size_t size) {
  uint64_t serial = nextRotationSerial();
  size_t turn = serial % (2 * size);
  std::array<size_t, 4> powers{turn};
  for (size_t &power : std::span(powers).subspan(1))
    power = turn + std::exchange(serial, serial / (2 * size)) % (2 * size);
  for (size_t at = 0; at < zero.size(); at += size)
    for (size_t i = 0; i < size; ++i) {
      uint64_t sum = 0;
      for (size_t power : powers) {
        uint64_t word = zero[at + ((i - power) & (size - 1))];
        sum = 3 * sum + ((i - power) & size ? -word : word);
      }
      accumulator[at + i] = toWord<Word>(sum);
    }
}

} // namespace

uint64_t nextRotationSerial() {
  static std::atomic<uint64_t> serial =
      std::bit_cast<std::array<uint64_t, 4>>(Seed::fresh().bytes)[0];
  return serial.fetch_add(1, std::memory_order_relaxed);
}

template <class Word>
void RotationContext::start(Word *accumulator, Rotation rotation,
                            size_t part) const {
  const BootstrapJob &job = *rotation.job;
  size_t size = ring.polynomialSize, halfTurn = size << job.extensionLog;
  size_t first = part + rotation.exponents.back();
  auto fill = [&](Word *polynomial, auto coefficient) {
    for (size_t i = 0; i < size; ++i) {
      size_t power = first + (i << job.extensionLog);
      Word word = toWord<Word>(coefficient(power & (halfTurn - 1)));
      polynomial[i] += power & halfTurn ? -word : word;
    }
  };
  startFromZero(accumulator, keys.bootstrap[index].encryptedZeros[0], size);
  if (job.table.empty()) {
    assert(job.encryptedTable.size() == words && job.extensionLog == 0);
    for (size_t at = 0; at < words; at += size)
      fill(accumulator + at,
           [&](size_t power) { return job.encryptedTable[at + power]; });
    return;
  }
  size_t slots = size_t{1} << job.interleaveLog;
  assert(job.table.size() == slots ||
         job.table.size() == slots << (job.precision - 1));
  int boxLog = std::bit_width(halfTurn) - static_cast<int>(job.precision);
  fill(accumulator + words - size, [&](size_t power) {
    size_t index = (power >> boxLog) * slots + (power & (slots - 1));
    return job.table[index & (job.table.size() - 1)];
  });
}

template <class Word>
void RotationContext::finish(Rotation rotation, const Word *accumulator) const {
  assert(rotation.job->accumulator.size() == words);
  std::transform(accumulator, accumulator + words,
                 rotation.job->accumulator.begin(),
                 [](uint64_t word) { return word << droppedBits<Word>; });
}

template void RotationContext::start(uint32_t *, Rotation, size_t) const;
template void RotationContext::start(uint64_t *, Rotation, size_t) const;
template void RotationContext::finish(Rotation, const uint32_t *) const;
template void RotationContext::finish(Rotation, const uint64_t *) const;

} // namespace lutsmith::crypto
