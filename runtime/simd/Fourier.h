// The passes of the Fourier transform. The tree is walked depth first, so that
// each subtree is transformed, multiplied and transformed back while it is in
// the cache. A leaf is a square of as many vectors as lanes, and never leaves
// the registers.
#pragma once

#include "runtime/simd/Butterflies.h"

namespace lutsmith::simd {
namespace {

/// Spreads the fetching of a later matrix evenly over the arithmetic, which
/// reports its work in butterflies on so many vectors.
template <class Isa> struct Prefetcher {
  static constexpr size_t maxRepeats = 4;

  const char *next = nullptr;
  size_t step = 0, repeats = 0;

  static constexpr size_t fetchesFor(size_t vectors) {
    return (vectors * Isa::lanes + 15) / 16;
  }

  template <int Vectors> LUTSMITH_INLINE void advance() {
    constexpr size_t fetches = fetchesFor(Vectors);
    LUTSMITH_UNROLL
    for (size_t repeat = 0; repeat < maxRepeats; ++repeat) {
      if (repeat == repeats)
        break;
      LUTSMITH_UNROLL
      for (size_t i = 0; i < fetches; ++i, next += step)
        __builtin_prefetch(next, 0, 2);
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

/// Two butterflies with a transposition between, so that the second works
/// across what were the lanes.
template <class Isa> class Leaf {
public:
  LUTSMITH_INLINE Leaf(const Roots &roots, size_t index)
      : ofNode(roots, roots.polynomialSize / (2 * lanes * lanes) + index),
        ofLanes(reinterpret_cast<const Complex<Isa> *>(roots.ofLanes) +
                index * (lanes - 1)) {}

  LUTSMITH_INLINE void forward(Complex<Isa> *out,
                               const Complex<Isa> *in) const {
    Complex<Isa> x[lanes];
    copy(x, in);
    split<lanes>(x, ofNode.powers);
    transpose(x);
    split<lanes>(x, ofLanes);
    copy(out, x);
  }

  LUTSMITH_INLINE void backward(Complex<Isa> *out, Complex<Isa> *x) const {
    merge<lanes>(x, ofLanes);
    transpose(x);
    merge<lanes>(x, ofNode.powers);
    copy(out, x);
  }

  LUTSMITH_INLINE void backward(Complex<Isa> *inPlace) const {
    Complex<Isa> x[lanes];
    copy(x, inPlace);
    backward(inPlace, x);
  }

private:
  static constexpr int lanes = Isa::lanes;

  LUTSMITH_INLINE static void copy(Complex<Isa> *to, const Complex<Isa> *from) {
    LUTSMITH_UNROLL
    for (int i = 0; i < lanes; ++i)
      to[i].re = from[i].re, to[i].im = from[i].im;
  }

  NodeRoots<Isa, lanes> ofNode;
  const Complex<Isa> *ofLanes;
};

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
    return reinterpret_cast<Complex<Isa> *>(
        spectra + index * (roots.polynomialSize + spectrumPadding));
  }

  /// The first pass, which takes its input from read(i).
  template <class Read> void enter(size_t row, Read read) {
    withRadix<Isa>(vectors(), [&]<int Radix>() {
      pass<Isa, Radix, true>(roots, 1, vectors() / Radix, prefetcher, read,
                             Writer{spectrum(row)});
    });
  }

  /// The last pass, which gives its output to write(i, x).
  template <class Write> void leave(size_t column, Write write) {
    withRadix<Isa>(vectors(), [&]<int Radix>() {
      pass<Isa, Radix, false>(roots, 1, vectors() / Radix, prefetcher,
                              Reader{spectrum(column)}, write);
    });
  }

  /// All passes below `node`, which holds `size` vectors. visit(first, count)
  /// takes a run of leaves, in order.
  template <class Visit> void descend(size_t node, size_t size, Visit &visit) {
    descendSome(node, size, 0, radixFor<Isa>(size), visit);
  }

  /// The same for the lower or the upper half of the whole spectra.
  template <class Visit> void descendHalf(size_t side, Visit &visit) {
    size_t count = radixFor<Isa>(vectors()) / 2;
    descendSome(1, vectors(), side * count, count, visit);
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
      data[i].re = x.re, data[i].im = x.im;
    }
  };

  /// Below `count` of the node's children, from the `first` on.
  template <class Visit>
  void descendSome(size_t node, size_t size, size_t first, size_t count,
                   Visit &visit) {
    size_t radix = radixFor<Isa>(size), childSize = size / radix;
    first += node * radix;
    if (childSize == Isa::lanes)
      return visit(first - leaves(), count);
    for (size_t child = first; child < first + count; ++child) {
      passInPlace<true>(child, childSize, rows);
      descend(child, childSize, visit);
      passInPlace<false>(child, childSize, columns);
    }
  }

  template <bool Forward>
  void passInPlace(size_t node, size_t size, size_t count) {
    withRadix<Isa>(size, [&]<int Radix>() {
      for (size_t index = 0; index < count; ++index) {
        Complex<Isa> *data = spectrum(index) + (node * size - vectors());
        pass<Isa, Radix, Forward>(roots, node, size / Radix, prefetcher,
                                  Reader{data}, Writer{data});
      }
    });
  }
};

} // namespace
} // namespace lutsmith::simd
