// A step of a blind rotation on a block of key bits, of which at most one is 1.
// With a matrix G_b for each bit, it adds Σ_b G_b · (X^e_b - 1) · digits.
//
// The digits are transformed only once for the whole block. A monomial is a
// root of unity at each point of a spectrum, so it needs no transform. Each
// entry of the sum of matrices is used as soon as it is made, and the matrices
// are stored in the order in which they are read:
// [leaf][strip][row][column][bit][vector of the strip].
#pragma once

#include "runtime/simd/Unfolding.h"

namespace lutsmith::simd {
namespace {

/// What one entry of one strip reports to the prefetcher.
constexpr int workOfBlockEntry(int bits) { return bits * stripWidth; }

template <class Isa>
void arrangeBlock(const Roots &roots, Shape shape, uint32_t bits,
                  double *matrices, double *scratch) {
  constexpr size_t lanes = Isa::lanes;
  size_t rows = shape.inputs * shape.levels, columns = shape.outputs;
  auto *entry = reinterpret_cast<Complex<Isa> *>(matrices);
  auto *leaf = reinterpret_cast<Complex<Isa> *>(scratch);
  for (size_t left = roots.polynomialSize / 2; left; left -= lanes * lanes) {
    __builtin_memcpy(leaf, entry, columns * bits * rows * lanes * sizeof *leaf);
    for (size_t strip = 0; strip < lanes; strip += stripWidth)
      for (size_t row = 0; row < rows; ++row)
        for (size_t column = 0; column < columns; ++column)
          for (size_t bit = 0; bit < bits; ++bit)
            for (size_t i = strip; i < strip + stripWidth; ++i)
              *entry++ = leaf[((column * bits + bit) * rows + row) * lanes + i];
  }
}

/// One bit's share of one leaf of one part of the accumulator. It multiplies
/// X^exponent times the rows of some part, less the rows of this one.
template <class Isa> struct Turn {
  /// A point of the monomial is the leaf's first times that of its place.
  const double *first;
  const Complex<Isa> *places, *rows;

  Turn() = default;
  LUTSMITH_INLINE Turn(const Roots &roots, size_t leaf, size_t exponent,
                       const Complex<Isa> *rows)
      : rows(rows) {
    constexpr int lanes = Isa::lanes;
    // The tables count in half powers.
    size_t halves = 2 * exponent, power = roots.leafPowers[leaf] * halves;
    first = roots.ofUnity + 2 * (power & (4 * roots.polynomialSize - 1));
    places = reinterpret_cast<const Complex<Isa> *>(roots.ofPlaces) +
             halves % (2 * lanes * lanes) * lanes;
    __builtin_prefetch(first);
  }
};

template <class Isa> using Strip = Complex<Isa>[stripWidth];

/// Of one entry of each bit's matrix.
template <class Isa, int Bits>
LUTSMITH_INLINE void weightedSum(Strip<Isa> &sum, const Strip<Isa> *weights,
                                 const Complex<Isa> *entries) {
  LUTSMITH_UNROLL
  for (int i = 0; i < stripWidth; ++i)
    sum[i] = times(weights[0][i], entries[i]);
  LUTSMITH_UNROLL
  for (int i = stripWidth; i < Bits * stripWidth; ++i)
    sum[i % stripWidth] =
        addProduct(sum[i % stripWidth], weights[i / stripWidth][i % stripWidth],
                   entries[i]);
}

/// Writes one leaf of the spectra of one part. Where there are several parts,
/// each bit reads another's rows, so the rows go into the weights.
template <class Isa, int Bits, bool HasParts>
[[gnu::noinline]] void sumBlock(Walk<Isa> &walk, size_t leaf, size_t part,
                                Block block, const Complex<Isa> *entry,
                                const Complex<Isa> *factors) {
  constexpr int lanes = Isa::lanes;
  Walk<Isa> local = walk;
  size_t size = (local.rows >> block.partsLog) * lanes;
  size_t columns = local.columns >> block.partsLog;
  const Complex<Isa> *own = factors + part * size;
  Turn<Isa> turns[Bits];
  LUTSMITH_UNROLL
  for (int bit = 0; bit < Bits; ++bit) {
    size_t exponent = block.exponents[bit];
    size_t from = (part - exponent) % (size_t{1} << block.partsLog);
    turns[bit] = {local.roots, leaf, (from + exponent) >> block.partsLog,
                  factors + from * size};
  }
  for (size_t strip = 0; strip < lanes; strip += stripWidth) {
    Strip<Isa> monomials[Bits], weights[Bits];
    LUTSMITH_UNROLL
    for (int bit = 0; bit < Bits; ++bit) {
      Complex<Isa> first{broadcast<Isa>(turns[bit].first[0]),
                         broadcast<Isa>(turns[bit].first[1])};
      LUTSMITH_UNROLL
      for (int i = 0; i < stripWidth; ++i) {
        Complex<Isa> place = turns[bit].places[strip + i];
        if constexpr (HasParts)
          monomials[bit][i] = times(first, place);
        else
          weights[bit][i] =
              addProduct({broadcast<Isa>(-1), Reals<Isa>{}}, first, place);
      }
    }
    for (size_t at = strip; at < size; at += lanes) {
      if constexpr (HasParts) {
        LUTSMITH_UNROLL
        for (int bit = 0; bit < Bits; ++bit) {
          LUTSMITH_UNROLL
          for (int i = 0; i < stripWidth; ++i)
            weights[bit][i] =
                addProduct({-own[at + i].re, -own[at + i].im},
                           turns[bit].rows[at + i], monomials[bit][i]);
        }
      }
      for (size_t column = 0; column < columns; ++column) {
        Strip<Isa> sum;
        weightedSum<Isa, Bits>(sum, weights, entry);
        entry += Bits * stripWidth;
        Complex<Isa> *out =
            local.spectrum(part * columns + column) + leaf * lanes + strip;
        LUTSMITH_UNROLL
        for (int i = 0; i < stripWidth; ++i) {
          Complex<Isa> total = {};
          if (at != strip)
            total = {out[i].re, out[i].im};
          if constexpr (HasParts)
            total = {total.re + sum[i].re, total.im + sum[i].im};
          else
            total = addProduct(total, sum[i], own[at + i]);
          out[i].re = total.re, out[i].im = total.im;
        }
        local.prefetcher.template advance<workOfBlockEntry(Bits)>();
      }
    }
  }
  walk.prefetcher = local.prefetcher;
}

/// Multiplies one leaf of `factors`, which has the rows of each part in turn,
/// by that leaf of the matrices.
template <class Isa, int Bits = maxBlockBits>
LUTSMITH_INLINE void multiplyBlock(Walk<Isa> &walk, size_t leaf, Block block,
                                   const Complex<Isa> *entries,
                                   const Complex<Isa> *factors) {
  if constexpr (Bits > 1)
    if (block.bits < Bits)
      return multiplyBlock<Isa, Bits - 1>(walk, leaf, block, entries, factors);
  if (block.partsLog == 0)
    return sumBlock<Isa, Bits, false>(walk, leaf, 0, block, entries, factors);
  for (size_t part = 0; part < size_t{1} << block.partsLog; ++part)
    sumBlock<Isa, Bits, true>(walk, leaf, part, block, entries, factors);
}

} // namespace
} // namespace lutsmith::simd
