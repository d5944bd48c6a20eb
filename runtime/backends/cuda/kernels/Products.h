// Products of a key's matrices by the digits of polynomials. The first spectra
// of a team's room hold the sum, and the others hold digits, one for each row.
#pragma once

#include "runtime/backends/cuda/kernels/Fourier.h"

namespace lutsmith::cuda {

/// Some rows of one or more matrices, which are `stride` apart.
struct Rows {
  /// As many as a thread keeps the factors of in registers.
  static constexpr uint32_t maxMatrices = 4;

  Matrix first;
  uint32_t count, matrices;
  size_t stride;
};

/// Stands for the factors of a single matrix that has none.
struct NoFactors {};

/// Keys are read once, so they bypass the first-level cache.
LUTSMITH_DEVICE Complex streamed(const Complex *entry) {
  double2 parts = __ldcg(reinterpret_cast<const double2 *>(entry));
  return {parts.x, parts.y};
}

/// Sets each column of the sum to startAt(column, point), plus the digits times
/// the rows. Each matrix counts factorAt(matrix, point of the spectrum) times.
template <class FactorAt, class StartAt>
LUTSMITH_DEVICE void multiply(const Block &block, Rows rows, FactorAt factorAt,
                              StartAt startAt) {
  constexpr bool hasFactors = !std::is_same_v<FactorAt, NoFactors>;
  constexpr uint32_t most = hasFactors ? Rows::maxMatrices : 1;
  uint32_t columns = block.columns(), sliceLog = log2Of(block.slice());
  // A thread takes all columns of its point, unless that leaves others idle.
  uint32_t sharers = min(max(blockDim.x >> sliceLog, 1u), columns);
  forEach(sharers << sliceLog, [&](uint32_t i) {
    uint32_t point = i & (block.slice() - 1);
    Complex factors[most] = {};
    if constexpr (hasFactors)
#pragma unroll
      for (uint32_t matrix = 0; matrix < most; ++matrix)
        if (matrix < rows.matrices)
          factors[matrix] = factorAt(matrix, block.firstPoint() + point);
    for (uint32_t column = i >> sliceLog; column < columns; column += sharers) {
      Matrix entries =
          rows.first + (column * block.points() + block.firstPoint() + point);
      Complex sum = startAt(column, point);
// Eight loads are in flight.
#pragma unroll(8 / most)
      for (uint32_t row = 0; row < rows.count; ++row) {
        Complex loaded[most] = {}, entry{};
#pragma unroll
        for (uint32_t matrix = 0; matrix < most; ++matrix)
          if (matrix < rows.matrices)
            loaded[matrix] = streamed(entries + matrix * rows.stride);
#pragma unroll
        for (uint32_t matrix = 0; matrix < most; ++matrix)
          entry = hasFactors
                      ? multiplyAdd(factors[matrix], loaded[matrix], entry)
                      : loaded[matrix];
        sum = multiplyAdd(entry, pointAt(block, columns + row, point), sum);
        entries += columns * block.points();
      }
      pointAt(block, column, point) = sum;
    }
  });
}

/// Transforms the digits of `count` rows, from `firstRow` on, of the
/// polynomials whose words `wordAt` gives.
template <class WordAt>
LUTSMITH_DEVICE void transformDigits(const Block &block, WordAt wordAt,
                                     Gadget gadget, uint32_t firstRow,
                                     uint32_t count) {
  // Ties go away from zero, as on the CPU, so that they add no bias.
  uint64_t breaksTies = gadget.baseLog * gadget.levels < 64;
  forEachOctet(block, count, [&](uint32_t row, uint32_t first) {
    uint32_t start = (firstRow + row) / gadget.levels * block.size,
             level = (firstRow + row) % gadget.levels;
    scatter(block, block.columns() + row, first,
            octetOf(block, first, [&](uint32_t power) {
              uint64_t word = wordAt(start + power);
              return double(digitOf(word - (word >> 63 & breaksTies),
                                    gadget.baseLog, level));
            }));
  });
  splitSlices(block, block.columns(), count);
}

/// Calls use(i, word) for each word of the sum, and ends with a barrier.
template <class Use> LUTSMITH_DEVICE void readSum(const Block &block, Use use) {
  joinSlices(block, block.columns());
  forEachOctet(block, block.columns(), [&](uint32_t column, uint32_t first) {
    Octet octet = gather(block, column, first);
    forEachIn(octet, block, first, [&](uint32_t power, double turns) {
      use(column * block.size + power,
          uint64_t(__double2ll_rn((turns - rint(turns)) * 0x1p63)) << 1);
    });
  });
  block.syncTeam();
}

/// A sum of products, each in as many rounds as the room for digits requires.
class ProductSum {
public:
  LUTSMITH_DEVICE explicit ProductSum(const Block &block) : block(block) {}

  /// For the polynomials whose words `wordAt` gives. Several matrices lie end
  /// to end, and need factors.
  template <class WordAt, class FactorAt = NoFactors>
  LUTSMITH_DEVICE void add(uint32_t inputs, WordAt wordAt, Gadget gadget,
                           Matrix matrix, uint32_t matrices = 1,
                           FactorAt factorAt = {}) {
    uint32_t rows = inputs * gadget.levels,
             most = block.spectra - block.columns();
    for (uint32_t first = 0; first < rows; first += most) {
      // The team may still be reading the last digits.
      if (!isEmpty)
        block.syncTeam();
      uint32_t count = min(rows - first, most);
      transformDigits(block, wordAt, gadget, first, count);
      addRows({matrix + first * block.columns() * block.points(), count,
               matrices, block.matrixSize(inputs, gadget)},
              factorAt);
    }
  }

  template <class Use> LUTSMITH_DEVICE void finish(Use use) const {
    readSum(block, use);
  }

private:
  template <class FactorAt>
  LUTSMITH_DEVICE void addRows(Rows rows, FactorAt factorAt) {
    for (uint32_t done = 0; done < rows.matrices; done += Rows::maxMatrices) {
      addSome({rows.first + done * rows.stride, rows.count,
               rows.matrices - done, rows.stride},
              [&](uint32_t matrix, uint32_t point) {
                return factorAt(done + matrix, point);
              });
    }
  }
  LUTSMITH_DEVICE void addRows(Rows rows, NoFactors none) {
    addSome(rows, none);
  }

  template <class FactorAt>
  LUTSMITH_DEVICE void addSome(Rows rows, FactorAt factorAt) {
    multiply(block, rows, factorAt, [&](uint32_t column, uint32_t point) {
      return isEmpty ? Complex{} : pointAt(block, column, point);
    });
    isEmpty = false;
  }

  const Block &block;
  bool isEmpty = true;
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
