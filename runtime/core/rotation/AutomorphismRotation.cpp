// The blind rotation of Lee, Micciancio, Kim, Choi, Deryabin, Eom and Yoo,
// "Efficient FHEW Bootstrapping with Small Evaluation Keys, and Applications to
// Threshold Homomorphic Encryption".
//
// A product by X^s becomes one by X^(as) if the automorphisms that follow it
// compose to X -> X^a. Every odd a is ±5^log, so the key bits go in falling
// order of their logarithms, from N/2 to 0. Both ends stand for the identity,
// which leaves the table as it was.
#include "runtime/core/rotation/Rotation.h"

#include "runtime/core/arithmetic/Linear.h"
#include "runtime/model/Rotating.h"

#include <algorithm>
#include <numeric>

namespace lutsmith::crypto {
namespace {

class Rotator : RotationContext {
public:
  explicit Rotator(const RotationContext &context) : RotationContext(context) {}

  void run(Rotation rotation) {
    size_t size = ring.polynomialSize;
    std::span<uint32_t> both = workspace.order.take(size + key.dimension);
    std::span<uint32_t> codes = both.first(size), bits = both.subspan(size);
    writeCodes(codes);
    auto codeOf = [&](uint32_t bit) {
      return codes[rotation.exponents[bit] / 2];
    };
    std::iota(bits.begin(), bits.end(), 0);
    std::ranges::sort(bits, std::greater(), codeOf);

    start(accumulator, rotation);
    std::fill_n(zero, words, 0);
    for (uint32_t bit : bits) {
      if (rotation.exponents[bit] == 0)
        continue;
      const double *ggsw = matrices + bit * matrixSize;
      moveTo(codeOf(bit), {ggsw, matrixSize});
      transform.multiply(
          simd::Product<uint64_t>{shape, ggsw, accumulator, zero, accumulator},
          scratch);
    }
    moveTo(0, {});
    finish(rotation, accumulator);
  }

private:
  void moveTo(uint32_t code, std::span<const double> upcoming) {
    uint32_t window = model::automorphismWindow(ring, key);
    uint32_t gap = remaining / 2 - code / 2;
    for (; gap > window; gap -= window)
      apply(2 * window, {});
    if (code != remaining)
      apply(2 * gap + (code + remaining) % 2, upcoming);
    remaining = code;
  }

  /// Substitutes in the accumulator, and switches it back to the key.
  void apply(uint32_t code, std::span<const double> upcoming) const {
    size_t size = ring.polynomialSize, masks = words - size;
    size_t exponent = exponentOfCode(code, ring);
    for (size_t at = 0; at < words; at += size)
      keys.transform.kernels().substitute(image + at, accumulator + at,
                                          exponent, size);
    std::fill_n(accumulator, masks, 0);
    std::copy_n(image + masks, size, accumulator + masks);
    simd::Shape ofMasks = maskShape(ring, key.rotation);
    const double *matrix = matrices + key.dimension * matrixSize +
                           (code - 1) * transform.matrixSize(ofMasks);
    simd::Product<uint64_t> product{ofMasks, matrix, accumulator, accumulator,
                                    image};
    fetchShare(product, upcoming, 0, 1);
    transform.multiply(product, scratch);
  }

  uint64_t *accumulator = accumulators<uint64_t>(3);
  uint64_t *image = accumulator + words, *zero = image + words;
  /// The code of what the automorphisms yet to come compose to.
  uint32_t remaining = ring.polynomialSize;
};

} // namespace

void rotateByAutomorphisms(Rotation rotation, const RotationContext &context) {
  Rotator(context).run(rotation);
}

} // namespace lutsmith::crypto
