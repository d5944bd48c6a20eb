// The sum of a group's matrices G, each times X^e - 1. A monomial is a root of
// unity at each point ω of a spectrum, so this takes no transform.
//
// Give the pattern of zeros the matrix -ΣG, and pair each pattern j whose top
// bit is clear with its complement J. With z_j = ω^((e_J - e_j) / 2), the sum
// is
//   z_0 · Σ_j (Re z_j - Re z_0) · (G_J + G_j) + Im z_j · i(G_J - G_j).
// These are as many terms as before, but their weights are real, which halves
// the arithmetic. They are stored in the order in which a product reads them:
// [leaf][strip][column][row][term][vector of the strip].
#pragma once

#include "runtime/simd/Fourier.h"
#include "runtime/simd/Leaf.h"

namespace lutsmith::simd {
namespace {

/// Vectors of a leaf that are summed side by side, to hide latency.
constexpr int stripWidth = 2;

/// Calls body.operator()<2^bits - 1>().
template <class Body> LUTSMITH_INLINE void withTerms(uint32_t bits, Body body) {
  if (bits == 1)
    body.template operator()<1>();
  else if (bits == 2)
    body.template operator()<3>();
  else if (bits == 3)
    body.template operator()<7>();
  else
    body.template operator()<15>();
}

/// Writes the terms at one vector, from matrices that lie `stride` apart.
template <class Isa>
void writeTerms(Complex<Isa> *terms, const Complex<Isa> *matrices,
                size_t stride, size_t count) {
  Complex<Isa> ofZeros = {};
  for (size_t at = 0; at < count * stride; at += stride)
    ofZeros = {ofZeros.re - matrices[at].re, ofZeros.im - matrices[at].im};
  for (size_t j = 0; 2 * j < count; ++j) {
    Complex<Isa> sum = matrices[(count - j - 1) * stride];
    Complex<Isa> difference = j ? matrices[(j - 1) * stride] : ofZeros;
    cross(sum, difference);
    if (j)
      terms[(2 * j - 1) * stripWidth] = sum;
    terms[2 * j * stripWidth] = {-difference.im, difference.re};
  }
}

template <class Isa>
void arrangeGroup(const Roots &roots, Shape shape, uint32_t bits,
                  double *matrices, double *scratch) {
  constexpr size_t lanes = Isa::lanes;
  size_t count = (1u << bits) - 1, stride = shape.inputs * shape.levels * lanes;
  auto *terms = reinterpret_cast<Complex<Isa> *>(matrices);
  auto *leaf = reinterpret_cast<Complex<Isa> *>(scratch);
  for (size_t left = roots.polynomialSize / 2; left; left -= lanes * lanes) {
    __builtin_memcpy(leaf, terms,
                     shape.outputs * count * stride * sizeof *leaf);
    for (size_t strip = 0; strip < lanes; strip += stripWidth)
      for (size_t column = 0; column < shape.outputs; ++column)
        for (size_t at = strip; at < stride; at += lanes) {
          for (size_t i = 0; i < stripWidth; ++i)
            writeTerms(terms + i, leaf + column * count * stride + at + i,
                       stride, count);
          terms += count * stripWidth;
        }
  }
}

/// The weights of the terms on one strip at a time. A point is its leaf's first
/// times a root of unity that depends only on its place in the leaf.
template <class Isa, int Terms> class Weights {
public:
  LUTSMITH_INLINE Weights(const Roots &roots, const uint32_t *ofBits)
      : roots(roots) {
    LUTSMITH_UNROLL
    for (int j = 0; j < pairs; ++j) {
      exponents[j] = 0;
      LUTSMITH_UNROLL
      for (int bit = 0; 1 << bit <= pairs; ++bit)
        exponents[j] += j >> bit & 1 ? -ofBits[bit] : ofBits[bit];
      places[j] = reinterpret_cast<const Complex<Isa> *>(roots.ofPlaces) +
                  exponents[j] % (2 * Isa::lanes * Isa::lanes) * Isa::lanes;
    }
  }

  LUTSMITH_INLINE void enterLeaf(size_t leaf) {
    LUTSMITH_UNROLL
    for (int j = 0; j < pairs; ++j) {
      size_t power = roots.leafPowers[leaf] * exponents[j];
      firsts[j] = roots.ofUnity + 2 * (power & (4 * roots.polynomialSize - 1));
      __builtin_prefetch(firsts[j]);
    }
  }

  LUTSMITH_INLINE void enterStrip(int strip) {
    LUTSMITH_UNROLL
    for (int j = 0; j < pairs; ++j) {
      Complex<Isa> first = {broadcast<Isa>(firsts[j][0]),
                            broadcast<Isa>(firsts[j][1])};
      LUTSMITH_UNROLL
      for (int i = 0; i < stripWidth; ++i) {
        z[j][i] = times(first, places[j][strip + i]);
        if (j)
          z[j][i].re -= z[0][i].re;
      }
    }
  }

  /// At vector i of the strip, without the factor z_0.
  LUTSMITH_INLINE Complex<Isa> sum(const Complex<Isa> *terms, int i) const {
    Complex<Isa> x = {z[0][i].im * terms[i].re, z[0][i].im * terms[i].im};
    LUTSMITH_UNROLL
    for (int t = 1; t < Terms; ++t) {
      Reals<Isa> weight = t % 2 ? z[t / 2 + 1][i].re : z[t / 2][i].im;
      x = {Isa::fma(weight, terms[t * stripWidth + i].re, x.re),
           Isa::fma(weight, terms[t * stripWidth + i].im, x.im)};
    }
    return x;
  }

  /// out[i] = z_0 · x.
  LUTSMITH_INLINE void finish(Complex<Isa> *out, Complex<Isa> x, int i) const {
    assign(out[i], times(x, z[0][i]));
  }

private:
  static constexpr int pairs = (Terms + 1) / 2;

  const Roots &roots;
  uint32_t exponents[pairs];
  const Complex<Isa> *places[pairs];
  const double *firsts[pairs];
  Complex<Isa> z[pairs][stripWidth];
};

template <class Isa, int Terms>
void sumTerms(const Roots &roots, Shape shape, const uint32_t *exponents,
              const Complex<Isa> *terms, Complex<Isa> *out) {
  constexpr size_t lanes = Isa::lanes, step = Terms * stripWidth;
  constexpr size_t prefetchBytes = 8192, lead = prefetchBytes / sizeof *terms;
  size_t size = shape.outputs * shape.inputs * shape.levels * lanes;
  size_t leaves = roots.polynomialSize / (2 * lanes * lanes);
  Weights<Isa, Terms> weights(roots, exponents);
  for (size_t leaf = 0; leaf < leaves; ++leaf, out += size) {
    weights.enterLeaf(leaf);
    for (size_t strip = 0; strip < lanes; strip += stripWidth) {
      weights.enterStrip(strip);
      for (size_t at = strip; at < size; at += lanes, terms += step) {
        prefetch<step * sizeof *terms, 2>(terms + lead);
        LUTSMITH_UNROLL
        for (int i = 0; i < stripWidth; ++i)
          weights.finish(out + at, weights.sum(terms, i), i);
      }
    }
  }
}

template <class Isa>
void sumGroup(const Roots &roots, Shape shape, Group group,
              const double *matrices, double *sum) {
  withTerms(group.bits, [&]<int Terms>() {
    sumTerms<Isa, Terms>(roots, shape, group.exponents,
                         reinterpret_cast<const Complex<Isa> *>(matrices),
                         reinterpret_cast<Complex<Isa> *>(sum));
  });
}

/// What one entry of a product reports to the prefetcher.
constexpr int workOfEntry(int terms) { return (terms + 1) * stripWidth / 2; }

/// Finishes the transform of each leaf, multiplies it by the group's sum,
/// which is never stored, and starts back.
template <class Isa, int Terms>
[[gnu::noinline]] void multiplyGroup(Walk<Isa> &walk, const uint32_t *exponents,
                                     const Complex<Isa> *terms,
                                     Complex<Isa> *factors) {
  constexpr int lanes = Isa::lanes;
  Walk<Isa> local = walk;
  Weights<Isa, Terms> weights(local.roots, exponents);
  for (size_t leaf = 0; leaf < local.leaves(); ++leaf) {
    weights.enterLeaf(leaf);
    Leaf<Isa> butterflies(local.roots, leaf);
    for (size_t row = 0; row < local.rows; ++row) {
      // The sums will wait for the second-level cache, which is idle now.
      prefetch<lanes * sizeof *terms, 3>(terms + row * lanes);
      butterflies.forward(factors + row * lanes,
                          local.spectrum(row) + leaf * lanes);
      local.prefetcher.template advance<2 * lanes>();
    }
    for (int strip = 0; strip < lanes; strip += stripWidth) {
      weights.enterStrip(strip);
      for (size_t column = 0; column < local.columns; ++column) {
        Complex<Isa> sums[stripWidth] = {};
        for (size_t at = strip; at < local.rows * lanes; at += lanes) {
          LUTSMITH_UNROLL
          for (int i = 0; i < stripWidth; ++i)
            sums[i] =
                addProduct(sums[i], factors[at + i], weights.sum(terms, i));
          terms += Terms * stripWidth;
          local.prefetcher.template advance<workOfEntry(Terms)>();
        }
        LUTSMITH_UNROLL
        for (int i = 0; i < stripWidth; ++i)
          weights.finish(local.spectrum(column) + leaf * lanes + strip, sums[i],
                         i);
      }
    }
    for (size_t column = 0; column < local.columns; ++column) {
      Complex<Isa> *sums = local.spectrum(column) + leaf * lanes;
      butterflies.backward(sums, sums);
      local.prefetcher.template advance<2 * lanes>();
    }
  }
  walk.prefetcher = local.prefetcher;
}

} // namespace
} // namespace lutsmith::simd
