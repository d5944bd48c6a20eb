#include "runtime/model/Cost.h"

#include "runtime/model/Noise.h"

#include <algorithm>
#include <bit>

// The constants are picoseconds, fitted to the AVX-512 kernels on a Zen 4 core.
// tests/benchmarks prints each prediction over the time it measures.

namespace lutsmith::model {
namespace {

int64_t columnsOf(Ring ring) { return ring.glweDimension + 1; }

/// Of the transform of one polynomial.
int64_t transformPicoseconds(Ring ring) {
  return int64_t{55} * ring.polynomialSize *
         std::countr_zero(ring.polynomialSize);
}

/// Doubles in the matrix that multiplies the digits of `inputs` polynomials.
int64_t matrixSize(Ring ring, Gadget gadget, int64_t inputs) {
  return inputs * gadget.levels * columnsOf(ring) * ring.polynomialSize;
}

int64_t productCost(Ring ring, Gadget gadget, int64_t inputs,
                    bool wide = true) {
  // The matrix is read from the second-level cache, the third, or memory.
  int64_t size = matrixSize(ring, gadget, inputs), bytes = 8 * size;
  int64_t perEntry = bytes <= 384 << 10 ? 80 : bytes <= 4 << 20 ? 150 : 450;
  int64_t transforms = inputs * gadget.levels + columnsOf(ring);
  int64_t widening = wide ? 130 * columnsOf(ring) * ring.polynomialSize : 0;
  return (transforms * transformPicoseconds(ring) + size * perEntry +
          widening) /
         1000;
}

} // namespace

Cost keySwitchCost(Ring ring, uint32_t smallDimension, Gadget gadget) {
  int64_t words =
      int64_t{ring.lweDimension()} * gadget.levels * (smallDimension + 1);
  // A digit of zero skips its row, which saves about half of the row's time.
  words -= words >> (gadget.baseLog + 1);
  return {words * 20 / 1000, words * 180 / 1000};
}

Cost rotationCost(Ring ring, uint32_t smallDimension, Gadget gadget,
                  uint32_t extensionLog) {
  int64_t plain = smallDimension * productCost(ring, gadget, columnsOf(ring),
                                               !hasNarrowAccumulator(gadget));
  // Sorting leaves 2/3 + 1/(3η²) of the η products for each key bit.
  int64_t extension = int64_t{1} << extensionLog;
  int64_t arithmetic =
      plain * (2 * extension * extension + 1) / (3 * extension);
  // The key streams in behind the arithmetic, and slows it a little.
  int64_t streaming =
      smallDimension * matrixSize(ring, gadget, columnsOf(ring)) * 480 / 1000;
  int64_t stalls = std::max(streaming - arithmetic, streaming / 10);
  return extensionLog == 0 ? Cost{arithmetic, stalls}
                           : Cost{arithmetic + stalls, 0};
}

int64_t automorphismCost(Ring ring, Gadget trace) {
  int64_t permuting = columnsOf(ring) * ring.polynomialSize * 1400 / 1000;
  return productCost(ring, trace, ring.glweDimension) + permuting;
}

int64_t selectorCost(Ring ring, Gadget trace, Selectors selectors) {
  int64_t tracing =
      std::countr_zero(ring.polynomialSize) * automorphismCost(ring, trace);
  int64_t switching =
      ring.glweDimension *
      productCost(ring, selectors.schemeSwitch, ring.glweDimension);
  int64_t transforming =
      columnsOf(ring) * columnsOf(ring) * transformPicoseconds(ring) / 1000;
  return selectors.gadget.levels * (tracing + switching + transforming);
}

int64_t directSelectorCost(Ring ring, Gadget selector) {
  int64_t masks = int64_t{1500} * ring.lweDimension();
  int64_t transforms = 2 * columnsOf(ring) * transformPicoseconds(ring);
  return columnsOf(ring) * selector.levels * (masks + transforms) / 1000;
}

int64_t cmuxCost(Ring ring, Gadget selector) {
  return productCost(ring, selector, columnsOf(ring));
}

int64_t linearTermCost(Ring ring) { return ring.lweDimension() * 165 / 1000; }

uint64_t directSelectorBytes(Ring ring, Gadget selector) {
  return columnsOf(ring) * selector.levels * ring.polynomialSize *
         sizeof(uint64_t);
}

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
