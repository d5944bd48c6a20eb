// The innermost loops of a step in blocks. At one vector of points, each column
// of an accumulator becomes the sum over its rows of
//   digit · (worth + Σ_b weight_b · entry_b).
// The digits and the columns of one vector lie a leaf apart.
#pragma once

#include "runtime/simd/BlockPairs.h"
#include "runtime/simd/BlockWeights.h"
#include "runtime/simd/Fourier.h"

namespace lutsmith::simd {
namespace {

/// In doubles, for a BlockSums' starts and worths, in that order.
template <class Isa> size_t sumsScratchSize(size_t columns, size_t rows) {
  return 2 * rows * (Isa::lanes * Isa::lanes * columns + 1);
}

/// ColumnsSize and LevelsSize are size_t, or else constants.
template <class Isa, class Layout, class ColumnsSize, class LevelsSize>
class BlockSums {
  static constexpr size_t lanes = Isa::lanes;
  static constexpr int bits = Layout::bits;

public:
  /// One vector of each bit's monomial, in the matrices' unit.
  using Turns = Complex<Isa>[bits];

  BlockSums(const Roots &roots, const BlockStep &step, ColumnsSize columns,
            LevelsSize levels, Complex<Isa> *scratch)
      : columns(columns), levels(levels),
        minusOne(broadcast<Isa>(-step.matrices[0])), starts(scratch) {
    for (size_t i = 0; i < 2 * rows(); ++i)
      worths[i] = 0;
    // Like a matrix, they are divided by what the inverse transform multiplies
    // by.
    double worth = 2.0 / roots.polynomialSize;
    for (size_t level = 0; level < levels; ++level)
      worths[rows() + level] = worth /= uint32_t{1} << step.block.ggsw.baseLog;
  }

  LUTSMITH_INLINE void directly(Complex<Isa> *out, const double *entries,
                                const Turns &turns, const Complex<Isa> *digits,
                                Prefetcher<Isa> &prefetcher) const {
    BitWeights<Isa, bits> weights;
    LUTSMITH_UNROLL
    for (int bit = 0; bit < bits; ++bit)
      weights.set(bit, {turns[bit].re + minusOne, turns[bit].im});
    Layout::forEachColumn(
        entries, columns, rows(),
        [&](size_t column, auto *entry) LUTSMITH_FLATTEN {
          Complex<Isa> total = {};
          for (size_t row = 0; row < rows(); ++row) {
            Complex<Isa> worth{worthIn(column, row), Reals<Isa>{}};
            total = addProduct(total, weights.sum(worth, entry[row]),
                               digits[row * lanes]);
          }
          assign(out[column * lanes], total);
          prefetcher.template fetch<1>();
        });
  }

  /// What `inPairs` needs at this vector of a leaf, for all accumulators.
  LUTSMITH_INLINE void preparePairs(const double *entries, size_t vector) {
    Complex<Isa> *start = starts + vector * columns * rows();
    Layout::forEachColumn(entries, columns, rows(),
                          [&](size_t column, auto *entry) LUTSMITH_FLATTEN {
                            for (size_t row = 0; row < rows(); ++row)
                              assign(*start++,
                                     subtractTermsOfEntries<Isa>(
                                         {worthIn(column, row), Reals<Isa>{}},
                                         minusOne, entry[row]));
                          });
  }

  /// The term of the monomials is alike in all entries, so it comes off each
  /// column at its end.
  LUTSMITH_INLINE void inPairs(Complex<Isa> *out, const double *entries,
                               const Turns &turns, const Complex<Isa> *digits,
                               size_t vector, Prefetcher<Isa> &prefetcher) {
    Turns x;
    LUTSMITH_UNROLL
    for (int bit = 0; bit < bits; ++bit)
      x[bit] = {Isa::inRegister(turns[bit].re), Isa::inRegister(turns[bit].im)};
    Complex<Isa> all = {digits->re, digits->im};
    for (size_t row = 1; row < rows(); ++row)
      all = {all.re + digits[row * lanes].re, all.im + digits[row * lanes].im};
    assign(excess, times(all, termsOfMonomials(x)));
    const Complex<Isa> *start = starts + vector * columns * rows();
    Layout::forEachColumn(
        entries, columns, rows(),
        [&](size_t column, auto *entry) LUTSMITH_FLATTEN {
          Complex<Isa> total =
              times(addCrossedTerms(*start++, x, *entry), *digits);
          for (size_t row = 1; row < rows(); ++row)
            total = addProduct(total, addCrossedTerms(*start++, x, entry[row]),
                               digits[row * lanes]);
          assign(out[column * lanes],
                 {total.re - excess.re, total.im - excess.im});
          prefetcher.template fetch<1>();
        });
  }

  /// For a part of an extended accumulator. Each bit turns the digits of
  /// another part, its source, so the digits go into the weights.
  LUTSMITH_INLINE void ofPart(Complex<Isa> *out, const double *entries,
                              const Turns &turns, const Complex<Isa> *digits,
                              const Complex<Isa> *const *sources,
                              Prefetcher<Isa> &prefetcher) const {
    for (size_t column = 0; column < columns; ++column) {
      assign(out[column * lanes], Complex<Isa>{});
      prefetcher.template fetch<1>();
    }
    for (size_t row = 0; row < rows(); ++row) {
      const Complex<Isa> &digit = digits[row * lanes];
      BitWeights<Isa, bits> weights;
      LUTSMITH_UNROLL
      for (int bit = 0; bit < bits; ++bit)
        weights.set(bit,
                    addProduct<Isa>({digit.re * minusOne, digit.im * minusOne},
                                    turns[bit], sources[bit][row * lanes]));
      Layout::forEachColumn(
          entries, columns, rows(),
          [&](size_t column, auto *entry) LUTSMITH_FLATTEN {
            Complex<Isa> &total = out[column * lanes];
            Reals<Isa> worth = worthIn(column, row);
            assign(total, weights.sum({Isa::fma(worth, digit.re, total.re),
                                       Isa::fma(worth, digit.im, total.im)},
                                      entry[row]));
          });
    }
  }

private:
  size_t rows() const { return levels * columns; }

  /// What a row's digits count for when they are joined to a column again.
  LUTSMITH_INLINE Reals<Isa> worthIn(size_t column, size_t row) const {
    return broadcast<Isa>((worths + rows() - column * levels)[row]);
  }

  ColumnsSize columns;
  LevelsSize levels;
  /// In the matrices' unit.
  Reals<Isa> minusOne;
  /// For each entry of a leaf, its worth less the term of its own.
  Complex<Isa> *starts;
  /// Those of the levels, between zeros. A column reads a window that puts the
  /// levels at its own rows.
  double *worths =
      reinterpret_cast<double *>(starts + lanes * columns * rows());
  /// It waits here, since the registers are full.
  Complex<Isa> excess;
};

} // namespace
} // namespace lutsmith::simd
