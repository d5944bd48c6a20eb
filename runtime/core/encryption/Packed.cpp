#include "runtime/core/encryption/Packed.h"

#include "runtime/core/arithmetic/Linear.h"
#include "runtime/core/arithmetic/SecretProduct.h"
#include "runtime/model/Noise.h"
#include "runtime/platform/Parallel.h"

#include <algorithm>

namespace lutsmith::crypto {
namespace {

/// Removes the lowest limb of a word, and returns it as a signed number.
uint64_t takeLimb(uint64_t &word) {
  uint64_t limb = static_cast<int16_t>(word);
  word = static_cast<int64_t>(word - limb) >> PackedMasks::limbBits;
  return limb;
}

} // namespace

void PackedLwes::expand(Lwe out, size_t index) const {
  auto block = Array<uint64_t>::zeros(glweSize(ring));
  Generator(seed, index / ring.polynomialSize)
      .fill(std::span(block).first(ring.lweDimension()));
  sampleExtract(out, block, index % ring.polynomialSize, ring);
  out.back() = bodies[index];
}

PackedLwes encryptPacked(const SecretKey &secret,
                         std::span<const uint64_t> phases) {
  model::Ring ring = secret.parameters().ring;
  size_t size = ring.polynomialSize;
  PackedLwes result{{Seed::fresh(), {}}, ring};
  result.bodies.reserve(phases.size());
  SecretProduct product(secret);
  Generator noise(Seed::fresh(), 0);
  Array<uint64_t> mask(ring.lweDimension());
  for (size_t first = 0; first < phases.size(); first += size) {
    // Until it is complete, a body shows its phase.
    auto body = SecretArray<uint64_t>::zeros(size);
    size_t count = std::min(size, phases.size() - first);
    std::copy_n(&phases[first], count, body.begin());
    noise.addNoise(body, model::freshVariance(ring), model::modulusLog);
    Generator(result.seed, first / size).fill(std::span(mask));
    product.addTo(body, mask);
    result.bodies.insert(result.bodies.end(), body.begin(),
                         body.begin() + count);
  }
  return result;
}

PackedMasks::PackedMasks(const PackedLwes &lwes, const EvaluationKeys &keys,
                         Workspace &workspace)
    : keys(keys) {
  size_t size = ring.polynomialSize,
         blocks = divideUp(lwes.bodies.size(), size);
  size_t matrixSize = keys.transform.matrixSize(shape);
  spectra = Array<double>(blocks * matrixSize);
  Array<uint64_t> mask(ring.lweDimension()), limb(ring.lweDimension());
  for (size_t block = 0; block < blocks; ++block) {
    Generator(lwes.seed, block).fill(std::span(mask));
    for (size_t column = 0; column < shape.outputs;) {
      std::transform(mask.begin(), mask.end(), limb.begin(), takeLimb);
      for (size_t at = 0; at < limb.size(); at += size)
        keys.transform.setEntry(shape, &spectra[block * matrixSize], 0,
                                column++, &limb[at],
                                workspace.scratchFor(shape, keys));
    }
  }
}

PackedMasks::Sum::Sum(const PackedMasks &masks, Workspace &workspace)
    : masks(masks), workspace(workspace),
      weights(Array<uint64_t>::zeros(masks.ring.polynomialSize)),
      total(Array<uint64_t>::zeros(glweSize(masks.ring))) {}

/// X^-i brings coefficient i to the place that `finish` reads.
void PackedMasks::Sum::add(size_t index, int64_t weight) {
  size_t size = weights.size(), place = index & (size - 1);
  if (index - place != block * size) {
    multiplyBlock();
    block = index / size;
  }
  if (place == 0)
    weights[0] += weight;
  else
    weights[size - place] -= weight;
}

void PackedMasks::Sum::multiplyBlock() {
  const EvaluationKeys &keys = masks.keys;
  size_t dimension = masks.ring.lweDimension();
  const double *matrix =
      &masks.spectra[block * keys.transform.matrixSize(masks.shape)];
  std::span source = workspace.temporary.take(weights.size());
  std::span products = workspace.glwes.take(limbs * dimension);
  auto isLeft = [&] { return std::ranges::any_of(weights, std::identity()); };
  for (uint32_t shift = 0; shift < model::modulusLog && isLeft();
       shift += limbBits) {
    // The kernel takes the top of each word. A last bit of one keeps it from
    // breaking ties.
    for (size_t i = 0; i < source.size(); ++i)
      source[i] = takeLimb(weights[i]) << (model::modulusLog - limbBits) | 1;
    std::ranges::fill(products, 0);
    workspace.multiply(
        {masks.shape, matrix, products.data(), products.data(), source.data()},
        keys);
    for (uint32_t limb = 0; shift + limb * limbBits < model::modulusLog; ++limb)
      multiplyAdd(std::span(total).first(dimension),
                  products.subspan(limb * dimension, dimension),
                  uint64_t{1} << (shift + limb * limbBits));
  }
  std::ranges::fill(weights, 0);
}

void PackedMasks::Sum::finish(std::span<uint64_t> mask) {
  multiplyBlock();
  Lwe extracted = workspace.temporary.take(lweSize(masks.ring));
  sampleExtract(extracted, total, 0, masks.ring);
  std::copy_n(extracted.begin(), mask.size(), mask.begin());
}

} // namespace lutsmith::crypto
