// Vectors of reals, words and complex numbers. Like every header of kernel
// bodies, this one is private to the file that includes it, whose `Isa` gives:
//   lanes, radixLog   doubles in a vector; the widest butterfly that fits
//   saving            how a block's sum trades products for additions
//   fma, fnma         c + a · b and c - a · b
//   inRegister        for Winograd's way: x, kept from being read again
//   fraction          x less the nearest integer
//   fromDigits        reals from 32-bit integers in memory
//   toWide            a fraction as a 64-bit phase
//   toIntegers        optionally, reals rounded to 64-bit integers
//   fromIntegers      optionally, reals from 64-bit integers
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#define LUTSMITH_INLINE [[gnu::always_inline]] inline
#define LUTSMITH_FLATTEN __attribute__((always_inline))
#define LUTSMITH_UNROLL _Pragma("GCC unroll 16")

namespace lutsmith::simd {
namespace {

template <class T, int Lanes> struct VectorOf {
  typedef T Type __attribute__((vector_size(Lanes * sizeof(T))));
};
template <class T, int Lanes> using Vector = typename VectorOf<T, Lanes>::Type;

template <class Isa> using Reals = Vector<double, Isa::lanes>;
/// As many words as fill a register.
template <class Isa, class Word>
using Words = Vector<Word, Isa::lanes * sizeof(double) / sizeof(Word)>;

template <class V> LUTSMITH_INLINE V load(const void *from) {
  V vector;
  __builtin_memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class V> LUTSMITH_INLINE void store(void *to, V vector) {
  __builtin_memcpy(to, &vector, sizeof vector);
}

template <size_t Bytes, int Locality>
LUTSMITH_INLINE void prefetch(const void *from) {
  LUTSMITH_UNROLL
  for (size_t byte = 0; byte < Bytes; byte += 64)
    __builtin_prefetch(static_cast<const char *>(from) + byte, 0, Locality);
}

/// Both ways need adders that run beside the multipliers, and Gauss's needs 32
/// registers.
enum class Saving { None, Gauss, Winograd };

inline constexpr double rootOfHalf = 0.70710678118654752440;

/// std::min is a library template, which Kernels.h rules out.
constexpr size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

template <class Isa> LUTSMITH_INLINE Reals<Isa> broadcast(double value) {
  return value - Reals<Isa>{};
}

/// The even lanes of a and then of b, or the odd ones.
template <int Odd, class V, int... Lane>
LUTSMITH_INLINE auto unzip(V a, V b, std::integer_sequence<int, Lane...>) {
  return __builtin_shufflevector(a, b, 2 * Lane + Odd...);
}

/// The low 32 bits of each 64-bit lane.
template <class Isa, class V>
LUTSMITH_INLINE Vector<uint32_t, Isa::lanes> lowHalves(V lanes) {
  auto halves = __builtin_bit_cast(Words<Isa, uint32_t>, lanes);
  return unzip<0>(halves, halves,
                  std::make_integer_sequence<int, Isa::lanes>());
}

/// toWide, for instruction sets without toIntegers. Adding 1.5 · 2^(52 - b) to
/// a small real leaves it in the low bits, rounded to b fractional ones.
template <class Isa>
LUTSMITH_INLINE Words<Isa, uint64_t> toWideByHalves(Reals<Isa> fraction) {
  using Wide = Words<Isa, uint64_t>;
  Reals<Isa> high = fraction + 0x1.8p20;
  Reals<Isa> low = fraction - (high - 0x1.8p20) + 0x1.8p-12;
  return (__builtin_bit_cast(Wide, high) << 32) +
         __builtin_bit_cast(Wide, low) -
         __builtin_bit_cast(uint64_t, 0x1.8p-12);
}

template <class Isa> struct Complex {
  Reals<Isa> re, im;
};

/// GCC copies a whole struct through memory, in small pieces.
template <class Isa>
LUTSMITH_INLINE void assign(Complex<Isa> &to, const Complex<Isa> &from) {
  to.re = from.re, to.im = from.im;
}

template <class Isa>
LUTSMITH_INLINE Complex<Isa> times(Complex<Isa> a, Complex<Isa> b) {
  return {Isa::fnma(a.im, b.im, a.re * b.re),
          Isa::fma(a.im, b.re, a.re * b.im)};
}

template <class Isa>
LUTSMITH_INLINE Complex<Isa> timesConjugate(Complex<Isa> a, Complex<Isa> b) {
  return {Isa::fma(a.im, b.im, a.re * b.re),
          Isa::fnma(a.re, b.im, a.im * b.re)};
}

/// sum + a · b.
template <class Isa>
LUTSMITH_INLINE Complex<Isa> addProduct(Complex<Isa> sum, Complex<Isa> a,
                                        Complex<Isa> b) {
  return {Isa::fnma(a.im, b.im, Isa::fma(a.re, b.re, sum.re)),
          Isa::fma(a.im, b.re, Isa::fma(a.re, b.im, sum.im))};
}

} // namespace
} // namespace lutsmith::simd
