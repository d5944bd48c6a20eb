// The inner loops, built once for each instruction set and chosen at start.
// They take plain pointers, because a library template compiled with one set's
// flags could be linked in for everyone.
#pragma once

#include <cstddef>
#include <cstdint>

namespace lutsmith::simd {

/// The roots of unity of a Transform.
struct Roots {
  size_t polynomialSize;
  /// For each node of the factor tree, the powers 0 to 7 of its eighth root.
  const double *ofNodes;
  /// For each leaf, the lanes - 1 vectors of roots of each of its butterflies.
  const double *ofLanes;
  /// For each leaf, its points in lane m to the power m.
  const double *ofShifts;
  /// The 4N powers of e^(iπ/2N). For each leaf, the index of the power that is
  /// a square root of its first point.
  const double *ofUnity;
  const uint32_t *leafPowers;
  /// For each e < 2 lanes², the spectrum of X^(e/2) in a leaf whose first point
  /// is 1.
  const double *ofPlaces;
};

/// A matrix in Fourier form has a row for each digit of each input polynomial,
/// most significant first, and a column for each output polynomial.
struct Shape {
  uint32_t inputs;
  uint32_t outputs;
  uint32_t baseLog;
  uint32_t levels;
};

/// Up to four key bits. For each pattern of them but zeros they have a matrix,
/// and an exponent e: the sum of those of the bits that are set. They stand for
/// the sum of those matrices, each times X^e - 1.
struct Group {
  uint32_t bits = 0;
  const uint32_t *exponents = nullptr;
};

inline constexpr uint32_t maxBlockBits = 4;

/// In one step, counting each part as one.
inline constexpr size_t maxAccumulators = 64;

/// Two to four key bits that each have a Ggsw.
struct BlockShape {
  Shape ggsw;
  uint32_t bits;
  /// With 48 or 56, the kernels may round the spectra of its masks to so many
  /// bits, and those of its bodies to 48. That needs a block of four.
  uint32_t maskWidth = 64;
};

/// Multiplies each accumulator by X^e, for the exponent e of the block's bit
/// that is 1, if there is one.
struct BlockStep {
  BlockShape block;
  /// From arrangeBlock.
  const double *matrices;
  /// Their polynomials, back to back. Each is from openPolynomial, and has the
  /// room of a spectrum for each level.
  double *accumulators;
  size_t count = 0;
  /// For each accumulator.
  const uint32_t (*exponents)[maxBlockBits] = nullptr;
  /// The exponents are those of a ring 2^this times larger, and an accumulator
  /// has so many parts. Then there must be only one.
  uint32_t partsLog = 0;
  /// It fetches as much from here into the cache as it reads of the matrices.
  const double *upcoming = matrices;
  /// The halves of each spectrum to compute, so that two threads can share it.
  uint32_t firstHalf = 0, halves = 2;
  /// Whether an earlier call computed the other half.
  bool hasDigits = false;
};

/// The rows of a matrix that a product's shape leaves out, as if their digits
/// were zeros.
struct SkippedRows {
  uint32_t before = 0, after = 0;
};

/// out = base + matrix · digits(X^shift · source - subtrahend), modulo X^N + 1.
/// `out` may be any of the operands.
template <class Word> struct Product {
  Shape shape;
  const double *matrix;
  Word *out;
  const Word *base;
  const Word *source;
  /// Null for zero.
  const Word *subtrahend = nullptr;
  /// Below 2N.
  size_t shift = 0;
  /// Memory to fetch into the cache meanwhile, for a later product.
  const double *upcoming = nullptr;
  size_t upcomingSize = 0;
  /// If it has exponents, `matrix` holds all of its matrices. If it has only
  /// bits, `matrix` is their sum.
  Group group = {};
  /// Not with a group.
  SkippedRows skipped = {};
};

/// Output `index` of a butterfly has the root w·ζ^this.
static constexpr int powerOfOutput(int index, int radix) {
  return radix == 1
             ? 0
             : index % 2 * radix / 2 + powerOfOutput(index / 2, radix / 2);
}

/// About as many rows of a key switch as fit the first-level cache.
inline constexpr size_t maxRows = 6;

struct WeightedRows {
  size_t count = 0;
  const uint32_t *rows[maxRows] = {};
  uint32_t weights[maxRows] = {};
  /// A row to fetch into the cache meanwhile.
  const uint32_t *upcoming = nullptr;
};

/// The key switch in the ring works modulo X^16 + 1. A spectrum there is the
/// real parts of 8 values, then their imaginary parts.
inline constexpr size_t smallRingSize = 16;
/// Polynomials of digits that go through the key together.
inline constexpr size_t tileRows = 4;

/// sums[c] += the sum over r of spectrum(digits of polynomial r) · key[c][r].
struct RingTile {
  /// Spectra, one for each column.
  double *sums;
  /// tileRows polynomials of phases, and the digit to take from each phase.
  const uint64_t *words;
  uint32_t baseLog, level;
  /// Spectra in fixed point, indexed [column][row].
  const int32_t *key;
  size_t columns;
  /// The spectrum of each power of X.
  const double *powers;
  /// One for each of the words. The kernel returns their sum, weighted by the
  /// digits.
  const uint32_t *bodies;
  /// A key of the same size, to fetch into the cache meanwhile.
  const int32_t *upcoming;
};

/// Matrices and scratch start at multiples of 64 bytes; nothing else needs to.
struct Kernels {
  const char *name;
  /// Doubles in a vector.
  uint32_t lanes;

