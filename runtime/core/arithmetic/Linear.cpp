#include "runtime/core/arithmetic/Linear.h"

#include <algorithm>
#include <cassert>

namespace lutsmith::crypto {

void multiplyAdd(std::span<uint64_t> sum, std::span<const uint64_t> term,
                 int64_t weight, const simd::Kernels &kernels) {
  assert(sum.size() == term.size());
  kernels.multiplyAdd(sum.data(), term.data(), static_cast<uint64_t>(weight),
                      sum.size());
}

void rotate(Glwe out, ConstGlwe in, size_t exponent, model::Ring ring) {
  assert(out.size() == in.size());
  for (size_t start = 0; start < in.size(); start += ring.polynomialSize)
    rotatePolynomial(&out[start], &in[start], exponent, ring.polynomialSize);
}

void sampleExtract(Lwe out, ConstGlwe in, size_t position, model::Ring ring) {
  assert(out.size() == lweSize(ring) && in.size() == glweSize(ring));
  size_t size = ring.polynomialSize, dimension = ring.lweDimension();
  for (size_t start = 0; start < dimension; start += size) {
    // Mask word j is the coefficient of X^(position - j).
    rotatePolynomial(&out[start], &in[start], size - 1 - position, size);
    std::reverse(&out[start], &out[start + size]);
  }
  uint64_t body = in[dimension + position % size];
  out.back() = position & size ? -body : body;
}

void embed(Glwe out, ConstLwe in, model::Ring ring) {
  size_t size = ring.polynomialSize, dimension = ring.lweDimension();
  for (size_t at = 0; at < dimension; at += size) {
    out[at] = in[at];
    for (size_t i = 1; i < size; ++i)
      out[at + i] = -in[at + size - i];
  }
  std::ranges::fill(out.last(size), 0);
  out[dimension] = in[dimension];
}

} // namespace lutsmith::crypto
