// The recursion of Chen, Dai, Kim and Song, "Efficient Homomorphic Conversion
// Between (Ring) LWE Ciphertexts". Step s keeps the multiples of N / 2^s and
// doubles them, so it halves its operands first. The half turns that halving
// leaves undecided are doubled away or cancelled by the same step.
#include "runtime/core/leveled/Packing.h"

#include "runtime/core/arithmetic/Linear.h"
#include "runtime/core/entities/KeyLayout.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>

namespace lutsmith::crypto {
namespace {

/// Signed, so that the digits keep a mean of zero. Otherwise their spectrum has
/// a peak, whose floating-point error the secret amplifies.
uint64_t halve(uint64_t word) {
  return static_cast<uint64_t>(static_cast<int64_t>(word) >> 1);
}

struct Packer {
  std::span<const ConstLwe> entries;
  const EvaluationKeys &keys;
  Workspace &workspace;
  const simd::Kernels &kernels = keys.transform.kernels();
  model::Ring ring = keys.parameters.ring;
  simd::Shape shape = maskShape(ring, *keys.parameters.trace);
  size_t words = glweSize(ring), depth = std::countr_zero(entries.size());
  std::span<uint64_t> stack = workspace.glwes.take(depth * words);
  std::span<uint64_t> temporary = workspace.temporary.take(2 * words);

  void run(Glwe out) {
    if (packEvery(out, 0, depth))
      clearBetweenEntries(out);
  }

  /// Parting the entries doubles them `depth` times, so they are divided first.
  /// The trace clears what that leaves undecided between them.
  void runAndPart(std::span<const Glwe> outs) {
    packEvery(outs[0], 0, depth);
    for (uint64_t &word : outs[0])
      word = static_cast<uint64_t>(static_cast<int64_t>(word) >> depth);
    clearBetweenEntries(outs[0]);
    partAll(outs);
  }

  void partAll(std::span<const Glwe> outs) {
    for (size_t step = std::countr_zero(outs.size()), gap = 1; step-- > 0;
         gap *= 2)
      for (size_t first = 0; first < gap; ++first)
        part(outs[first], outs[first + gap], step);
  }

  /// Moves every other entry of `even` to `odd`, or drops them if that is
  /// empty.
  void part(Glwe even, Glwe odd, size_t step) {
    Glwe difference = temporary.first(words);
    std::ranges::copy(even, difference.begin());
    addAutomorphism(even, even, step);
    if (odd.empty())
      return;
    for (size_t i = 0; i < words; ++i)
      difference[i] = 2 * difference[i] - even[i];
    size_t size = ring.polynomialSize;
    rotate(odd, difference, 2 * size - (size >> (step + 1)), ring);
  }

  /// The body is never cut into digits, so it needs no halving or permuting.
  /// Of what it has before a step, the remaining steps would just keep the
  /// multiples of N / 2^step.
  void clearBetweenEntries(Glwe out) {
    size_t size = ring.polynomialSize;
    Glwe mask = out.first(words - size), body = out.last(size);
    for (size_t step = depth; size_t gap = size >> step >> 1; ++step) {
      for (uint64_t &word : mask)
        word = halve(word);
      for (size_t i = gap; i < size; i += 2 * gap)
        body[i] = 0;
      addSwitched(out, imageOf(mask, step), step);
    }
  }

  /// Packs 2^`steps` evenly spaced entries. False if all of them are zeros.
  bool packEvery(Glwe out, size_t first, size_t steps) {
    if (steps == 0)
      return embed(out, entries[first]);
    Glwe odd = stack.subspan((steps - 1) * words, words);
    bool hasEven = packEvery(out, first, steps - 1);
    bool hasOdd = packEvery(odd, first + (entries.size() >> steps), steps - 1);
    if (!hasEven && !hasOdd)
      return false;
    Glwe moved = temporary.first(words);
    rotate(moved, odd, ring.polynomialSize >> steps, ring);
    kernels.halveAndMix(out.data(), moved.data(), words);
    addAutomorphism(out, moved, steps - 1);
    return true;
  }

  bool embed(Glwe out, ConstLwe entry) const {
    if (entry.empty())
      std::ranges::fill(out, 0);
    else
      crypto::embed(out, entry, ring);
    return !entry.empty();
  }

  /// sum += term(X^g), switched back to the key. They may be the same.
  void addAutomorphism(Glwe sum, ConstGlwe term, size_t index) {
    size_t size = ring.polynomialSize;
    ConstGlwe image = imageOf(term, index);
    multiplyAdd(sum.last(size), image.last(size), 1, kernels);
    addSwitched(sum, image, index);
  }

  /// Of each polynomial, under X -> X^g.
  ConstGlwe imageOf(ConstGlwe polynomials, size_t index) {
    size_t size = ring.polynomialSize;
    Glwe image = temporary.last(polynomials.size());
    for (size_t at = 0; at < image.size(); at += size)
      kernels.substitute(&image[at], &polynomials[at],
                         automorphismExponent(index), size);
    return image;
  }

  /// sum += the mask of an image, switched back to the key.
  void addSwitched(Glwe sum, ConstGlwe image, size_t index) {
    size_t matrixSize = keys.transform.matrixSize(shape);
    workspace.multiply({shape, &keys.automorphisms[index * matrixSize],
                        sum.data(), sum.data(), image.data()},
                       keys);
  }
};

} // namespace

void pack(Glwe out, std::span<const ConstLwe> entries,
          const EvaluationKeys &keys, Workspace &workspace) {
  assert(keys.parameters.trace && std::has_single_bit(entries.size()));
  assert(entries.size() <= keys.parameters.ring.polynomialSize);
  Packer{entries, keys, workspace}.run(out);
}

void traceTogether(std::span<const Glwe> outs,
                   std::span<const ConstLwe> entries,
                   const EvaluationKeys &keys, Workspace &workspace) {
  assert(std::has_single_bit(entries.size()) && outs.size() == entries.size());
  Packer{entries, keys, workspace}.runAndPart(outs);
}

void unpack(std::span<const Glwe> outs, const EvaluationKeys &keys,
            Workspace &workspace) {
  assert(std::has_single_bit(outs.size()));
  constexpr std::array<ConstLwe, 1> nothingToPack;
  Packer{nothingToPack, keys, workspace}.partAll(outs);
}

void fillBoxes(Glwe packed, size_t count, model::Ring ring,
               Workspace &workspace) {
  // Times 1 + X + ... + X^(box - 1), as a sliding sum.
  size_t size = ring.polynomialSize, box = size / count;
  std::span<uint64_t> leaving = workspace.temporary.take(size);
  for (size_t at = 0; at < packed.size(); at += size) {
    uint64_t *polynomial = &packed[at];
    rotatePolynomial(leaving.data(), polynomial, box, size);
    uint64_t sum = 0;
    for (size_t i = 0; i < box; ++i)
      sum += leaving[i];
    for (size_t i = 0; i < size; ++i)
      polynomial[i] = sum += polynomial[i] - leaving[i];
  }
}

} // namespace lutsmith::crypto
