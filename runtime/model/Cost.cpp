#include "runtime/model/Cost.h"

#include "runtime/model/CostTerms.h"

#include <bit>

namespace lutsmith::model {
namespace {

/// The key has a Ggsw of each bit of the ring's secret.
ByteCount privateSwitchBytes(Ring ring, Gadget gadget) {
  return directSelectorBytes(ring, gadget) * ring.lweDimension();
}

Duration privateSwitchCost(Ring ring, Selectors selectors) {
  // One pass over the key, masks included, serves every level.
  int64_t words = columnsOf(ring) *
                  privateSwitchBytes(ring, selectors.privateSwitch).words();
  constexpr Picoseconds perWord{400}, perWordAndLevel{150};
  return rounded(words * (perWord + perWordAndLevel * selectors.gadget.levels));
}

} // namespace

Duration automorphismCost(Ring ring, Gadget trace) {
  constexpr Picoseconds perWord{1400};
  Duration permuting = rounded(columnsOf(ring) * ring.polynomialSize * perWord);
  return productCost(ring, trace, ring.glweDimension) + permuting;
}

static Duration transformingLevel(Ring ring) {
  return rounded(columnsOf(ring) * columnsOf(ring) * transformTime(ring));
}

/// Of making a selector from its body rows.
static Duration completingCost(Ring ring, Selectors selectors) {
  Duration switching =
      ring.glweDimension *
      productCost(ring, selectors.schemeSwitch, ring.glweDimension);
  return selectors.gadget.levels * (switching + transformingLevel(ring));
}

Duration selectorCost(Ring ring, Gadget trace, Selectors selectors) {
  if (selectors.privateSwitch.levels)
    return privateSwitchCost(ring, selectors) +
           selectors.gadget.levels * transformingLevel(ring);
  // Ciphertexts that share a trace are packed before it, and parted after.
  uint32_t levels = selectors.gadget.levels,
           sharedLog = selectors.tracedTogetherLog();
  uint32_t steps = std::countr_zero(ring.polynomialSize) - sharedLog;
  uint32_t automorphisms =
      sharedLog ? steps + 2 * ((1u << sharedLog) - 1) : levels * steps;
  return automorphisms * automorphismCost(ring, trace) +
         completingCost(ring, selectors);
}

Duration packedSelectorCost(Ring ring, Gadget trace, Selectors selectors) {
  int64_t automorphisms = (int64_t{1} << selectors.packedLog()) - 1;
  return automorphisms * automorphismCost(ring, trace) / selectors.packed +
         completingCost(ring, selectors);
}

Duration directSelectorCost(Ring ring, Gadget selector) {
  constexpr Picoseconds perMaskWord{1500};
  Picoseconds masks = perMaskWord * ring.lweDimension();
  Picoseconds transforms = 2 * columnsOf(ring) * transformTime(ring);
  return rounded(columnsOf(ring) * selector.levels * (masks + transforms));
}

Duration cmuxCost(Ring ring, Gadget selector) {
  return productCost(ring, selector, columnsOf(ring));
}

Duration linearTermCost(Ring ring) {
  constexpr Picoseconds perWord{165};
  return rounded(ring.lweDimension() * perWord);
}

Duration packedProductCost(Ring ring, uint32_t ciphertexts) {
  // A block takes the transform of its weights, and one back for each limb of
  // each polynomial of its mask.
  constexpr int64_t limbs = 4;
  constexpr Picoseconds perWeight{2500}, perLimbWord{400};
  int64_t blocks = std::max(1u, ciphertexts / ring.polynomialSize);
  Picoseconds block = (1 + limbs * ring.glweDimension) * transformTime(ring) +
                      limbs * ring.lweDimension() * perLimbWord;
  return rounded(blocks * block + ciphertexts * perWeight);
}

ByteCount directSelectorBytes(Ring ring, Gadget selector) {
  return ByteCount::ofWords(columnsOf(ring) * selector.levels *
                            ring.polynomialSize);
}

ByteCount givenSelectorBytes(Ring ring, Selectors selectors, uint64_t count) {
  if (!selectors.packed)
    return directSelectorBytes(ring, selectors.gadget) * count;
  return ByteCount::ofWords(ring.polynomialSize) *
         ((count + selectors.packed - 1) / selectors.packed);
}

ByteCount evaluationKeyBytes(const Parameters &parameters) {
  uint64_t k = parameters.ring.glweDimension;
  uint64_t size = parameters.ring.polynomialSize;
  uint64_t polynomials = 0;
  ByteCount bytes;
  for (const SmallKey &key : parameters.smallKeys)
    bytes += keySwitchKeyBytes(parameters.ring, key) +
             rotationKeyBytes(parameters.ring, key);
  if (parameters.trace)
    polynomials += std::countr_zero(size) * k * parameters.trace->levels;
  if (parameters.selectors) {
    polynomials += k * k * parameters.selectors->schemeSwitch.levels;
    bytes += privateSwitchBytes(parameters.ring,
                                parameters.selectors->privateSwitch);
  }
  return bytes + ByteCount::ofWords(polynomials * size);
}

} // namespace lutsmith::model
