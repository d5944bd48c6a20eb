// A step of blind rotations on a block of key bits, of which at most one is 1.
// With a matrix G_b for each bit, an accumulator becomes its digits, joined
// again, plus Σ_b G_b · (X^e_b - 1) · digits.
//
// The digits are transformed only once for the whole block. All accumulators go
// through one leaf before any goes on to the next, so the key is read once, in
// order, and is used while it is in the first-level cache.
#pragma once

#include "runtime/simd/Accumulator.h"
#include "runtime/simd/BlockMatrices.h"
#include "runtime/simd/BlockSums.h"
#include "runtime/simd/Leaf.h"

namespace lutsmith::simd {
namespace {

/// How many accumulators share a leaf of the key, counting each part as one.
/// Their digits must stay in the first-level cache.
constexpr size_t accumulatorsTogether(uint32_t partsLog) {
  return partsLog ? size_t{1} << partsLog : 4;
}

/// For a BlockStepper's tables, digits, results and sums, in that order.
template <class Isa> size_t stepScratchSize(const BlockStep &step) {
  size_t columns = step.block.ggsw.outputs;
  size_t rows = columns * step.block.ggsw.levels;
  size_t bytesEach = maxBlockBits * sizeof(typename Monomial<Isa>::InLeaf) +
                     (rows + columns) * Isa::lanes * sizeof(Complex<Isa>);
  return accumulatorsTogether(step.partsLog) * bytesEach / sizeof(double) +
         sumsScratchSize<Isa>(columns, rows);
}

/// Takes one step, and treats each part of an extended accumulator as an
/// accumulator. ColumnsSize and LevelsSize are size_t, or else constants.
template <class Isa, class Layout, class ColumnsSize, class LevelsSize>
class BlockStepper {
public:
  BlockStepper(const Roots &roots, const BlockStep &step, ColumnsSize columns,
               LevelsSize levels, double *scratch)
      : step(step), columns(columns), levels(levels),
        walk{roots, levels, 1, step.accumulators},
        tables(reinterpret_cast<Tables *>(scratch)) {
    for (size_t i = 0; i < accumulators; ++i)
      for (int bit = 0; bit < bits; ++bit) {
        size_t exponent = step.exponents[i >> step.partsLog][bit];
        monomials[i][bit] = {
            roots, (sourceOf(i, exponent) + exponent) >> step.partsLog,
            step.matrices[0]};
      }
  }

  void run() {
    size_t leaves = step.halves * walk.leaves() / 2;
    size_t uncut = step.hasDigits ? 0 : accumulators * columns;
    walk.prefetcher = Prefetcher<Isa>::spreading(
        step.upcoming, leaves * lanes * vectorSize() * sizeof(double),
        uncut * fetchesOfCut(walk) +
            leaves * accumulators * (2 * (rows() + columns) + lanes * columns));
    for (size_t i = 0; i < uncut; ++i)
      cutIntoDigits(walk, i * levels, step.block.ggsw.baseLog);
    size_t firstLeaf = step.firstHalf * walk.leaves() / 2;
    for (size_t leaf = firstLeaf; leaf < firstLeaf + leaves; ++leaf)
      if (step.partsLog)
        multiplyLeaves<Sum::OfParts>(leaf);
      else if (accumulators >= leastAccumulatorsForPairs)
        multiplyLeaves<sumOfMany>(leaf);
      else
        multiplyLeaves<Sum::Direct>(leaf);
  }

private:
  static constexpr size_t lanes = Isa::lanes;
  static constexpr int bits = Layout::bits;
  using Monomials = Monomial<Isa>[bits];
  using Tables = Monomial<Isa>::InLeaf[bits];

  enum class Sum { Direct, InPairs, OfParts };
  static constexpr Sum sumOfMany =
      Isa::saving == Saving::Winograd && bits == maxBlockBits ? Sum::InPairs
                                                              : Sum::Direct;

  template <Sum Way> void multiplyLeaves(size_t leaf) {
    for (size_t first = 0; first < accumulators; first += together)
      multiplyLeaf<Way>(leaf, first, smaller(together, accumulators - first));
  }

