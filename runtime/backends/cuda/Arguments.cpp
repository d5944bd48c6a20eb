#include "runtime/backends/cuda/Arguments.h"

namespace lutsmith::cuda {
namespace {

enum : Stage { Expanding, Expanded };

/// Gives a body the mask that follows so many others in its stream.
void expand(Queue &queue, Words out, const Seed &seed, uint64_t stream,
            std::span<const uint64_t> body, uint32_t masksBefore = 0) {
  queue.add(Expanding, Expand{out,
                              {queue.copyOfConstant<uint8_t>(seed.bytes).bits},
                              stream,
                              masksBefore,
                              uint32_t(body.size()),
                              queue.copyOf(body)});
}

/// Each of these places `count` ciphertexts, from the value's `first` on.
void place(Words out, const Value::Seeded &seeded, size_t first, size_t count,
           Steps &steps) {
  for (size_t index = first; index < first + count;
       ++index, out = out + crypto::lweSize(steps.ring))
    expand(steps.queue, out, seeded.seed, index, {&seeded.bodies[index], 1});
}

void place(Words out, const Value::Packed &packed, size_t first, size_t count,
           Steps &steps) {
  uint32_t size = steps.ring.polynomialSize;
  Words block;
  for (size_t index = first; index < first + count;
       ++index, out = out + crypto::lweSize(steps.ring)) {
    if (!block || index % size == 0) {
      block = steps.queue.zeros(crypto::glweSize(steps.ring));
      expand(steps.queue, block, packed.seed, index / size, {});
    }
    steps.sampleExtract(Expanded, out, {block}, index % size,
                        packed.bodies[index]);
  }
}

void placeExpandedByHost(Words out, const Value &value, size_t limb,
                         size_t size) {
  constexpr size_t lanesPerCopy = 256;
  size_t lanes = value.layout.elementCount();
  std::vector<uint64_t> words;
  for (size_t first = 0; first < lanes; first += lanesPerCopy) {
    words.resize(size * std::min(lanesPerCopy, lanes - first));
    for (size_t i = 0; i * size < words.size(); ++i)
      value.ciphertext(limb, first + i,
                       std::span(words).subspan(i * size, size));
    upload(out + first * size, words);
  }
}

void expandSelector(Address<Complex> out, const crypto::SeededSelectors &seeded,
                    size_t index, Steps &steps) {
  uint32_t size = steps.ring.polynomialSize,
           columns = steps.ring.glweDimension + 1,
           rows = columns * steps.parameters.selectors->gadget.levels;
  Words words = steps.queue.temporary(size_t{rows} * columns * size);
  for (uint32_t row = 0; row < rows; ++row)
    expand(steps.queue, words + row * columns * size, seeded.seed, index,
           std::span(seeded.bodies).subspan((index * rows + row) * size, size),
           row);
  addTransforms(steps.queue, Expanded, out, words, rows * columns, size);
}

/// Those of one polynomial.
void unpackSelectors(std::span<const Address<Complex>> out,
                     const crypto::SeededSelectors &seeded, size_t number,
                     Steps &steps) {
  const model::Selectors &selectors = *steps.parameters.selectors;
  uint32_t size = steps.ring.polynomialSize, levels = selectors.gadget.levels;
  Words packed = steps.newGlwe();
  expand(steps.queue, packed, seeded.seed, number,
         std::span(seeded.bodies).subspan(number * size, size));
  std::vector rows = steps.unpack(Expanded, packed, selectors.packed * levels);
  for (size_t i = 0; i < out.size(); ++i)
    steps.completeSelector(Expanded + selectors.packedLog(), out[i],
                           std::span(rows).subspan(i * levels, levels));
}

} // namespace

void placeLimb(Words out, const Value &value, size_t limb, Steps &steps) {
  size_t lanes = value.layout.elementCount(),
         size = crypto::lweSize(steps.ring),
         given = std::min(limb, value.layout.limbs.size() - 1);
  const auto *packed = std::get_if<Value::Packed>(&value.ciphertexts);
  if (limb >= value.layout.limbs.size() && !isNegative(value.layout.low))
    clear({out.bits}, sizeof(uint64_t) * lanes * size);
  else if (const auto *whole = std::get_if<Value::Whole>(&value.ciphertexts))
    upload(out, std::span(*(*whole)[given]).first(lanes * size));
  else if (const auto *seeded = std::get_if<Value::Seeded>(&value.ciphertexts))
    place(out, *seeded, given * lanes, lanes, steps);
  else if (packed && packed->ring.polynomialSize == steps.ring.polynomialSize)
    place(out, *packed, given * lanes, lanes, steps);
  else
    placeExpandedByHost(out, value, given, size);
}

void placeSelectors(std::span<const Address<Complex>> out,
                    const crypto::SeededSelectors &selectors, Steps &steps) {
  for (size_t first = 0; first < out.size();) {
    if (size_t packed = steps.parameters.selectors->packed) {
      unpackSelectors(out.subspan(first, std::min(packed, out.size() - first)),
                      selectors, first / packed, steps);
      first += packed;
    } else {
      expandSelector(out[first], selectors, first, steps);
      ++first;
    }
    steps.runIfFull();
  }
}

} // namespace lutsmith::cuda
