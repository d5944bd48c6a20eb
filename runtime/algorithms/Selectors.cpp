#include "runtime/algorithms/Selectors.h"

#include "runtime/algorithms/Packing.h"
#include "runtime/entities/KeyLayout.h"

#include <algorithm>
#include <bit>
#include <cassert>

namespace lutsmith::crypto {
namespace {

/// out = -S_index · in. The body needs no key: in the mask's place, it is
/// multiplied by just that.
void switchScheme(Glwe out, ConstGlwe in, size_t index,
                  const EvaluationKeys &keys, Workspace &workspace) {
  model::Ring ring = keys.parameters.ring;
  simd::Shape shape = maskShape(ring, keys.parameters.selectors->schemeSwitch);
  std::ranges::fill(out, 0);
  std::ranges::copy(in.last(ring.polynomialSize),
                    &out[index * ring.polynomialSize]);
  keys.transform.multiply(
      simd::Product<uint64_t>{
          shape, &keys.schemeSwitch[index * keys.transform.matrixSize(shape)],
          out.data(), out.data(), in.data()},
      workspace.scratchFor(shape, keys));
}

} // namespace

BootstrapJob selectorJob(ConstLwe input, uint32_t precision, Glwe accumulator,
                         const EvaluationKeys &keys) {
  assert(keys.parameters.selectors);
  return {.input = input,
          .precision = precision,
          .interleaveLog = static_cast<uint32_t>(
              std::countr_zero(keys.selectorTable.size())),
          .table = keys.selectorTable,
          .accumulator = accumulator};
}

void extractSelector(std::span<uint64_t> levels, ConstGlwe accumulator,
                     uint32_t precision, std::span<const model::Tap> taps,
                     const EvaluationKeys &keys) {
  size_t size = lweSize(keys.parameters.ring);
  assert(levels.size() == size * keys.parameters.selectors->gadget.levels);
  std::vector<model::Tap> slotTaps(taps.begin(), taps.end());
  for (uint32_t level = 0; level * size < levels.size(); ++level) {
    for (model::Tap &tap : slotTaps)
      tap.slot = level;
    Lwe out = levels.subspan(level * size, size);
    extract(out, accumulator, precision, slotTaps, keys);
    // From plus or minus half the gadget's power to all of it or nothing.
    out.back() += keys.selectorTable[level];
  }
}

void liftSelector(Ggsw out, std::span<const uint64_t> levels,
                  const EvaluationKeys &keys, Workspace &workspace) {
  model::Ring ring = keys.parameters.ring;
  model::Gadget gadget = keys.parameters.selectors->gadget;
  assert(out.size() == ggswSize(ring, gadget));
  simd::Shape shape = ggswShape(ring, gadget);
  std::span<uint64_t> rows = workspace.selectorRows.take(2 * glweSize(ring));
  Glwe bodyRow = rows.first(glweSize(ring)),
       maskRow = rows.last(glweSize(ring));
  for (size_t level = 0; level < gadget.levels; ++level) {
    auto setRow = [&](size_t input, ConstGlwe row) {
      for (size_t column = 0; column < shape.outputs; ++column)
        keys.transform.setEntry(shape, out.data(),
                                input * gadget.levels + level, column,
                                &row[column * ring.polynomialSize],
                                workspace.scratchFor(shape, keys));
    };
    ConstLwe entry = levels.subspan(level * lweSize(ring), lweSize(ring));
    pack(bodyRow, {&entry, 1}, keys, workspace);
    setRow(ring.glweDimension, bodyRow);
    for (size_t input = 0; input < ring.glweDimension; ++input) {
      switchScheme(maskRow, bodyRow, input, keys, workspace);
      setRow(input, maskRow);
    }
  }
}

void cmux(Glwe out, ConstGgsw selector, ConstGlwe ifFalse, ConstGlwe ifTrue,
          const EvaluationKeys &keys, Workspace &workspace) {
  simd::Shape shape =
      ggswShape(keys.parameters.ring, keys.parameters.selectors->gadget);
  assert(selector.size() == keys.transform.matrixSize(shape));
  keys.transform.multiply(
      simd::Product<uint64_t>{shape, selector.data(), out.data(),
                              ifFalse.data(), ifTrue.data(), ifFalse.data()},
      workspace.scratchFor(shape, keys));
}

} // namespace lutsmith::crypto
