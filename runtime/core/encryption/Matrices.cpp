#include "runtime/core/encryption/Matrices.h"

#include "runtime/core/entities/KeyLayout.h"
#include "runtime/model/Cost.h"
#include "runtime/model/Noise.h"

#include <algorithm>
#include <cassert>

namespace lutsmith::crypto {

void writeGgswMessage(std::span<uint64_t> message, size_t input, uint64_t bit,
                      const SecretKey &secret) {
  if (input == secret.parameters().ring.glweDimension)
    message[0] = bit;
  else
    for (size_t i = 0; i < message.size(); ++i)
      message[i] = -bit * secret.ringKey()[input * message.size() + i];
}

void encryptMatrix(std::span<uint64_t> bodies, simd::Shape shape,
                   const MatrixMessage &writeMessage, model::Ring ring,
                   const SecretProduct &secretProduct, Generator &masks,
                   Generator &noise) {
  size_t size = ring.polynomialSize;
  noise.addNoise(bodies, model::freshVariance(ring), model::modulusLog);
  Array<uint64_t> mask(ring.lweDimension());
  SecretArray<uint64_t> message(size);
  for (size_t input = 0; input < shape.inputs; ++input) {
    std::ranges::fill(message, 0);
    writeMessage(message, input);
    for (size_t level = 0; level < shape.levels; ++level) {
      auto body = bodies.subspan((input * shape.levels + level) * size, size);
      masks.fill(std::span<uint64_t>(mask));
      secretProduct.addTo(body, mask);
      uint64_t power = gadgetPower(shape.baseLog, level);
      for (size_t i = 0; i < size; ++i)
        body[i] += message[i] * power;
    }
  }
}

void restoreMasks(std::span<uint64_t> rows, std::span<const uint64_t> bodies,
                  Generator &masks, model::Ring ring) {
  uint64_t *row = rows.data();
  for (size_t at = 0; at < bodies.size(); at += ring.polynomialSize) {
    masks.fill(std::span(row, ring.lweDimension()));
    row = std::copy_n(&bodies[at], ring.polynomialSize,
                      row + ring.lweDimension());
  }
}

Array<uint64_t> expandMatrix(double *matrix, simd::Shape shape,
                             std::span<const uint64_t> bodies, Generator &masks,
                             const EvaluationKeys &keys) {
  size_t size = keys.parameters.ring.polynomialSize;
  Array<uint64_t> glwe(glweSize(keys.parameters.ring));
  Array<double> scratch(keys.transform.scratchSize(shape));
  for (size_t row = 0; row * size < bodies.size(); ++row) {
    restoreMasks(glwe, bodies.subspan(row * size, size), masks,
                 keys.parameters.ring);
    for (size_t column = 0; column < shape.outputs; ++column)
      keys.transform.setEntry(shape, matrix, row, column, &glwe[column * size],
                              scratch.data());
  }
  return glwe;
}

static size_t bodyWords(const model::Parameters &parameters) {
  return model::directSelectorBytes(parameters.ring,
                                    parameters.selectors->gadget)
      .words();
}

static SeededSelectors encryptPackedSelectors(const SecretKey &secret,
                                              std::span<const uint64_t> bits) {
  model::Ring ring = secret.parameters().ring;
  const model::Selectors &selectors = *secret.parameters().selectors;
  uint32_t placesLog = selectors.packedLog();
  SeededSelectors result{Seed::fresh(), {}};
  SecretProduct secretProduct(secret);
  Generator noise(Seed::fresh(), 0);
  Array<uint64_t> mask(ring.lweDimension());
  for (size_t number = 0; !bits.empty(); ++number) {
    // Until it is complete, a body shows its bits.
    auto body = SecretArray<uint64_t>::zeros(ring.polynomialSize);
    size_t count = std::min<size_t>(selectors.packed, bits.size()), place = 0;
    for (uint64_t bit : bits.first(count))
      for (size_t level = 0; level < selectors.gadget.levels; ++level)
        body[place++ * ring.polynomialSize >> placesLog] =
            bit * (gadgetPower(selectors.gadget.baseLog, level) >> placesLog);
    bits = bits.subspan(count);
    noise.addNoise(body, model::freshVariance(ring), model::modulusLog);
    Generator(result.seed, number).fill(std::span(mask));
    secretProduct.addTo(body, mask);
    result.bodies.insert(result.bodies.end(), body.begin(), body.end());
  }
  return result;
}

Array<uint64_t> packedSelectors(const SeededSelectors &selectors, size_t number,
                                model::Ring ring) {
  Array<uint64_t> glwe(glweSize(ring));
  Generator masks(selectors.seed, number);
  restoreMasks(glwe,
               std::span(selectors.bodies)
                   .subspan(number * ring.polynomialSize, ring.polynomialSize),
               masks, ring);
  return glwe;
}

SeededSelectors encryptSelectors(const SecretKey &secret,
                                 std::span<const uint64_t> bits) {
  const model::Parameters &parameters = secret.parameters();
  if (parameters.selectors->packed)
    return encryptPackedSelectors(secret, bits);
  // Until it is complete, a body shows its noise.
  SecretArray<uint64_t> bodies(bodyWords(parameters));
  SeededSelectors result{Seed::fresh(), {}};
  result.bodies.reserve(bits.size() * bodies.size());
  SecretProduct secretProduct(secret);
  Generator noise(Seed::fresh(), 0);
  for (size_t index = 0; index < bits.size(); ++index) {
    auto writeMessage = [&](std::span<uint64_t> message, size_t input) {
      writeGgswMessage(message, input, bits[index], secret);
    };
    Generator masks(result.seed, index);
    std::ranges::fill(bodies, 0);
    encryptMatrix(bodies, selectorShape(parameters), writeMessage,
                  parameters.ring, secretProduct, masks, noise);
    result.bodies.insert(result.bodies.end(), bodies.begin(), bodies.end());
  }
  return result;
}

void expandSelector(Ggsw out, const SeededSelectors &selectors, size_t index,
                    const EvaluationKeys &keys) {
  size_t words = bodyWords(keys.parameters);
  assert((index + 1) * words <= selectors.bodies.size());
  Generator masks(selectors.seed, index);
  expandMatrix(out.data(), selectorShape(keys.parameters),
               {&selectors.bodies[index * words], words}, masks, keys);
}

} // namespace lutsmith::crypto
