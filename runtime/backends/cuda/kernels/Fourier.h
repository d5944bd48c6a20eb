// The Fourier transform, in the shared memory of a team.
//
// A real polynomial modulo X^N + 1 folds into a complex one modulo X^(N/2) - i.
// That modulus is node 1 of a tree. Node n, which is X^m - w², splits into node
// 2n, X^(m/2) - w, and node 2n + 1, X^(m/2) + w. Its twiddle is w. The leaves
// are the points of the spectrum, so there is no twist and no reordering.
//
// The first three levels mix an octet: eight coefficients N/16 apart. They run
// in registers, straight from the digits or into the result, and only they
// cross between the blocks of a team. Below them, each block has a subtree to
// itself, which is its slice of every spectrum.
#pragma once

#include "runtime/backends/cuda/kernels/Block.h"

namespace lutsmith::cuda {

LUTSMITH_DEVICE Complex operator+(Complex a, Complex b) {
  return {a.re + b.re, a.im + b.im};
}
LUTSMITH_DEVICE Complex operator-(Complex a, Complex b) {
  return {a.re - b.re, a.im - b.im};
}
LUTSMITH_DEVICE Complex operator*(double a, Complex b) {
  return {a * b.re, a * b.im};
}
LUTSMITH_DEVICE Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
/// a · b + c, in four instructions.
LUTSMITH_DEVICE Complex multiplyAdd(Complex a, Complex b, Complex c) {
  return {fma(a.re, b.re, fma(-a.im, b.im, c.re)),
          fma(a.re, b.im, fma(a.im, b.re, c.im))};
}

/// The value of X^exponent - 1 at a point of the spectrum. Those that a warp
/// asks for lie side by side.
LUTSMITH_DEVICE Complex binomialAt(const Block &block, uint32_t exponent,
                                   uint32_t point) {
  uint32_t pointsLog = log2Of(block.points());
  uint32_t power = exponent * (1 + 4 * (__brev(point) >> (32 - pointsLog)));
  return block.binomials[__brev(power) >> (30 - pointsLog)];
}

LUTSMITH_DEVICE uint32_t withGaps(uint32_t index) {
  return index + index / Grid::pointsPerGap;
}
/// Of the block's own subtree, whose root is its node 1.
LUTSMITH_DEVICE Complex &twiddleAt(const Block &block, uint32_t node) {
  return block.room[withGaps(node)];
}
/// Of the block's own slice.
LUTSMITH_DEVICE Complex &pointAt(const Block &block, uint32_t spectrum,
                                 uint32_t point) {
  return block.room[withGaps((1 + spectrum) * block.slice() + point)];
}

LUTSMITH_DEVICE void loadTwiddles(const Block &block) {
  uint32_t root = (1u << block.teamLog) + block.rank;
  forEach(block.slice() - 1, [&](uint32_t i) {
    uint32_t node = i + 1, depth = log2Of(node);
    twiddleAt(block, node) = block.twiddles[node + ((root - 1) << depth)];
  });
}

/// Takes so many values down from a node, or back up to it, which multiplies
/// them by their count.
template <bool Down, uint32_t Count, class TwiddleOf>
LUTSMITH_DEVICE void butterflies(Complex *x, uint32_t node, Complex twiddle,
                                 TwiddleOf twiddleOf) {
  constexpr uint32_t half = Count / 2;
  if constexpr (Down)
    for (uint32_t i = 0; i < half; ++i) {
      // To take the second as 2a less the first would add a tenth to the noise.
      Complex a = x[i], b = x[half + i];
      x[i] = multiplyAdd(b, twiddle, a);
      x[half + i] = multiplyAdd(b, {-twiddle.re, -twiddle.im}, a);
    }
  if constexpr (half > 1) {
    Complex left = twiddleOf(2 * node), right{-left.im, left.re};
    butterflies<Down, half>(x, 2 * node, left, twiddleOf);
    butterflies<Down, half>(x + half, 2 * node + 1, right, twiddleOf);
  }
  if constexpr (!Down)
    for (uint32_t i = 0; i < half; ++i) {
      Complex a = x[i], b = x[half + i];
      x[i] = a + b;
      x[half + i] = (a - b) * Complex{twiddle.re, -twiddle.im};
    }
}

struct Octet {
  static constexpr uint32_t sizeLog = 3, size = 1 << sizeLog;
  static_assert(Grid::maxTeamLog <= sizeLog);

