#include "runtime/core/leveled/Selectors.h"

#include "runtime/core/entities/KeyLayout.h"
#include "runtime/core/leveled/Packing.h"
#include "runtime/core/switching/Switching.h"

#include <algorithm>
#include <bit>
#include <cassert>

namespace lutsmith::crypto {
namespace {

/// A selector before its transform. Each level has k + 1 rows. The last holds
/// the bit's multiple, and the others that times each polynomial of the secret.
struct Rows {
  const EvaluationKeys &keys;
  Workspace &workspace;
  model::Ring ring = keys.parameters.ring;
  model::Gadget gadget = keys.parameters.selectors->gadget;
  std::span<uint64_t> words =
      workspace.selectorRows.take(ggswSize(ring, gadget));

  Glwe at(size_t level, size_t input) const {
    return words.subspan((level * (ring.glweDimension + 1) + input) *
                             glweSize(ring),
                         glweSize(ring));
  }
  Glwe bodyRow(size_t level) const { return at(level, ring.glweDimension); }

  void traceBodyRows(std::span<const uint64_t> levels) const {
    std::vector<Glwe> bodyRows(std::bit_ceil(gadget.levels));
    std::vector<ConstLwe> entries(bodyRows.size());
    for (size_t level = 0; level < gadget.levels; ++level) {
      bodyRows[level] = bodyRow(level);
      entries[level] = levels.subspan(level * lweSize(ring), lweSize(ring));
    }
    size_t together = size_t{1}
                      << keys.parameters.selectors->tracedTogetherLog();
    for (size_t first = 0; first < gadget.levels; first += together)
      traceTogether({&bodyRows[first], together}, {&entries[first], together},
                    keys, workspace);
  }

  void switchScheme() const {
    for (size_t level = 0; level < gadget.levels; ++level)
      for (size_t input = 0; input < ring.glweDimension; ++input) {
        std::ranges::fill(at(level, input), 0);
        subtractTimesSecret(at(level, input), bodyRow(level), input, keys,
                            workspace);
      }
  }

  void transform(Ggsw out) const {
    assert(out.size() == words.size());
    simd::Shape shape = selectorShape(keys.parameters);
    const uint64_t *entry = words.data();
    for (size_t level = 0; level < gadget.levels; ++level)
      for (size_t input = 0; input < shape.inputs; ++input)
        for (size_t column = 0; column < shape.outputs;
             ++column, entry += ring.polynomialSize)
          keys.transform.setEntry(shape, out.data(),
                                  input * gadget.levels + level, column, entry,
                                  workspace.scratchFor(shape, keys));
  }
};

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
    // The rotation gave ±g/2 for the gadget's power g. This makes it g or 0.
    out.back() += keys.selectorTable[level];
  }
}

void liftSelector(Ggsw out, std::span<const uint64_t> levels,
                  const EvaluationKeys &keys, Workspace &workspace) {
  Rows rows{keys, workspace};
  if (keys.parameters.switchesPrivately()) {
    switchPrivately(rows.words, levels, keys);
  } else {
    rows.traceBodyRows(levels);
    rows.switchScheme();
  }
  rows.transform(out);
}

void unpackSelectors(std::span<const Ggsw> outs, ConstGlwe packed,
                     const EvaluationKeys &keys, Workspace &workspace) {
  std::vector<Glwe> entries(size_t{1}
                            << keys.parameters.selectors->packedLog());
  Array<uint64_t> words(entries.size() * packed.size());
  for (size_t i = 0; i < entries.size(); ++i)
    entries[i] = std::span(words).subspan(i * packed.size(), packed.size());
  std::ranges::copy(packed, words.begin());
  unpack(entries, keys, workspace);
  Rows rows{keys, workspace};
  for (auto entry = entries.begin(); Ggsw out : outs) {
    for (size_t level = 0; level < rows.gadget.levels; ++level)
      std::ranges::copy(*entry++, rows.bodyRow(level).begin());
    rows.switchScheme();
    rows.transform(out);
  }
}

void cmux(Glwe out, ConstGgsw selector, ConstGlwe ifFalse, ConstGlwe ifTrue,
          const EvaluationKeys &keys, Workspace &workspace,
          ConstGgsw upcoming) {
  simd::Shape shape = selectorShape(keys.parameters);
  assert(selector.size() == keys.transform.matrixSize(shape));
  workspace.multiply({shape, selector.data(), out.data(), ifFalse.data(),
                      ifTrue.data(), ifFalse.data(), 0, upcoming.data(),
                      upcoming.size()},
                     keys);
}

void cmuxOfBodies(Glwe out, ConstGgsw selector, ConstGlwe ifFalse,
                  std::span<const uint64_t> difference, uint32_t precision,
                  const EvaluationKeys &keys, Workspace &workspace,
                  ConstGgsw upcoming) {
  simd::Shape whole = selectorShape(keys.parameters), read = whole;
  read.inputs = 1;
  read.levels = std::min(whole.levels, (precision - 1) / whole.baseLog + 1);
  simd::Product<uint64_t> product{read, selector.data(), out.data(),
                                  ifFalse.data(), difference.data()};
  product.upcoming = upcoming.data();
  product.upcomingSize = upcoming.size();
  product.skipped = {(whole.inputs - 1) * whole.levels,
                     whole.levels - read.levels};
  workspace.multiply(product, keys);
}

void sumSelectors(Ggsw out, std::span<const ConstGgsw> terms) {
  // A block of the sum stays in the first-level cache for all the terms.
  constexpr size_t blockSize = model::minPolynomialSize;
  for (size_t at = 0; at < out.size(); at += blockSize) {
    Ggsw block = out.subspan(at, blockSize);
    std::copy_n(&terms[0][at], blockSize, block.begin());
    for (size_t term = 1; term < terms.size(); ++term) {
      const double *from = &terms[term][at];
      double sign = term % 2 ? -1 : 1;
      for (size_t i = 0; i < blockSize; ++i)
        block[i] += sign * from[i];
    }
  }
}

} // namespace lutsmith::crypto
