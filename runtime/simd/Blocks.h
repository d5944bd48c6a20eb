// A step of a blind rotation on a block of key bits, of which at most one is 1.
// With a matrix G_b for each bit, it adds Σ_b G_b · (X^e_b - 1) · digits.
//
// The digits are transformed only once for the whole block. A monomial is a
// root of unity at each point of a spectrum, so each bit's factors follow from
// them without a transform. They never leave the registers, and the matrices
// are stored in the order in which they are read:
// [leaf][strip][bit][row][column][vector of the strip].
#pragma once

#include "runtime/simd/Fourier.h"

namespace lutsmith::simd {
namespace {

/// Vectors of a leaf that are summed side by side. Two hide more latency, if
/// the registers hold their sums.
template <class Isa> constexpr int blockStripWidth(size_t columns) {
  return 8 * columns <= Isa::registers ? 2 : 1;
}

/// What one row of one strip reports to the prefetcher.
template <class Isa> constexpr int workOfBlockRow(size_t columns) {
  return (columns + 1) * blockStripWidth<Isa>(columns) / 2;
}

template <class Isa>
void arrangeBlock(const Roots &roots, Shape shape, uint32_t bits,
                  double *matrices, double *scratch) {
  constexpr size_t lanes = Isa::lanes;
  size_t rows = bits * shape.inputs * shape.levels;
  size_t width = blockStripWidth<Isa>(shape.outputs);
  auto *entry = reinterpret_cast<Complex<Isa> *>(matrices);
  auto *leaf = reinterpret_cast<Complex<Isa> *>(scratch);
  for (size_t left = roots.polynomialSize / 2; left; left -= lanes * lanes) {
    __builtin_memcpy(leaf, entry, shape.outputs * rows * lanes * sizeof *leaf);
    for (size_t strip = 0; strip < lanes; strip += width)
      for (size_t row = 0; row < rows; ++row)
        for (size_t column = 0; column < shape.outputs; ++column)
          for (size_t i = 0; i < width; ++i)
            *entry++ = leaf[(column * rows + row) * lanes + strip + i];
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

/// Writes one leaf of the spectra from `firstColumn` on.
template <class Isa, int Columns>
LUTSMITH_INLINE void sumBlock(Walk<Isa> &walk, size_t leaf, size_t firstColumn,
                              const Turn<Isa> *turns, size_t bits,
                              const Complex<Isa> *own, size_t rows,
                              const Complex<Isa> *entry) {
  constexpr int lanes = Isa::lanes, width = blockStripWidth<Isa>(Columns);
  for (int strip = 0; strip < lanes; strip += width) {
    Complex<Isa> sums[Columns][width] = {};
    for (const Turn<Isa> *turn = turns; turn < turns + bits; ++turn) {
      Complex<Isa> monomial[width], first = {broadcast<Isa>(turn->first[0]),
                                             broadcast<Isa>(turn->first[1])};
      LUTSMITH_UNROLL
      for (int i = 0; i < width; ++i)
        monomial[i] = times(first, turn->places[strip + i]);
      const Complex<Isa> *turned = turn->rows;
      for (size_t at = strip; at < rows * lanes; at += lanes) {
        LUTSMITH_UNROLL
        for (int i = 0; i < width; ++i) {
          Complex<Isa> factor = addProduct({-own[at + i].re, -own[at + i].im},
                                           turned[at + i], monomial[i]);
          LUTSMITH_UNROLL
          for (int column = 0; column < Columns; ++column)
            sums[column][i] =
                addProduct(sums[column][i], factor, entry[column * width + i]);
        }
        entry += Columns * width;
        walk.prefetcher.template advance<workOfBlockRow<Isa>(Columns)>();
      }
    }
    LUTSMITH_UNROLL
    for (int column = 0; column < Columns; ++column) {
      Complex<Isa> *out = walk.spectrum(firstColumn + column) + leaf * lanes;
      LUTSMITH_UNROLL
      for (int i = 0; i < width; ++i)
        out[strip + i].re = sums[column][i].re,
                    out[strip + i].im = sums[column][i].im;
    }
  }
}

/// Multiplies one leaf of `factors`, which has the rows of each part in turn.
template <class Isa, int Columns = 2>
[[gnu::noinline]] void multiplyBlock(Walk<Isa> &walk, size_t leaf, Block block,
                                     const Complex<Isa> *matrices,
                                     const Complex<Isa> *factors) {
  if constexpr (Columns < maxBlockColumns)
    if (walk.columns >> block.partsLog != Columns)
      return multiplyBlock<Isa, Columns + 1>(walk, leaf, block, matrices,
                                             factors);
  Walk<Isa> local = walk;
  size_t rows = local.rows >> block.partsLog, size = rows * Isa::lanes;
  size_t parts = size_t{1} << block.partsLog;
  matrices += leaf * block.bits * size * Columns;
  for (size_t part = 0; part < parts; ++part) {
    Turn<Isa> turns[maxBlockBits];
    for (uint32_t bit = 0; bit < block.bits; ++bit) {
      size_t exponent = block.exponents[bit];
      size_t from = (part - exponent) & (parts - 1);
      turns[bit] = {local.roots, leaf, (from + exponent) >> block.partsLog,
                    factors + from * size};
    }
    sumBlock<Isa, Columns>(local, leaf, part * Columns, turns, block.bits,
                           factors + part * size, rows, matrices);
  }
  walk.prefetcher = local.prefetcher;
}

} // namespace
} // namespace lutsmith::simd