  /// Sets one entry of a matrix to a polynomial of 64-bit phases.
  void (*setEntry)(const Roots &, Shape, double *matrix, size_t row,
                   size_t column, const uint64_t *polynomial, double *scratch);
  /// Needs baseLog · levels <= 32, and baseLog >= 8.
  void (*multiplyNarrow)(const Roots &, const Product<uint32_t> &,
                         double *scratch);
  void (*multiplyWide)(const Roots &, const Product<uint64_t> &,
                       double *scratch);

  /// Prepares a group's matrices for the calls that take a Group. They were set
  /// as one matrix, with the rows of each pattern in turn; `shape` is of one.
  void (*arrangeGroup)(const Roots &, Shape shape, uint32_t bits,
                       double *matrices, double *scratch);
  void (*sumGroup)(const Roots &, Shape, Group, const double *matrices,
                   double *sum);

  /// Both are in doubles.
  size_t (*blockSize)(size_t polynomialSize, BlockShape);
  size_t (*stepScratchSize)(const BlockStep &);
  /// From `count` matrices that were set as one, with the rows of each in turn.
  /// The block's other bits are taken to be 0.
  void (*arrangeBlock)(const Roots &, BlockShape, double *out,
                       const double *matrices, uint32_t count);
  /// Between 64-bit phases and the form that a step takes. Closing spoils it.
  void (*openPolynomial)(const Roots &, double *spectrum, const uint64_t *);
  void (*closePolynomial)(const Roots &, uint64_t *, double *spectrum);
  void (*stepBlock)(const Roots &, const BlockStep &, double *scratch);

  /// sum += weight · term.
  void (*multiplyAdd)(uint64_t *sum, const uint64_t *term, uint64_t weight,
                      size_t size);
  /// out = in(X^exponent), for an odd exponent. They must not overlap.
  void (*substitute)(uint64_t *out, const uint64_t *in, size_t exponent,
                     size_t polynomialSize);
  /// Sets a and b to a/2 + b/2 and a/2 - b/2, where the words are signed.
  /// `size` is a multiple of 8.
  void (*halveAndMix)(uint64_t *a, uint64_t *b, size_t size);
  /// sum -= weights[i] · rows[i], for each i. `size` is a multiple of 16.
  void (*subtractRows)(uint32_t *sum, const WeightedRows &, size_t size);
  uint32_t (*addRingTile)(const RingTile &);
};

/// Spectra in scratch lie this many doubles more than N apart, so that they do
/// not compete for the same cache sets.
inline constexpr size_t spectrumPadding = 144;

extern const Kernels portableKernels;
extern const Kernels avx2Kernels;
extern const Kernels avx512Kernels;
extern const Kernels neonKernels;

} // namespace lutsmith::simd
