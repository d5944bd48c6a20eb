// Products of polynomials, by a transform in shared memory.
//
// A real polynomial modulo X^N + 1 folds into a complex one modulo X^(N/2) - i.
// Each pass splits a factor X^m - r into four by the fourth roots of r, so the
// transform needs no twist and no reordering.
#pragma once

#include "runtime/backends/cuda/kernels/Block.h"

namespace lutsmith::cuda {

LUTSMITH_DEVICE Complex operator+(Complex a, Complex b) {
  return {a.re + b.re, a.im + b.im};
}
LUTSMITH_DEVICE Complex operator-(Complex a, Complex b) {
  return {a.re - b.re, a.im - b.im};
}
LUTSMITH_DEVICE Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
LUTSMITH_DEVICE Complex timesI(Complex a) { return {-a.im, a.re}; }

LUTSMITH_DEVICE Complex rootAt(const Block &block, uint32_t power) {
  return block.roots[power & (2 * block.size - 1)];
}

/// The value of X^exponent at a point of the spectrum.
LUTSMITH_DEVICE Complex monomialAt(const Block &block, uint32_t exponent,
                                   uint32_t point) {
  return rootAt(block, exponent * block.powers[block.points() + point]);
}

/// The first pass, if N/2 is no power of four.
template <bool Forward>
LUTSMITH_DEVICE void passOfTwo(const Block &block, Complex *spectra,
                               uint32_t count) {
  uint32_t gap = block.points() / 2;
  Complex root = rootAt(block, Forward ? gap : -gap);
  forEach(count * gap, [&](uint32_t i) {
    Complex *x = spectra + (i & -gap) + i;
    Complex a = x[0], b = Forward ? x[gap] * root : x[gap];
    x[0] = a + b;
    x[gap] = Forward ? a - b : (a - b) * root;
  });
  __syncthreads();
}

template <bool Forward>
LUTSMITH_DEVICE void passOfFour(const Block &block, Complex *spectra,
                                uint32_t count, uint32_t gapLog) {
  uint32_t gap = 1u << gapLog, factors = block.points() >> (gapLog + 2);
  forEach(count * block.points() / 4, [&](uint32_t i) {
    Complex *x = spectra + 3 * (i & -gap) + i;
    uint32_t power = block.powers[factors | (i >> gapLog & (factors - 1))] / 4;
    auto twiddled = [&](Complex value, uint32_t place) {
      return value * rootAt(block, Forward ? place * power : -place * power);
    };
    Complex a = x[0], b = x[gap], c = x[2 * gap], d = x[3 * gap];
    if (Forward)
      b = twiddled(b, 1), c = twiddled(c, 2), d = twiddled(d, 3);
    Complex turned = timesI(Forward ? b - d : d - b);
    Complex second = a - c + turned, third = a + c - (b + d),
            fourth = a - c - turned;
    x[0] = a + c + (b + d);
    x[gap] = Forward ? second : twiddled(second, 1);
    x[2 * gap] = Forward ? third : twiddled(third, 2);
    x[3 * gap] = Forward ? fourth : twiddled(fourth, 3);
  });
  __syncthreads();
}

/// In place, on so many folded polynomials. It starts and ends with a barrier.
/// There and back multiplies them by N/2.
template <bool Forward>
LUTSMITH_DEVICE void transform(const Block &block, Complex *spectra,
                               uint32_t count) {
  uint32_t pointsLog = __ffs(block.points()) - 1, passes = pointsLog / 2;
  __syncthreads();
  if (Forward && pointsLog % 2)
    passOfTwo<true>(block, spectra, count);
  for (uint32_t pass = 0; pass < passes; ++pass)
    passOfFour<Forward>(block, spectra, count,
                        2 * (Forward ? passes - 1 - pass : pass));
  if (!Forward && pointsLog % 2)
    passOfTwo<false>(block, spectra, count);
}

LUTSMITH_DEVICE void perform(const Transform &task, const Block &block) {
  uint32_t points = block.points();
  double unit = 0x1p-64 / points;
  auto real = [&](uint32_t i) {
    return unit * double(int64_t(scaled(task.polynomial[i], task.exponent)));
  };
  forEach(points,
          [&](uint32_t i) { block.room[i] = {real(i), real(points + i)}; });
  transform<true>(block, block.room, 1);
  forEach(points, [&](uint32_t i) { task.out[i] = block.room[i]; });
}

struct Unweighted {
  LUTSMITH_DEVICE Complex operator()(uint32_t, uint32_t, Complex value) const {
    return value;
  }
};

/// A sum of products of matrices by digits. The first spectra of the block's
/// room hold it, and the others as many digits as fit.
class ProductSum {
public:
  LUTSMITH_DEVICE explicit ProductSum(const Block &block) : block(block) {
    forEach(block.columns() * block.points(),
            [&](uint32_t i) { block.room[i] = {}; });
  }

