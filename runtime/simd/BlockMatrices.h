// How the matrices of a block are held. They are in the order in which a step
// reads them, [leaf][vector][column][row][bit], after one cache line that has
// their unit.
//
// A compact block holds them in fixed point: four numbers of 48 bits in three
// words, or eight of 56 bits in seven. Each word is its number, low bits and
// all, so it only needs converting. The low bits are chosen so that the words,
// shifted and joined by xor, give one number more: with words a, b and c, the
// fourth is (a << 16) ^ (b << 32) ^ (c << 48). So a's low bits set its lowest
// 16 bits, then b's the next, and c's the highest.
#pragma once

#include "runtime/simd/Kernels.h"
#include "runtime/simd/Vector.h"

namespace lutsmith::simd {
namespace {

/// Without these conversions, unpacking takes longer than the memory saves.
template <class Isa>
inline constexpr bool canCompact =
    requires { Isa::fromIntegers(Words<Isa, uint64_t>{}); };

/// One entry of each bit's matrix. Reading by `load` keeps GCC from copying
/// the entries to the stack for the accumulators that follow.
template <class Isa, int Bits> struct PlainEntries {
  static constexpr int bits = Bits;

  LUTSMITH_INLINE void read(Reals<Isa> *out) const {
    LUTSMITH_UNROLL
    for (int i = 0; i < 2 * Bits; ++i)
      out[i] = load<Reals<Isa>>(numbers + i);
  }
  void write(const Reals<Isa> *in) {
    __builtin_memcpy(numbers, in, sizeof numbers);
  }

  /// Real and imaginary parts in turn.
  Reals<Isa> numbers[2 * Bits];
};

/// Rounding must not carry a number past 2^63.
inline constexpr double largestFixed = 0x1p63 - 0x1p20;

template <class Isa, int Width> struct CompactEntries {
  using Wide = Words<Isa, uint64_t>;
  static constexpr int bits = maxBlockBits, spare = 64 - Width,
                       run = Width / spare;

  LUTSMITH_INLINE void read(Reals<Isa> *out) const {
    LUTSMITH_UNROLL
    for (const auto &words : runs) {
      Wide last = {};
      LUTSMITH_UNROLL
      for (int i = 0; i < run; ++i) {
        Wide word = load<Wide>(words + i);
        *out++ = Isa::fromIntegers(word);
        last ^= word << spare * (i + 1);
      }
      *out++ = Isa::fromIntegers(last);
    }
  }
  void write(const Reals<Isa> *in) {
    constexpr uint64_t half = 1 << (spare - 1);
    for (auto &words : runs) {
      Wide last = (Isa::toIntegers(in[run]) + half) >> spare;
      for (Wide &word : words) {
        Wide low = last % (2 * half);
        word = (Isa::toIntegers(*in++) - low + half) >> spare << spare | low;
        last = (last ^ word) >> spare;
      }
      ++in;
    }
  }

  Wide runs[2 * bits / (run + 1)][run];
};

/// A T that is const if Model is.
template <class Model, class T>
using Like = std::conditional_t<std::is_const_v<Model>, const T, T>;

/// The entries of one vector: those of each mask's column, then the body's.
template <class MaskEntries, class BodyEntries = MaskEntries>
struct BlockLayout {
  static constexpr int bits = MaskEntries::bits;
  static constexpr bool isCompact = requires { BodyEntries::spare; };

  /// In doubles.
  static constexpr size_t vectorSize(size_t columns, size_t rows) {
    return rows * ((columns - 1) * sizeof(MaskEntries) + sizeof(BodyEntries)) /
           sizeof(double);
  }

  /// Calls body(column, its entries).
  template <class Double, class Body>
  LUTSMITH_INLINE static void forEachColumn(Double *vector, size_t columns,
                                            size_t rows, Body body) {
    auto *masks = reinterpret_cast<Like<Double, MaskEntries> *>(vector);
    for (size_t column = 0; column + 1 < columns; ++column, masks += rows)
      body(column, masks);
    body(columns - 1, reinterpret_cast<Like<Double, BodyEntries> *>(masks));
  }
};

/// Calls body.operator()<Layout>().
template <class Isa, class Body>
LUTSMITH_INLINE void withLayout(BlockShape block, Body body) {
  if constexpr (canCompact<Isa>) {
    using Narrow = CompactEntries<Isa, 48>;
    if (block.maskWidth == 48)
      return body.template operator()<BlockLayout<Narrow>>();
    if (block.maskWidth == 56)
      return body
          .template operator()<BlockLayout<CompactEntries<Isa, 56>, Narrow>>();
  }
  if (block.bits == 2)
    body.template operator()<BlockLayout<PlainEntries<Isa, 2>>>();
  else if (block.bits == 3)
    body.template operator()<BlockLayout<PlainEntries<Isa, 3>>>();
  else
    body.template operator()<BlockLayout<PlainEntries<Isa, 4>>>();
}

inline constexpr size_t blockHeaderSize = 8;

template <class Isa> size_t blockSize(size_t polynomialSize, BlockShape block) {
  size_t columns = block.ggsw.outputs, size = 0;
  withLayout<Isa>(block, [&]<class Layout>() {
    size = Layout::vectorSize(columns, columns * block.ggsw.levels);
  });
  return blockHeaderSize + polynomialSize / 2 / Isa::lanes * size;
}

template <class Isa> double largestOf(const double *values, size_t count) {
  Reals<Isa> squares = {};
  for (size_t i = 0; i < count; i += Isa::lanes) {
    auto x = load<Reals<Isa>>(values + i);
    squares = x * x > squares ? x * x : squares;
  }
  double most = 0;
  for (int lane = 0; lane < Isa::lanes; ++lane)
    most = squares[lane] > most ? squares[lane] : most;
  return __builtin_sqrt(most);
}

template <class Isa>
void arrangeBlock(const Roots &roots, BlockShape block, double *out,
                  const double *matrices, uint32_t count) {
  constexpr size_t lanes = Isa::lanes;
  size_t rows = block.ggsw.inputs * block.ggsw.levels;
  size_t columns = block.ggsw.outputs, size = roots.polynomialSize;
  withLayout<Isa>(block, [&]<class Layout>() {
    // Near (3N)^¼, which makes the entries about as large as their monomials.
    double scale = 2 << __builtin_ctzll(size) / 4;
    if constexpr (Layout::isCompact)
      scale = largestFixed /
              largestOf<Isa>(matrices, count * rows * columns * size);
    out[0] = 1 / scale;
    for (size_t vector = 0; vector < size / 2 / lanes; ++vector) {
      auto *first = reinterpret_cast<const Complex<Isa> *>(matrices) +
                    vector / lanes * columns * count * rows * lanes +
                    vector % lanes;
      auto writeColumn = [&](size_t column, auto *entries) {
        for (size_t row = 0; row < rows; ++row) {
          Reals<Isa> numbers[2 * Layout::bits] = {};
          for (size_t bit = 0; bit < count; ++bit) {
            auto [re, im] =
                first[((column * count + bit) * rows + row) * lanes];
            numbers[2 * bit] = re * scale, numbers[2 * bit + 1] = im * scale;
          }
          entries[row].write(numbers);
        }
      };
      Layout::forEachColumn(out + blockHeaderSize +
                                vector * Layout::vectorSize(columns, rows),
                            columns, rows, writeColumn);
    }
  });
}

} // namespace
} // namespace lutsmith::simd
