// Products of a key's matrices by the digits of polynomials. The first spectra
// of a team's room hold the sum, and the others hold digits, one for each row.
#pragma once

#include "runtime/backends/cuda/kernels/Fourier.h"

#include <type_traits>

namespace lutsmith::cuda {

/// Some rows of one or more matrices, which are `stride` apart.
struct Rows {
  /// As many as a thread keeps the factors of in registers.
  static constexpr uint32_t maxMatrices = 4;

  Matrix first;
  uint32_t count, matrices, stride;
};

/// Stands for the factors of a single matrix that has none.
struct NoFactors {};
template <class FactorAt>
constexpr bool hasFactors = !std::is_same_v<FactorAt, NoFactors>;

/// Keys are read once, so they bypass the first-level cache.
LUTSMITH_DEVICE Complex streamed(const Complex *entry) {
  double2 parts = __ldcg(reinterpret_cast<const double2 *>(entry));
  return {parts.x, parts.y};
}

/// Starts the block's slices of some rows on their way to the second-level
/// cache. A lone team would otherwise wait for the GPU's main memory.
LUTSMITH_DEVICE void prefetch(const Block &block, Matrix first,
                              uint32_t spectra) {
  constexpr uint32_t pointsPerLine = 8;
  uint32_t linesLog = log2Of(block.slice() / pointsPerLine);
  forEach(spectra << linesLog, [&](uint32_t i) {
    [[maybe_unused]] Matrix line =
        first + ((i >> linesLog) * block.points() + block.firstPoint() +
                 (i * pointsPerLine & (block.slice() - 1)));
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L2 [%0];" ::"l"(line));
#endif
  });
}

/// `multiply`, for a known number of matrices.
template <uint32_t Matrices, class FactorAt, class StartAt>
LUTSMITH_DEVICE void multiplyBy(const Block &block, Rows rows,
                                FactorAt factorAt, StartAt startAt) {
  uint32_t columns = block.columns(), sliceLog = log2Of(block.slice());
  // A thread takes all columns of its point, unless that leaves others idle.
  uint32_t sharers = min(max(blockDim.x >> sliceLog, 1u), columns);
  forEach(sharers << sliceLog, [&](uint32_t i) {
    uint32_t point = i & (block.slice() - 1);
    [[maybe_unused]] Complex factors[Matrices];
    if constexpr (hasFactors<FactorAt>)
      for (uint32_t matrix = 0; matrix < Matrices; ++matrix)
        factors[matrix] = factorAt(matrix, block.firstPoint() + point);
    for (uint32_t column = i >> sliceLog; column < columns; column += sharers) {
      Matrix entries =
          rows.first + (column * block.points() + block.firstPoint() + point);
      Complex sum{};
      // With no branch among them, so many rows are loaded at once.
      constexpr uint32_t together = 8 / Matrices;
      for (uint32_t first = 0; first < rows.count; first += together) {
        Complex loaded[together][Matrices];
        for (uint32_t row = 0; row < together;
             ++row, entries += columns * block.points())
          for (uint32_t matrix = 0; matrix < Matrices; ++matrix)
            loaded[row][matrix] = row == 0 || first + row < rows.count
                                      ? streamed(entries + matrix * rows.stride)
                                      : Complex{};
        for (uint32_t row = 0; row < together; ++row) {
          Complex entry = loaded[row][0];
          if constexpr (hasFactors<FactorAt>) {
            entry = entry * factors[0];
            for (uint32_t matrix = 1; matrix < Matrices; ++matrix)
              entry = multiplyAdd(factors[matrix], loaded[row][matrix], entry);
          }
          sum = multiplyAdd(
              entry,
              pointAt(block, columns + min(first + row, rows.count - 1), point),
              sum);
        }
      }
      pointAt(block, column, point) = sum + startAt(column, point);
    }
  });
}

/// Sets each column of the sum to startAt(column, point), plus the digits times
/// the rows. Each matrix counts factorAt(matrix, point of the spectrum) times.
template <uint32_t Most = Rows::maxMatrices, class FactorAt, class StartAt>
LUTSMITH_DEVICE void multiply(const Block &block, Rows rows, FactorAt factorAt,
                              StartAt startAt) {
  if constexpr (Most == 1)
    multiplyBy<1>(block, rows, factorAt, startAt);
  else if (rows.matrices >= Most)
    multiplyBy<Most>(block, rows, factorAt, startAt);
  else
    multiply<Most - 1>(block, rows, factorAt, startAt);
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

/// Sets out[i] to that word of the sum, plus addendAt(i), which may read it. It
/// ends with a barrier.
template <class AddendAt>
LUTSMITH_DEVICE void writeSum(const Block &block, Words out,
                              AddendAt addendAt) {
  joinSlices(block, block.columns());
  forEachOctet(block, block.columns(), [&](uint32_t column, uint32_t first) {
    Octet octet = gather(block, column, first);
    // A load would wait for any store before it.
    uint64_t words[2 * Octet::size], *word = words;
    forEachIn(octet, block, first, [&](uint32_t power, double turns) {
      *word++ = addendAt(column * block.size + power) +
                (uint64_t(__double2ll_rn((turns - rint(turns)) * 0x1p63)) << 1);
    });
    word = words;
    forEachIn(octet, block, first, [&](uint32_t power, double) {
      out[column * block.size + power] = *word++;
    });
  });
  block.syncTeam();
}

LUTSMITH_DEVICE uint64_t noAddend(uint32_t) { return 0; }

/// Makes a sum of products, each in as many rounds as the room for digits
/// requires.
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

private:
  template <class FactorAt>
  LUTSMITH_DEVICE void addRows(Rows rows, FactorAt factorAt) {
    auto sumAt = [&](uint32_t column, uint32_t point) {
      return isEmpty ? Complex{} : pointAt(block, column, point);
    };
    for (uint32_t done = 0; done < rows.matrices; done += Rows::maxMatrices) {
      if constexpr (hasFactors<FactorAt>)
        multiply(
            block,
            {rows.first + done * rows.stride, rows.count, rows.matrices - done,
             rows.stride},
            [&](uint32_t matrix, uint32_t point) {
              return factorAt(done + matrix, point);
            },
            sumAt);
      else
        multiplyBy<1>(block, rows, factorAt, sumAt);
      isEmpty = false;
    }
  }

  const Block &block;
  bool isEmpty = true;
};

/// Writes a Glwe's image under X -> X^g, switched back to the key, plus the
/// addends. It takes g's inverse.
template <class WordAt, class AddendAt>
LUTSMITH_DEVICE void applyAutomorphism(const Block &block, Words out,
                                       WordAt wordAt, uint32_t inverse,
                                       Gadget gadget, Matrix key,
                                       AddendAt addendAt) {
  auto image = [&](uint32_t i) {
    return block.coefficient(wordAt, i, (i & (block.size - 1)) * inverse);
  };
  ProductSum(block).add(block.masks, image, gadget, key);
  writeSum(block, out, [&](uint32_t i) {
    return addendAt(i) + (i < block.maskWords() ? 0 : image(i));
  });
}

} // namespace lutsmith::cuda