  /// One function for all ways would run out of registers.
  template <Sum Way>
  [[gnu::noinline]] void multiplyLeaf(size_t leaf, size_t first, size_t count) {
    auto forEachMonomial = [&](auto body) LUTSMITH_FLATTEN {
      for (size_t i = 0; i < count; ++i) {
        LUTSMITH_UNROLL
        for (int bit = 0; bit < bits; ++bit)
          body(monomials[first + i][bit], tables[i][bit]);
      }
    };
    Prefetcher<Isa> prefetcher = walk.prefetcher;
    Roots roots = walk.roots;
    Leaf<Isa> butterflies(roots, leaf);
    Complex<Isa> *spectra = walk.spectrum(first * rows()) + leaf * lanes;
    const double *entries =
        step.matrices + blockHeaderSize + leaf * lanes * vectorSize();

    forEachMonomial([&](auto &each, auto &) { each.fetchLeaf(roots, leaf); });
    for (size_t row = 0; row < count * rows(); ++row) {
      butterflies.forward(digits + row * lanes, spectra + row * walk.stride());
      prefetcher.template fetch<2>();
    }
    forEachMonomial(
        [&](auto &each, auto &table) { each.tabulate(table, roots, leaf); });
    for (size_t vector = 0; vector < lanes; ++vector, entries += vectorSize()) {
      if constexpr (Way == Sum::InPairs)
        if (first == 0)
          sums.preparePairs(entries, vector);
      for (size_t i = 0; i < count; ++i)
        sum<Way>(entries, first, i, vector, prefetcher);
    }
    for (size_t column = 0; column < count * columns; ++column) {
      butterflies.backward(spectra + column * levels * walk.stride(),
                           results + column * lanes);
      prefetcher.template fetch<2>();
    }
    walk.prefetcher = prefetcher;
  }

  /// One vector of each column of accumulator `first` + `i`.
  template <Sum Way>
  LUTSMITH_INLINE void sum(const double *entries, size_t first, size_t i,
                           size_t vector, Prefetcher<Isa> &prefetcher) {
    auto digitsOf = [&](size_t of) {
      return digits + of * rows() * lanes + vector;
    };
    Complex<Isa> turns[bits], *out = results + i * columns * lanes + vector;
    LUTSMITH_UNROLL
    for (int bit = 0; bit < bits; ++bit)
      assign(turns[bit], monomials[first + i][bit].at(tables[i][bit], vector));
    if constexpr (Way == Sum::Direct) {
      sums.directly(out, entries, turns, digitsOf(i), prefetcher);
    } else if constexpr (Way == Sum::InPairs) {
      sums.inPairs(out, entries, turns, digitsOf(i), vector, prefetcher);
    } else {
      const Complex<Isa> *sources[bits];
      LUTSMITH_UNROLL
      for (int bit = 0; bit < bits; ++bit)
        sources[bit] = digitsOf(sourceOf(i, step.exponents[0][bit]));
      sums.ofPart(out, entries, turns, digitsOf(i), sources, prefetcher);
    }
  }

  size_t vectorSize() const { return Layout::vectorSize(columns, rows()); }
  size_t rows() const { return levels * columns; }

  /// The part that X^exponent brings to this one.
  size_t sourceOf(size_t part, size_t exponent) const {
    return (part - exponent) & ((size_t{1} << step.partsLog) - 1);
  }

  const BlockStep &step;
  ColumnsSize columns;
  LevelsSize levels;
  size_t accumulators = step.count << step.partsLog;
  size_t together = accumulatorsTogether(step.partsLog);
  Walk<Isa> walk;
  /// One leaf of each monomial of some accumulators.
  Tables *tables;
  /// The same leaf of each of their rows, and of each of their columns.
  Complex<Isa> *digits = reinterpret_cast<Complex<Isa> *>(tables + together);
  Complex<Isa> *results = digits + together * rows() * lanes;
  BlockSums<Isa, Layout, ColumnsSize, LevelsSize> sums{
      walk.roots, step, columns, levels, results + together * columns * lanes};
  Monomials monomials[maxAccumulators];
};

/// body(size as a constant) if the size is one of these, and otherwise false.
template <size_t First, size_t... Others, class Body>
LUTSMITH_INLINE bool withConstant(size_t size, Body body) {
  if (size == First)
    return body(std::integral_constant<size_t, First>());
  if constexpr (sizeof...(Others) > 0)
    return withConstant<Others...>(size, body);
  return false;
}

template <class Isa>
void stepBlock(const Roots &roots, const BlockStep &step, double *scratch) {
  size_t columns = step.block.ggsw.outputs, levels = step.block.ggsw.levels;
  withLayout<Isa>(step.block, [&]<class Layout>() {
    auto run = [&]<class Columns, class Levels>(Columns columns,
                                                Levels levels) {
      BlockStepper<Isa, Layout, Columns, Levels>(roots, step, columns, levels,
                                                 scratch)
          .run();
      return true;
    };
    // Loops of two or three turns cost a tenth of the time, so the shapes that
    // most plans use are built apart.
    if constexpr (Layout::bits == maxBlockBits && Isa::lanes > 2)
      if (withConstant<2, 3>(columns, [&](auto fixedColumns) {
            return withConstant<1, 2, 3>(levels, [&](auto fixedLevels) {
              return run(fixedColumns, fixedLevels);
            });
          }))
        return;
    run(columns, levels);
  });
}

} // namespace
} // namespace lutsmith::simd