  Complex values[size];
};

/// Calls use(polynomial, first) for each octet, by its first coefficient.
template <class Use>
LUTSMITH_DEVICE void forEachOctet(const Block &block, uint32_t polynomials,
                                  Use use) {
  uint32_t octets = block.points() / Octet::size;
  block.forEachInTeam(polynomials * octets, [&](uint32_t i) {
    use(i >> log2Of(octets), i & (octets - 1));
  });
}

/// Calls use(power, value) with each real coefficient that is folded into it.
template <class Use>
LUTSMITH_DEVICE void forEachIn(Octet &octet, const Block &block, uint32_t first,
                               Use use) {
#pragma unroll
  for (uint32_t i = 0; i < Octet::size; ++i) {
    uint32_t power = first + i * (block.points() / Octet::size);
    use(power, octet.values[i].re);
    use(power + block.points(), octet.values[i].im);
  }
}

template <class ValueAt>
LUTSMITH_DEVICE Octet octetOf(const Block &block, uint32_t first,
                              ValueAt valueAt) {
  Octet octet;
  forEachIn(octet, block, first,
            [&](uint32_t power, double &value) { value = valueAt(power); });
  return octet;
}

template <bool Down>
LUTSMITH_DEVICE void firstLevels(const Block &block, Octet &octet) {
  butterflies<Down, Octet::size>(
      octet.values, 1, block.firstTwiddles[0],
      [&](uint32_t node) { return block.firstTwiddles[node / 2]; });
}

/// Calls use(value, rank, place) with the block that keeps each value of an
/// octet, and that place in this block's room.
template <class Use>
LUTSMITH_DEVICE void forEachPlace(Octet &octet, const Block &block,
                                  uint32_t teamLog, uint32_t spectrum,
                                  uint32_t first, Use use) {
  Complex *own = &pointAt(block, spectrum, first);
  uint32_t gap = withGaps(block.points() / Octet::size),
           eachLog = Octet::sizeLog - teamLog;
#pragma unroll
  for (uint32_t i = 0; i < Octet::size; ++i)
    use(octet.values[i], i >> eachLog, own + (i & ((1u << eachLog) - 1)) * gap);
}

/// The start of a transform, which `splitSlices` ends.
LUTSMITH_DEVICE void scatter(const Block &block, uint32_t spectrum,
                             uint32_t first, Octet octet) {
  firstLevels<true>(block, octet);
  if (block.teamLog)
    forEachPlace(octet, block, block.teamLog, spectrum, first,
                 [](Complex value, uint32_t rank, Complex *place) {
                   cluster::Inbox::send(rank, place, value);
                 });
  else
    forEachPlace(
        octet, block, 0, spectrum, first,
        [](Complex value, uint32_t, Complex *place) { *place = value; });
}

/// The end of a transform back, which `joinSlices` starts. There and back
/// multiplies a polynomial by N/2.
LUTSMITH_DEVICE Octet gather(const Block &block, uint32_t spectrum,
                             uint32_t first) {
  Octet octet;
  if (block.teamLog)
    forEachPlace(octet, block, block.teamLog, spectrum, first,
                 [](Complex &value, uint32_t rank, Complex *place) {
                   value = *cluster::inBlock(rank, place);
                 });
  else
    forEachPlace(
        octet, block, 0, spectrum, first,
        [](Complex &value, uint32_t, Complex *place) { value = *place; });
  firstLevels<false>(block, octet);
  return octet;
}

/// So many levels, above the lowest `gapLog`, of the slices of some spectra.
template <bool Down, uint32_t Levels>
LUTSMITH_DEVICE void pass(const Block &block, uint32_t first, uint32_t count,
                          uint32_t gapLog) {
  constexpr uint32_t radix = 1 << Levels;
  uint32_t gap = 1u << gapLog, nodes = block.slice() >> (gapLog + Levels);
  auto twiddleOf = [&](uint32_t node) { return twiddleAt(block, node); };
  forEach(count * block.slice() / radix, [&](uint32_t i) {
    Complex *start = &pointAt(block, first, (radix - 1) * (i & -gap) + i);
    uint32_t node = nodes | (i >> gapLog & (nodes - 1));
    Complex x[radix];
    for (uint32_t j = 0; j < radix; ++j)
      x[j] = start[withGaps(j * gap)];
    butterflies<Down, radix>(x, node, twiddleOf(node), twiddleOf);
    for (uint32_t j = 0; j < radix; ++j)
      start[withGaps(j * gap)] = x[j];
  });
}

/// The lowest passes take three levels each, and the rest take two. Four would
/// need too many registers.
template <bool Down>
LUTSMITH_DEVICE void passes(const Block &block, uint32_t first,
                            uint32_t count) {
  uint32_t levels = log2Of(block.points()) - Octet::sizeLog,
           all = (levels + 2) / 3, ofThree = levels - 2 * all;
  for (uint32_t step = 0; step < all; ++step) {
    uint32_t index = Down ? all - 1 - step : step;
    if (step)
      __syncthreads();
    if (index < ofThree)
      pass<Down, 3>(block, first, count, 3 * index);
    else
      pass<Down, 2>(block, first, count, 2 * index + ofThree);
  }
}

/// Afterwards a block may read its own slices.
LUTSMITH_DEVICE void splitSlices(const Block &block, uint32_t first,
                                 uint32_t count) {
  block.teamLog ? block.inbox.receive(count * block.slice()) : __syncthreads();
  passes<true>(block, first, count);
  __syncthreads();
}

/// Of the first spectra, whose slices each block has just written.
LUTSMITH_DEVICE void joinSlices(const Block &block, uint32_t count) {
  __syncthreads();
  passes<false>(block, 0, count);
  block.teamLog ? cluster::syncShared() : __syncthreads();
}

} // namespace lutsmith::cuda