  /// For the polynomials whose words `wordAt` gives. Of several matrices, end
  /// to end, each product goes through weigh(matrix, point, value).
  template <class WordAt, class Weigh = Unweighted>
  LUTSMITH_DEVICE void add(uint32_t inputs, WordAt wordAt, Gadget gadget,
                           Matrix matrix, uint32_t matrices = 1,
                           Weigh weigh = {}) const {
    uint32_t points = block.points(), rowSize = block.columns() * points;
    uint32_t rows = inputs * gadget.levels,
             most = block.spectra - block.columns();
    Complex *digits = block.room + rowSize;
    for (uint32_t first = 0; first < rows; first += most) {
      uint32_t count = rows - first < most ? rows - first : most;
      for (uint32_t row = 0; row < count; ++row)
        decompose(digits + row * points, wordAt, gadget, first + row);
      transform<true>(block, digits, count);
      forEach(rowSize, [&](uint32_t i) {
        uint32_t point = i & (points - 1);
        Complex sum = block.room[i];
        for (uint32_t index = 0; index < matrices; ++index) {
          Matrix entries = matrix + size_t{index * rows + first} * rowSize + i;
          Complex product{};
          for (uint32_t row = 0; row < count; ++row)
            product =
                product + digits[row * points + point] * entries[row * rowSize];
          sum = sum + weigh(index, point, product);
        }
        block.room[i] = sum;
      });
      __syncthreads();
    }
  }

  /// Calls use(i, word) for each word of the Glwe, and ends with a barrier.
  template <class Use> LUTSMITH_DEVICE void finish(Use use) const {
    uint32_t points = block.points();
    transform<false>(block, block.room, block.columns());
    auto phase = [](double turns) {
      return uint64_t(__double2ll_rn((turns - rint(turns)) * 0x1p63)) << 1;
    };
    forEach(block.columns() * points, [&](uint32_t i) {
      use((i & -points) + i, phase(block.room[i].re));
      use((i & -points) + i + points, phase(block.room[i].im));
    });
    __syncthreads();
  }

private:
  template <class WordAt>
  LUTSMITH_DEVICE void decompose(Complex *out, WordAt wordAt, Gadget gadget,
                                 uint32_t row) const {
    uint32_t start = row / gadget.levels * block.size,
             level = row % gadget.levels;
    // Ties go away from zero, as on the CPU, so that they add no bias.
    uint64_t breaksTies = gadget.baseLog * gadget.levels < 64;
    auto digit = [&](uint32_t i) {
      uint64_t word = wordAt(start + i);
      return double(
          digitOf(word - (word >> 63 & breaksTies), gadget.baseLog, level));
    };
    forEach(block.points(), [&](uint32_t i) {
      out[i] = {digit(i), digit(block.points() + i)};
    });
  }

  const Block &block;
};

/// Calls use(i, word) with the words of a Glwe's image under X -> X^g, switched
/// back to the key. It takes g's inverse.
template <class WordAt, class Use>
LUTSMITH_DEVICE void applyAutomorphism(const Block &block, WordAt wordAt,
                                       uint32_t inverse, Gadget gadget,
                                       Matrix key, Use use) {
  auto image = [&](uint32_t i) {
    return block.coefficient(wordAt, i, (i & (block.size - 1)) * inverse);
  };
  ProductSum sum(block);
  sum.add(block.masks, image, gadget, key);
  sum.finish([&](uint32_t i, uint64_t word) {
    use(i, word + (i < block.maskWords() ? 0 : image(i)));
  });
}

} // namespace lutsmith::cuda
