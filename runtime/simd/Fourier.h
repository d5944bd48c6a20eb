// The passes of the Fourier transform. Each polynomial goes through all of them
// before the next, so that one of a usual size stays in the first-level cache.
// Leaf.h has the stages below the last.
#pragma once

#include "runtime/simd/Butterflies.h"

namespace lutsmith::simd {
namespace {

/// Spreads the fetching of a later matrix evenly over the arithmetic, which
/// reports its work in butterflies on so many vectors.
template <class Isa> struct Prefetcher {
  const char *next = nullptr;
  size_t step = 0, repeats = 0;

  static constexpr size_t fetchesFor(size_t vectors) {
    return (vectors * Isa::lanes + 15) / 16;
  }

  /// Takes `bytes` in the course of so many fetches.
  static Prefetcher spreading(const void *from, size_t bytes, size_t fetches) {
    size_t bytesEach = (bytes + fetches - 1) / fetches;
    size_t repeats = (bytesEach + 63) / 64;
    return {static_cast<const char *>(from),
            (bytesEach + repeats - 1) / repeats, repeats};
  }

  template <int Vectors> LUTSMITH_INLINE void advance() {
    fetch<fetchesFor(Vectors)>();
  }

  template <size_t Fetches> LUTSMITH_INLINE void fetch() {
    for (size_t left = repeats; left; --left) {
      LUTSMITH_UNROLL
      for (size_t i = 0; i < Fetches; ++i, next += step)
        __builtin_prefetch(next, 0, 3);
    }
  }
};

/// Of the first pass over `vectors` vectors. Radix 2 is the last resort.
template <class Isa> LUTSMITH_INLINE int radixFor(size_t vectors) {
  int stages = __builtin_ctzll(vectors / Isa::lanes);
  if (stages % Isa::radixLog == 0)
    return 1 << Isa::radixLog;
  return stages == 1 || Isa::radixLog == 2 ? 2 : 4;
}

/// Calls body.operator()<radixFor(vectors)>().
template <class Isa, class Body>
LUTSMITH_INLINE void withRadix(size_t vectors, Body body) {
  int radix = radixFor<Isa>(vectors);
  if (radix == 2)
    body.template operator()<2>();
  else if (radix == 4)
    body.template operator()<4>();
  else if constexpr (Isa::radixLog == 3)
    body.template operator()<8>();
}

/// One butterfly on each of `stride` columns: read(i) gives the i-th vector of
/// the node, and write(i, x) takes it.
template <class Isa, int Radix, bool Forward, class Read, class Write>
LUTSMITH_INLINE void pass(const Roots &roots, size_t node, size_t stride,
                          Prefetcher<Isa> &shared, Read read, Write write) {
  NodeRoots<Isa, Radix> w(roots, node);
  Prefetcher<Isa> prefetcher = shared;
  for (size_t column = 0; column < stride; ++column) {
    Complex<Isa> x[Radix];
    LUTSMITH_UNROLL
    for (int i = 0; i < Radix; ++i)
      x[i] = read(column + i * stride);
    if constexpr (Forward)
      split<Radix>(x, w.powers);
    else
      merge<Radix>(x, w.powers);
    LUTSMITH_UNROLL
    for (int i = 0; i < Radix; ++i)
      write(column + i * stride, x[i]);
    prefetcher.template advance<Radix>();
  }
  shared = prefetcher;
}

/// Several spectra on their way through the tree. `rows` of them go down, and
/// `columns` come back up in the same memory.
template <class Isa> struct Walk {
  Roots roots;
  size_t rows, columns;
  double *spectra;
  Prefetcher<Isa> prefetcher = {};

  size_t vectors() const { return roots.polynomialSize / 2 / Isa::lanes; }
  size_t leaves() const { return vectors() / Isa::lanes; }
  Complex<Isa> *spectrum(size_t index) const {
    return reinterpret_cast<Complex<Isa> *>(spectra) + index * stride();
  }
  size_t stride() const { return vectors() + spectrumPadding / 2 / Isa::lanes; }

  /// All passes down to the leaves. The first takes its input from read(i).
  template <class Read> void enter(size_t row, Read read) {
    withRadix<Isa>(vectors(), [&]<int Radix>() {
      pass<Isa, Radix, true>(roots, 1, vectors() / Radix, prefetcher, read,
                             Writer{spectrum(row)});
    });
    passToLeaves<true>(row);
  }

  /// From 64-bit phases, as turns. They are multiplied by `gain`, and divided
  /// by what the whole inverse transform multiplies by.
  void enterPhases(size_t row, const uint64_t *phases, double gain = 1) {
    size_t half = roots.polynomialSize / 2;
    auto turns = [scale = gain * 0x1p-64 / half](const uint64_t *words) {
      return scale * __builtin_convertvector(load<Words<Isa, int64_t>>(words),
                                             Reals<Isa>);
    };
    enter(row, [=](size_t i) -> Complex<Isa> {
      return {turns(phases + i * Isa::lanes),
              turns(phases + half + i * Isa::lanes)};
    });
  }

  /// All passes up from the leaves. The last gives its output to write(i, x).
  template <class Write> void leave(size_t column, Write write) {
    passToLeaves<false>(column);
    withRadix<Isa>(vectors(), [&]<int Radix>() {
      pass<Isa, Radix, false>(roots, 1, vectors() / Radix, prefetcher,
                              Reader{spectrum(column)}, write);
    });
  }

  /// How often the prefetcher fetches in `enter` or `leave`.
  size_t fetchesOfWayToLeaves() const {
    size_t radix = radixFor<Isa>(vectors());
    return vectors() / radix * Prefetcher<Isa>::fetchesFor(radix) +
           nodesBelowRoot();
  }

  /// It fetches once for each of these in `passToLeaves`.
  size_t nodesBelowRoot() const {
    size_t nodes = 0;
    for (size_t size = vectors() / radixFor<Isa>(vectors()); size > Isa::lanes;
         size /= radixFor<Isa>(size))
      nodes += vectors() / size;
    return nodes;
  }

  /// The passes of one spectrum between its first and its leaves, or back.
  template <bool Forward> void passToLeaves(size_t index) {
    passFrom<Forward>(spectrum(index), vectors() / radixFor<Isa>(vectors()));
  }

private:
  struct Reader {
    const Complex<Isa> *data;
    LUTSMITH_INLINE Complex<Isa> operator()(size_t i) const {
      return {data[i].re, data[i].im};
    }
  };
  struct Writer {
    Complex<Isa> *data;
    LUTSMITH_INLINE void operator()(size_t i, Complex<Isa> x) const {
      assign(data[i], x);
    }
  };

  /// Through all the nodes that hold `size` vectors, and those below them.
  template <bool Forward> void passFrom(Complex<Isa> *data, size_t size) {
    if (size == Isa::lanes)
      return;
    if constexpr (!Forward)
      passFrom<Forward>(data, size / radixFor<Isa>(size));
    withRadix<Isa>(size, [&]<int Radix>() {
      for (size_t at = 0, node = vectors() / size; at < vectors(); at += size) {
        Prefetcher<Isa> idle;
        pass<Isa, Radix, Forward>(roots, node++, size / Radix, idle,
                                  Reader{data + at}, Writer{data + at});
        prefetcher.template fetch<1>();
      }
    });
    if constexpr (Forward)
      passFrom<Forward>(data, size / radixFor<Isa>(size));
  }
};

} // namespace
} // namespace lutsmith::simd
