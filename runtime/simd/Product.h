// The product of digits and a matrix in Fourier form. The matrix is indexed
// [leaf][column][row][vector], the order in which a product reads it.
#pragma once

#include "runtime/simd/Decomposition.h"
#include "runtime/simd/Unfolding.h"

namespace lutsmith::simd {
namespace {

template <class Isa>
void setEntry(const Roots &roots, Shape shape, double *matrix, size_t row,
              size_t column, const uint64_t *polynomial, double *scratch) {
  constexpr size_t lanes = Isa::lanes;
  Walk<Isa> walk{roots, 1, 0, scratch};
  size_t rows = shape.inputs * shape.levels;
  walk.enterPhases(0, polynomial);
  for (size_t leaf = 0; leaf < walk.leaves(); ++leaf) {
    size_t entry = (leaf * shape.outputs + column) * rows + row;
    auto *out = reinterpret_cast<Complex<Isa> *>(matrix) + entry * lanes;
    auto *shifts =
        reinterpret_cast<const Complex<Isa> *>(roots.ofShifts) + leaf * lanes;
    Complex<Isa> x[lanes];
    Leaf<Isa>(roots, leaf).forward(x, walk.spectrum(0) + leaf * lanes);
    LUTSMITH_UNROLL
    for (size_t i = 0; i < lanes; ++i)
      assign(out[i], times(x[i], shifts[i]));
  }
}

/// Sets one leaf of a column to its entries times the factors of all rows.
template <class Isa>
LUTSMITH_INLINE void sumProducts(Complex<Isa> *sums,
                                 const Complex<Isa> *entries,
                                 const Complex<Isa> *factors, size_t rows,
                                 Prefetcher<Isa> &prefetcher) {
  constexpr int lanes = Isa::lanes;
  LUTSMITH_UNROLL
  for (int i = 0; i < lanes; ++i)
    sums[i] = times(factors[i], entries[i]);
  for (size_t row = lanes; row < rows * lanes; row += lanes) {
    LUTSMITH_UNROLL
    for (int i = 0; i < lanes; ++i)
      sums[i] = addProduct(sums[i], factors[row + i], entries[row + i]);
    prefetcher.template advance<lanes / 2>();
  }
}

/// Finishes the transform of each leaf, multiplies, and starts back. `factors`
/// has room for one leaf of each row.
template <class Isa>
[[gnu::noinline]] void
multiplyLeaves(Walk<Isa> &walk, const Complex<Isa> *matrix,
               Complex<Isa> *factors, SkippedRows skipped) {
  constexpr int lanes = Isa::lanes;
  Prefetcher<Isa> prefetcher = walk.prefetcher;
  size_t rows = walk.rows, columns = walk.columns, stride = walk.stride();
  size_t columnSize = (skipped.before + rows + skipped.after) * lanes;
  const Complex<Isa> *entries = matrix + skipped.before * lanes;
  Complex<Isa> *spectra = walk.spectrum(0);
  for (size_t leaf = 0; leaf < walk.leaves(); ++leaf, spectra += lanes) {
    Leaf<Isa> butterflies(walk.roots, leaf);
    for (size_t row = 0; row < rows; ++row) {
      butterflies.forward(factors + row * lanes, spectra + row * stride);
      prefetcher.template advance<2 * lanes>();
    }
    for (size_t column = 0; column < columns; ++column, entries += columnSize) {
      Complex<Isa> sums[lanes];
      sumProducts(sums, entries, factors, rows, prefetcher);
      butterflies.backward(spectra + column * stride, sums);
      prefetcher.template advance<2 * lanes>();
    }
  }
  walk.prefetcher = prefetcher;
}

/// Fetches `size` doubles in the course of a product.
template <class Isa>
Prefetcher<Isa> prefetcherFor(const Walk<Isa> &walk, const double *upcoming,
                              size_t size, Group group) {
  if (size == 0)
    return {};
  constexpr auto fetchesFor = Prefetcher<Isa>::fetchesFor;
  size_t perSpectrum =
      walk.fetchesOfWayToLeaves() + walk.leaves() * fetchesFor(2 * Isa::lanes);
  size_t perColumn = (walk.rows - 1) * fetchesFor(Isa::lanes / 2);
  if (group.exponents)
    perColumn = walk.rows * Isa::lanes / stripWidth *
                fetchesFor(workOfEntry((1 << group.bits) - 1));
  size_t fetches = perSpectrum * (walk.rows + walk.columns) +
                   walk.leaves() * walk.columns * perColumn;
  // More would hold up the arithmetic.
  size_t mostBytes = 256 * fetches;
  return Prefetcher<Isa>::spreading(
      upcoming, smaller(size * sizeof(double), mostBytes), fetches);
}

/// out = base + toWords(the coefficients, in turns), for each column.
template <class Isa, class Word, class ToWords>
void addColumns(Walk<Isa> &walk, Word *out, const Word *base, ToWords toWords) {
  using V = Vector<Word, Isa::lanes>;
  size_t size = walk.roots.polynomialSize;
  for (size_t column = 0; column < walk.columns;
       ++column, out += size, base += size)
    walk.leave(column, [=](size_t i, Complex<Isa> x) {
      size_t low = i * Isa::lanes, high = low + size / 2;
      store(out + low, load<V>(base + low) + toWords(x.re));
      store(out + high, load<V>(base + high) + toWords(x.im));
    });
}

template <class Isa>
void finish(Walk<Isa> &walk, const Product<uint64_t> &product) {
  addColumns(walk, product.out, product.base,
             [](Reals<Isa> x) { return Isa::toWide(Isa::fraction(x)); });
}

template <class Isa>
void finish(Walk<Isa> &walk, const Product<uint32_t> &product) {
  if constexpr (requires { Isa::toIntegers(Reals<Isa>{}); }) {
    // Then 2^31 turns are over 30 standard deviations of a sum of products, so
    // its whole turns fit above the word and need not be taken off.
    size_t terms = walk.rows * walk.roots.polynomialSize;
    // |X^e - 1|² is at most 4.
    if (product.group.bits)
      terms <<= product.group.bits + 2;
    if (terms <= uint64_t{1} << 59 >> 2 * product.shape.baseLog)
      return addColumns(walk, product.out, product.base, [](Reals<Isa> x) {
        return lowHalves<Isa>(Isa::toIntegers(x * 0x1p32));
      });
  }
  // Adding 1.5 · 2^20 leaves 32 fractional bits at the bottom of a double.
  addColumns(walk, product.out, product.base, [](Reals<Isa> x) {
    return lowHalves<Isa>(Isa::fraction(x) + 0x1.8p20);
  });
}

template <class Isa, class Word>
void multiply(const Roots &roots, const Product<Word> &product,
              double *scratch) {
  constexpr size_t lanes = Isa::lanes;
  Shape shape = product.shape;
  size_t size = roots.polynomialSize, half = size / 2;
  Walk<Isa> walk{roots, shape.inputs * shape.levels, shape.outputs, scratch};
  walk.prefetcher = prefetcherFor(walk, product.upcoming, product.upcomingSize,
                                  product.group);
  Complex<Isa> *factors =
      walk.spectrum(walk.rows > walk.columns ? walk.rows : walk.columns);
  auto *digits = reinterpret_cast<int32_t *>(factors + walk.rows * lanes);

  for (size_t input = 0; input < shape.inputs; ++input) {
    const Word *subtrahend = product.subtrahend;
    decompose<Isa>(digits, size, shape, product.source + input * size,
                   product.shift,
                   subtrahend ? subtrahend + input * size : nullptr);
    for (size_t level = 0; level < shape.levels; ++level)
      walk.enter(input * shape.levels + level, [from = digits + level * size,
                                                half](size_t i) {
        return Complex<Isa>{Isa::fromDigits(from + i * lanes),
                            Isa::fromDigits(from + half + i * lanes)};
      });
  }

  auto *matrix = reinterpret_cast<const Complex<Isa> *>(product.matrix);
  if (product.group.exponents)
    withTerms(product.group.bits, [&]<int Terms>() {
      multiplyGroup<Isa, Terms>(walk, product.group.exponents, matrix, factors);
    });
  else
    multiplyLeaves(walk, matrix, factors, product.skipped);
  finish(walk, product);
}

} // namespace
} // namespace lutsmith::simd
