// Every build of the kernels against exact arithmetic.
#include "tests/runtime/crypto/Support.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

namespace lutsmith::crypto {
namespace {

using simd::Shape;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Kernel : public testing::TestWithParam<const simd::Kernels *> {};

INSTANTIATE_TEST_SUITE_P(All, Kernel, testing::ValuesIn(testedKernels()),
                         [](const auto &info) { return info.param->name; });

/// A matrix, both plain and in Fourier form.
struct Matrix {
  /// entry(row, column) gives each polynomial.
  template <class Entry>
  Matrix(const simd::Kernels &kernels, size_t size, Shape shape, Entry entry)
      : transform(kernels, size), shape(shape),
        fourier(transform.matrixSize(shape)),
        scratch(transform.scratchSize(shape)) {
    for (size_t row = 0; row < shape.inputs * shape.levels; ++row)
      for (size_t column = 0; column < shape.outputs; ++column)
        transform.setEntry(shape, fourier.data(), row, column,
                           entries.emplace_back(entry(row, column)).data(),
                           scratch.data());
  }

  template <class Word> void multiply(simd::Product<Word> product) {
    product.shape = shape;
    product.matrix = fourier.data();
    transform.multiply(product, scratch.data());
  }

  simd::Transform transform;
  Shape shape;
  Array<double> fourier, scratch;
  std::vector<Words> entries;
};

/// Multiplies random digits, rotated by `shift`, by a matrix whose entries have
/// `terms` small coefficients, so that the rounded result is exact.
template <class Word>
void expectExactProduct(const simd::Kernels &kernels, size_t size, Shape shape,
                        size_t shift, size_t terms) {
  constexpr int wordBits = 8 * sizeof(Word);
  Matrix matrix(kernels, size, shape, [&](size_t, size_t) {
    Words entry(size);
    for (uint64_t draw : randomWords(terms))
      entry[draw % size] = ((draw >> 58) - 32) << (64 - wordBits);
    return entry;
  });

  std::vector<Word> source(shape.inputs * size), subtrahend, base, out;
  for (uint64_t draw : randomWords(source.size()))
    subtrahend.push_back(static_cast<Word>(draw));
  Words expected = randomWords(shape.outputs * size);
  for (uint64_t &word : expected) {
    base.push_back(static_cast<Word>(word));
    word <<= 64 - wordBits;
  }
  for (size_t input = 0; input < shape.inputs; ++input) {
    std::vector<Word> difference(size);
    for (size_t level = 0; level < shape.levels; ++level) {
      // Digits of B/2 have two recodings, so these stop short of it.
      Words digits = randomWords(size);
      uint64_t half = uint64_t{1} << (shape.baseLog - 1);
      for (size_t i = 0; i < size; ++i) {
        digits[i] = digits[i] % (2 * half - 1) - (half - 1);
        difference[i] += digits[i] << (wordBits - shape.baseLog * (level + 1));
      }
      size_t row = input * shape.levels + level;
      for (size_t column = 0; column < shape.outputs; ++column)
        addProduct(Glwe(expected).subspan(column * size, size),
                   matrix.entries[row * shape.outputs + column], digits);
    }
    for (size_t i = 0; i < size; ++i) {
      size_t to = (i + shift) % size;
      Word word = difference[to] + subtrahend[input * size + to];
      source[input * size + i] = (i + shift) / size % 2 ? -word : word;
    }
  }

  out.resize(base.size());
  matrix.multiply<Word>({{},
                         nullptr,
                         out.data(),
                         base.data(),
                         source.data(),
                         subtrahend.data(),
                         shift});
  size_t wrong = 0;
  for (size_t i = 0; i < out.size(); ++i)
    wrong += out[i] != expected[i] >> (64 - wordBits);
  EXPECT_EQ(wrong, 0u) << wordBits << "-bit words, N = " << size << ", "
                       << shape.inputs << " inputs, gadget " << shape.baseLog
                       << " x " << shape.levels << ", shift " << shift;
}

/// Two threads each compute a half, and one computes both if the other is late.
TEST_P(Kernel, TakesAStepOfABlockWholeOrInHalves) {
  constexpr size_t size = 512, half = size / 2;
  constexpr uint32_t exponents[1][simd::maxBlockBits] = {{5, 1000, 512, 0}};
  constexpr Shape ggsw{2, 2, 12, 2};
  Matrix bits(*GetParam(), size, {4 * ggsw.inputs, 2, 12, 2},
              [](size_t, size_t) { return randomWords(size); });
  const simd::Transform &transform = bits.transform;
  size_t room = ggsw.levels * transform.spectrumSize();
  Words start = randomWords(2 * size);
  for (uint32_t maskWidth : {48, 56, 64}) {
    simd::BlockShape block{ggsw, 4, maskWidth};
    Array<double> matrices(transform.blockSize(block));
    transform.arrangeBlock(block, matrices.data(), bits.fourier.data(), 4);
    // Each turn is the first half that it computes, and how many.
    auto after = [&](std::vector<std::pair<uint32_t, uint32_t>> turns) {
      Array<double> accumulator(2 * room);
      for (size_t i : {0, 1})
        transform.openPolynomial(&accumulator[i * room], &start[i * size]);
      simd::BlockStep step{block, matrices.data(), accumulator.data(), 1,
                           exponents};
      Array<double> scratch(transform.scratchSize(step));
      for (auto turn : turns) {
        std::tie(step.firstHalf, step.halves) = turn;
        transform.stepBlock(step, scratch.data());
        step.hasDigits = true;
      }
      std::vector<std::vector<double>> halves;
      for (size_t at : {size_t{0}, half, room, room + half})
        halves.emplace_back(&accumulator[at], &accumulator[at + half]);
      return halves;
    };
    auto whole = after({{0, 2}});
    for (uint32_t side : {0, 1}) {
      EXPECT_EQ(after({{side, 1}, {1 - side, 1}}), whole);
      auto one = after({{side, 1}});
      for (size_t i = 0; i < whole.size(); ++i)
        EXPECT_EQ(one[i] == whole[i], i % 2 == side);
    }
  }
}

TEST_P(Kernel, MultipliesExactlyAtEverySize) {
  for (size_t size = model::minPolynomialSize; size <= model::maxPolynomialSize;
       size *= 2) {
    size_t terms = size <= 2048 ? size : 8;
    expectExactProduct<uint32_t>(*GetParam(), size, {2, 2, 23, 1}, 77, terms);
    expectExactProduct<uint64_t>(*GetParam(), size, {1, 2, 17, 3}, size + 3,
                                 terms);
  }
}

TEST_P(Kernel, MultipliesExactlyInEveryShape) {
  for (Shape shape : {Shape{1, 1, 30, 1}, Shape{4, 4, 16, 2}, Shape{3, 1, 8, 4},
                      Shape{9, 9, 15, 2}, Shape{1, 3, 10, 3}}) {
    expectExactProduct<uint32_t>(*GetParam(), 256, shape, 5, 16);
    expectExactProduct<uint64_t>(*GetParam(), 256, shape, 5, 16);
  }
  for (Shape shape :
       {Shape{2, 3, 8, 8}, Shape{8, 9, 30, 2}, Shape{1, 2, 2, 32}})
    expectExactProduct<uint64_t>(*GetParam(), 256, shape, 300, 16);
}

TEST_P(Kernel, RotatesByEveryShift) {
  for (size_t shift = 0; shift < 512; ++shift) {
    expectExactProduct<uint32_t>(*GetParam(), 256, {1, 1, 20, 1}, shift, 2);
    expectExactProduct<uint64_t>(*GetParam(), 256, {1, 1, 20, 2}, shift, 2);
  }
}

/// Recomposes the digits of a ramp through every pattern of `bits` + 2 bits.
template <class Word>
void expectUnbiasedRounding(const simd::Kernels &kernels, Shape shape) {
  constexpr size_t size = 1024;
  int dropped = 8 * sizeof(Word) - shape.baseLog * shape.levels;
  Matrix recompose(kernels, size, shape, [&](size_t level, size_t) {
    Words entry(size);
    entry[0] = phaseOf(1, shape.baseLog * (level + 1));
    return entry;
  });
  // Each pattern of the two dropped bits and the one above, in every lane.
  std::vector<Word> source, zeros(size), out(size);
  for (uint64_t draw : randomWords(size))
    source.push_back(static_cast<Word>(draw << 3 | source.size() / 16 % 8)
                     << (dropped - 2));
  recompose.multiply<Word>(
      {{}, nullptr, out.data(), zeros.data(), source.data()});
  int64_t bias = 0;
  for (size_t i = 0; i < size; ++i) {
    int64_t error = static_cast<std::make_signed_t<Word>>(out[i] - source[i]);
    ASSERT_LE(std::abs(error), 1 << (dropped - 1));
    bias += error;
  }
  EXPECT_EQ(bias, 0);
}

TEST_P(Kernel, NarrowWordsRoundWithoutBias) {
  expectUnbiasedRounding<uint32_t>(*GetParam(), {1, 1, 15, 2});
  expectUnbiasedRounding<uint32_t>(*GetParam(), {1, 1, 10, 3});
  expectUnbiasedRounding<uint32_t>(*GetParam(), {1, 1, 30, 1});
}

/// Of every pattern of three 3-bit fields and the bit below them, plus `rest`.
Words digitsOfPatterns(const simd::Kernels &kernels, uint64_t rest) {
  constexpr size_t size = 1024;
  Matrix separate(kernels, size, {1, 3, 3, 3}, [](size_t row, size_t column) {
    Words entry(size);
    entry[0] = row == column;
    return entry;
  });
  Words source, digits(3 * size);
  for (uint64_t pattern = 0; pattern < size; ++pattern)
    source.push_back(phaseOf(pattern, 10) + rest);
  separate.multiply<uint64_t>(
      {{}, nullptr, digits.data(), digits.data(), source.data()});
  return digits;
}

TEST_P(Kernel, DigitsAreBalanced) {
  Words digits = digitsOfPatterns(*GetParam(), 1);
  size_t size = digits.size() / 3;
  for (size_t level = 0; level < 3; ++level) {
    auto own = Glwe(digits).subspan(level * size, size);
    EXPECT_EQ(std::reduce(own.begin(), own.end()), 0u);
    EXPECT_EQ(std::inner_product(own.begin(), own.end(), own.begin(), 0ul),
              size * (8 * 8 + 2) / 12);
  }
  for (size_t i = 0; i < size; ++i)
    EXPECT_EQ((digits[i] * 64 + digits[size + i] * 8 + digits[2 * size + i]) %
                  512,
              (i + 1) / 2 % 512);
}

TEST_P(Kernel, TiesInWideWordsHaveBalancedDigits) {
  Words digits = digitsOfPatterns(*GetParam(), 0);
  size_t size = digits.size() / 3;
  for (size_t at = 0; at < digits.size(); at += size)
    for (size_t i = 1; i < size / 2; ++i)
      ASSERT_EQ(digits[at + i], -digits[at + size - i]) << at << " " << i;
}

TEST_P(Kernel, MultiplyAddsWordsOfAnyLengthAndAlignment) {
  for (size_t size : {0, 1, 7, 8, 9, 2049}) {
    Words sum = randomWords(size + 2), term = randomWords(size + 2);
    Words expected = sum;
    for (size_t i = 1; i <= size; ++i)
      expected[i] += term[0] * term[i];
    GetParam()->multiplyAdd(&sum[1], &term[1], term[0], size);
    EXPECT_EQ(sum, expected);
  }
}

TEST_P(Kernel, SubtractsAnyNumberOfRows) {
  constexpr size_t size = 48;
  Words draws = randomWords(size * simd::maxRows);
  std::vector<uint32_t> words(draws.begin(), draws.end());
  for (size_t count = 0; count <= simd::maxRows; ++count) {
    std::vector<uint32_t> sum(size, 7), expected = sum;
    simd::WeightedRows rows{.count = count, .upcoming = words.data()};
    for (size_t r = 0; r < count; ++r) {
      rows.rows[r] = &words[r * size];
      rows.weights[r] = static_cast<uint32_t>(draws[r] >> 32);
      for (size_t i = 0; i < size; ++i)
        expected[i] -= rows.weights[r] * rows.rows[r][i];
    }
    GetParam()->subtractRows(sum.data(), rows, size);
    EXPECT_EQ(sum, expected);
  }
}

TEST(Dispatch, ChoosesByNameOrElseTheFastest) {
  EXPECT_EQ(&simd::kernelsNamed(""), simd::supportedKernels().back());
  for (const simd::Kernels *kernels : simd::supportedKernels())
    EXPECT_EQ(&simd::kernelsNamed(kernels->name), kernels);
}

TEST(Dispatch, RefusesUnknownAndUnsupportedNames) {
  auto onlyPortable = simd::supportedKernels().first(1);
  EXPECT_THAT([&] { simd::kernelsNamed("sse9", onlyPortable); },
              ThrowsMessage<std::invalid_argument>(
                  HasSubstr("'sse9', which names no instruction set")));
  EXPECT_THAT([&] { simd::kernelsNamed("avx512", onlyPortable); },
              ThrowsMessage<std::invalid_argument>(
                  HasSubstr("'avx512', which this CPU does not support; unset "
                            "it, or choose from: portable")));
}

} // namespace
} // namespace lutsmith::crypto
