#include "runtime/algorithms/Bootstrap.h"

#include "runtime/algorithms/Switching.h"
#include "runtime/entities/KeyLayout.h"
#include "runtime/model/Cost.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cassert>
#include <utility>

namespace lutsmith::crypto {
namespace {

/// A job after the modulus switch.
struct Rotation {
  const BootstrapJob *job;
  /// The mask and the body, as powers of X in the job's ring.
  std::span<const uint32_t> exponents;
};

Rotation switchModulus(const BootstrapJob &job, std::span<uint32_t> small,
                       model::Ring ring) {
  uint32_t turnLog = std::bit_width(ring.polynomialSize) + job.extensionLog;
  assert(job.precision >= 1 && job.precision + job.interleaveLog <= turnLog);
  // Half a box, so that the message is in the middle of its own.
  small.back() += 1u << (model::smallModulusLog - 1 - job.precision);
  modulusSwitch(small, turnLog - job.interleaveLog);
  for (uint32_t &exponent : small)
    exponent <<= job.interleaveLog;
  return {&job, small};
}

/// Blind rotations by one key, in accumulators of `Word`s.
template <class Word> class Rotator {
public:
  Rotator(size_t key, const EvaluationKeys &keys, Workspace &workspace,
          Scratch<Word> &accumulators)
      : transform(keys.transform), ring(keys.parameters.ring),
        dimension(keys.parameters.smallKeys[key].dimension),
        shape(ggswShape(ring, keys.parameters.smallKeys[key].rotation)),
        matrices(keys.bootstrap[key].rotation.data()),
        blank(keys.bootstrap[key].blank),
        matrixSize(transform.matrixSize(shape)), words(glweSize(ring)),
        scratch(workspace.scratchFor(shape, keys)), accumulators(accumulators),
        order(workspace.order) {}

  void run(std::span<Rotation> rotations) {
    auto extended = std::ranges::partition(
        rotations, [](Rotation r) { return r.job->extensionLog == 0; });
    if (extended.begin() != rotations.begin())
      rotateTogether({rotations.begin(), extended.begin()});
    for (Rotation rotation : extended)
      rotateExtended(rotation);
  }

private:
  static constexpr int droppedBits = 64 - 8 * sizeof(Word);

  static Word toWord(uint64_t phase) {
    return static_cast<Word>((phase + (uint64_t{1} << droppedBits >> 1)) >>
                             droppedBits);
  }

  void rotateTogether(std::span<const Rotation> rotations) {
    size_t count = rotations.size();
    Word *all = accumulators.take(count * words).data();
    for (size_t r = 0; r < count; ++r)
      start(all + r * words, rotations[r], 0);
    for (size_t bit = 0; bit < dimension; ++bit)
      for (size_t r = 0; r < count; ++r) {
        Word *accumulator = all + r * words;
        step(accumulator, accumulator, accumulator, rotations[r].exponents[bit],
             bit, (bit + 1) % dimension, r, count);
      }
    for (size_t r = 0; r < count; ++r)
      finish(rotations[r], all + r * words);
  }

  /// A polynomial of the larger ring is held as η of this one, by its powers
  /// modulo η. Only part 0 is extracted, so once every remaining exponent is a
  /// multiple of 2^j, only every 2^j-th part matters. The key bits therefore go
  /// in order of how many twos their exponents have.
  void rotateExtended(Rotation rotation) {
    size_t parts = size_t{1} << rotation.job->extensionLog;
    auto spacingOf = [&](size_t bit) {
      return size_t{1} << std::countr_zero(rotation.exponents[bit] | parts);
    };
    std::span<uint32_t> bits = order.take(dimension);
    for (size_t spacing = 1, count = 0; spacing <= parts; spacing *= 2)
      for (uint32_t bit = 0; bit < dimension; ++bit)
        if (spacingOf(bit) == spacing)
          bits[count++] = bit;

    Word *current = accumulators.take(2 * parts * words).data();
    Word *next = current + parts * words;
    for (size_t part = 0; part < parts; ++part)
      start(current + part * words, rotation, part);
    size_t turn = 2 * parts * ring.polynomialSize;
    for (size_t i = 0; i < dimension; ++i, std::swap(current, next)) {
      size_t exponent = rotation.exponents[bits[i]];
      size_t upcoming = bits[(i + 1) % dimension];
      size_t spacing = i + 1 < dimension ? spacingOf(upcoming) : parts;
      for (size_t part = 0; part < parts; part += spacing) {
        size_t from = (part - exponent) % parts;
        step(next + part * words, current + part * words,
             current + from * words, (from + exponent) % turn / parts, bits[i],
             upcoming, part / spacing, parts / spacing);
      }
    }
    finish(rotation, current);
  }

  /// out = the key's bit ? X^shift · source : base. It is step `index` of
  /// `count` by this bit, the first few of which fetch the matrix of the bit
  /// `upcoming`.
  void step(Word *out, const Word *base, const Word *source, size_t shift,
            size_t bit, size_t upcoming, size_t index, size_t count) const {
    simd::Product<Word> product{
        shape, matrices + bit * matrixSize, out, base, source, base, shift};
    size_t fetchers = std::min<size_t>(count, 4);
    if (index < fetchers) {
      product.upcomingSize = matrixSize / fetchers;
      product.upcoming =
          matrices + upcoming * matrixSize + index * product.upcomingSize;
    }
    transform.multiply(product, scratch);
  }

  /// An encryption of zero that no other rotation starts from. Equal inputs
  /// would otherwise leave with equal noise, which the model takes to be
  /// independent. It is the blank times 27 + 9X^a + 3X^b + X^c: as numbers in
  /// balanced ternary, no two of these are equal, or turns of one another.
  void startFromZero(Word *accumulator) const {
    static std::atomic<uint64_t> started;
    size_t size = ring.polynomialSize;
    uint64_t serial = started.fetch_add(1, std::memory_order_relaxed);
    std::array<size_t, 3> powers;
    for (size_t &power : powers)
      power = std::exchange(serial, serial / (2 * size)) % (2 * size);
    for (size_t at = 0; at < words; at += size)
      for (size_t i = 0; i < size; ++i) {
        uint64_t sum = blank[at + i];
        for (size_t power : powers) {
          uint64_t word = blank[at + ((i - power) & (size - 1))];
          sum = 3 * sum + ((i - power) & size ? -word : word);
        }
        accumulator[at + i] = toWord(sum);
      }
  }

  /// One part of X^-body times the table.
  void start(Word *accumulator, Rotation rotation, size_t part) const {
    const BootstrapJob &job = *rotation.job;
    size_t size = ring.polynomialSize, halfTurn = size << job.extensionLog;
    size_t first = part + rotation.exponents.back();
    auto fill = [&](Word *polynomial, auto coefficient) {
      for (size_t i = 0; i < size; ++i) {
        size_t power = first + (i << job.extensionLog);
        Word word = toWord(coefficient(power & (halfTurn - 1)));
        polynomial[i] += power & halfTurn ? -word : word;
      }
    };
    startFromZero(accumulator);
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

  void finish(Rotation rotation, const Word *accumulator) const {
    assert(rotation.job->accumulator.size() == words);
    std::transform(accumulator, accumulator + words,
                   rotation.job->accumulator.begin(),
                   [](uint64_t word) { return word << droppedBits; });
  }

  const simd::Transform &transform;
  model::Ring ring;
  size_t dimension;
  simd::Shape shape;
  const double *matrices;
  ConstGlwe blank;
  size_t matrixSize, words;
  double *scratch;
  Scratch<Word> &accumulators;
  Scratch<uint32_t> &order;
};

} // namespace

void bootstrap(std::span<const BootstrapJob> jobs, size_t key,
               const EvaluationKeys &keys, Workspace &workspace, const Crew &) {
  size_t count = jobs.size();
  assert(count <= model::chunkSize);
  const model::SmallKey &small = keys.parameters.smallKeys[key];
  size_t size = smallLweSize(small);

  std::array<ConstLwe, model::chunkSize> inputs;
  std::ranges::transform(jobs, inputs.begin(), &BootstrapJob::input);
  std::span<uint32_t> switched = workspace.smallLwes.take(count * size);
  keySwitch(switched, std::span(inputs).first(count), key, keys);

  std::array<Rotation, model::chunkSize> storage;
  std::span<Rotation> rotations = std::span(storage).first(count);
  for (size_t i = 0; i < count; ++i)
    rotations[i] =
        switchModulus(jobs[i], switched.subspan(i * size, small.dimension + 1),
                      keys.parameters.ring);

  if (model::hasNarrowAccumulator(small.rotation))
    Rotator(key, keys, workspace, workspace.narrowGlwes).run(rotations);
  else
    Rotator(key, keys, workspace, workspace.glwes).run(rotations);
}

void extract(Lwe out, ConstGlwe accumulator, uint32_t precision,
             std::span<const model::Tap> taps, const EvaluationKeys &keys) {
  model::Ring ring = keys.parameters.ring;
  assert(out.size() == lweSize(ring) && accumulator.size() == glweSize(ring));
  size_t size = ring.polynomialSize, dimension = ring.lweDimension();
  std::ranges::fill(out, 0);
  // The masks are summed in the accumulator's order, and reversed at the end.
  for (model::Tap tap : taps) {
    size_t position = (tap.box * size >> (precision - 1)) + tap.slot;
    size_t head = position % size + 1;
    auto weight = static_cast<uint64_t>(tap.weight);
    if (position & size)
      weight = -weight;
    auto multiplyAdd = keys.transform.kernels().multiplyAdd;
    for (size_t at = 0; at < dimension; at += size) {
      multiplyAdd(&out[at], &accumulator[at + head], -weight, size - head);
      multiplyAdd(&out[at + size - head], &accumulator[at], weight, head);
    }
    out.back() += weight * accumulator[dimension + head - 1];
  }
  for (size_t at = 0; at < dimension; at += size)
    std::reverse(&out[at], &out[at + size]);
}

} // namespace lutsmith::crypto
