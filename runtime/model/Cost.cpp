#include "runtime/model/Cost.h"

#include <bit>

namespace lutsmith::model {
namespace {

/// Of the digits of `polynomials` polynomials times rows of a key.
int64_t productCost(Ring ring, Gadget gadget, uint32_t polynomials, bool wide) {
  int64_t size = ring.polynomialSize;
  int64_t rows = polynomials * gadget.levels, columns = ring.glweDimension + 1;
  int64_t transform = 42 * std::countr_zero(ring.polynomialSize);
  int64_t picoseconds =
      (rows + columns) * (transform + (wide ? 200 : 50)) + rows * columns * 90;
  return size * picoseconds / 1000;
}

} // namespace

Cost keySwitchCost(Ring ring, uint32_t smallDimension, Gadget gadget) {
  int64_t words =
      int64_t{ring.lweDimension()} * gadget.levels * (smallDimension + 1);
  return {words / 40, words / 6};
}

Cost rotationCost(Ring ring, uint32_t smallDimension, Gadget gadget,
                  uint32_t extensionLog) {
  int64_t plain =
      smallDimension *
      productCost(ring, gadget, ring.glweDimension + 1, gadget.bits() > 32);
  int64_t extension = int64_t{1} << extensionLog;
  return {plain * (2 * extension * extension + 1) / (3 * extension), plain / 5};
}

int64_t automorphismCost(Ring ring, Gadget trace) {
  return productCost(ring, trace, ring.glweDimension, true) +
         ring.lweDimension() + ring.polynomialSize;
}

int64_t selectorCost(Ring ring, Gadget trace, Selectors selectors) {
  int64_t columns = ring.glweDimension + 1;
  return selectors.gadget.levels *
         (std::countr_zero(ring.polynomialSize) *
              automorphismCost(ring, trace) +
          ring.glweDimension * productCost(ring, selectors.schemeSwitch,
                                           ring.glweDimension, true) +
          columns * columns * ring.polynomialSize);
}

int64_t cmuxCost(Ring ring, Gadget selector) {
  return productCost(ring, selector, ring.glweDimension + 1, true);
}

int64_t linearTermCost(Ring ring) { return ring.lweDimension() / 5; }

uint64_t evaluationKeyBytes(const Parameters &parameters) {
  uint64_t k = parameters.ring.glweDimension;
  uint64_t size = parameters.ring.polynomialSize;
  // A key switch has kN levels LWE bodies; the rest are polynomials.
  uint64_t polynomials = 0;
  for (const SmallKey &key : parameters.smallKeys)
    polynomials += k * key.keySwitch.levels +
                   key.dimension * (k + 1) * key.rotation.levels;
  if (parameters.trace)
    polynomials += std::countr_zero(size) * k * parameters.trace->levels;
  if (parameters.selectors)
    polynomials += k * k * parameters.selectors->schemeSwitch.levels;
  return polynomials * size * sizeof(uint64_t);
}

} // namespace lutsmith::model
