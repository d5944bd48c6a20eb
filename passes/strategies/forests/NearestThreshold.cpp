#include "passes/strategies/forests/NearestThreshold.h"

namespace lutsmith::plan {

static uint32_t bitsAt(const Integer &number, Field field) {
  return lowBits(shiftRight(number, field.shift), field.width).lowWord();
}

NearestThreshold::NearestThreshold(std::vector<Integer> given,
                                   const Spelling &spelling)
    : thresholds(std::move(given)) {
  std::vector<Field> digits;
  for (unsigned shift = 0; unsigned width : spelling.digitWidths) {
    if (chunks.empty() || chunks.back().bits.width + width > chunkBits)
      chunks.push_back({{shift, 0}, 0, {}});
    chunks.back().bits.width += width;
    digits.push_back({shift, width});
    shift += width;
  }
  for (Chunk &chunk : chunks)
    chunk.firstSlot =
        std::exchange(usedSlots, usedSlots + (1u << chunk.bits.width));
  outline.slots = std::bit_ceil(usedSlots);

  std::vector<Spelled> spelled;
  for (auto [index, threshold] : llvm::enumerate(thresholds)) {
    Integer bits;
    for (Field digit : digits)
      bits += shiftLeft(selectorCode(bitsAt(threshold, digit), digit.width),
                        digit.shift);
    spelled.emplace_back(bits, index);
  }
  llvm::sort(spelled);
  Path table = selectAmong(spelled);
  for (Chunk &chunk : chunks) {
    auto [shift, width] = chunk.bits;
    chunk.rotated = table;
    for (Field digit : digits)
      if (digit.shift >= shift && digit.shift < shift + width)
        chunk.rotated = rotateByDigit(chunk.rotated, digit, shift);
  }
}

NearestThreshold::Path NearestThreshold::cmux(uint32_t selector, Path ifFalse,
                                              Path ifTrue) {
  outline.cmuxes.push_back({selector, ifFalse.edge, ifTrue.edge});
  return {{int32_t(outline.cmuxes.size() - 1)},
          1 + std::max(ifFalse.depth, ifTrue.depth)};
}

/// It skips the bits in which all of them agree: a number that differs there is
/// near none of them.
NearestThreshold::Path
NearestThreshold::selectAmong(llvm::ArrayRef<Spelled> sorted) {
  if (sorted.size() == 1)
    return {{.begin = sorted[0].second * usedSlots, .length = usedSlots}};
  unsigned bit =
      bitLength(bitXor(sorted.front().first, sorted.back().first)) - 1;
  llvm::ArrayRef<Spelled> lower = sorted.take_while(
      [&](const Spelled &each) { return !bitsAt(each.first, {bit, 1}); });
  Path ifFalse = selectAmong(lower);
  return cmux(bit, ifFalse, selectAmong(sorted.drop_front(lower.size())));
}

NearestThreshold::Path NearestThreshold::rotateByDigit(Path table, Field digit,
                                                       unsigned chunkShift,
                                                       uint32_t code,
                                                       unsigned bitsRead) {
  if (bitsRead == digit.width) {
    uint32_t value = digitOfCode(code, digit.width)
                     << (digit.shift - chunkShift);
    table.edge.rotation = -value % (2 * outline.slots);
    return table;
  }
  auto side = [&](uint32_t bit) {
    return rotateByDigit(table, digit, chunkShift, code | bit << bitsRead,
                         bitsRead + 1);
  };
  Path ifFalse = side(0);
  return cmux(digit.shift + bitsRead, ifFalse, side(1));
}

DiagramSource::Shape NearestThreshold::shape(llvm::ArrayRef<Output>) const {
  uint32_t depth = 0;
  for (const Chunk &chunk : chunks)
    depth = std::max(depth, chunk.rotated.depth);
  // A selector may both select the polynomial and rotate it.
  return {outline.cmuxes.size(), depth, outline.slots, std::nullopt, 2};
}

Diagram NearestThreshold::build(llvm::ArrayRef<Output> outputs) const {
  Diagram diagram = outline;
  diagram.values.resize(thresholds.size() * usedSlots);
  for (Output output : outputs) {
    const Chunk &chunk = chunks[output.index];
    diagram.readouts.push_back({chunk.rotated.edge, chunk.firstSlot});
    for (auto [index, threshold] : llvm::enumerate(thresholds)) {
      uint32_t own = bitsAt(threshold, chunk.bits);
      for (uint32_t x = 0; x < 1u << chunk.bits.width; ++x)
        diagram.values[index * usedSlots + chunk.firstSlot + x] =
            ((x >= own) + (x > own)) << output.scaleLog;
    }
  }
  return diagram;
}

/// A verdict is 0, 1 or 2, and outweighs all those below it unless it is 1. So
/// the carry out of their weighted sum is the verdict of them all.
View NearestThreshold::isReached(
    Builder &builder, std::shared_ptr<const NearestThreshold> nearest,
    std::vector<View> selectors) {
  unsigned count = nearest->chunks.size();
  NodeId network = builder.network({std::move(selectors), {}, nearest}, 1);
  Wire carry = 1;
  for (unsigned next = 0; next < count;) {
    // The last group is the short one, so that its rotation may be the
    // selector's own.
    unsigned joined = std::min(builder.lookupBits(), count - next);
    for (unsigned place = 0; place < joined; ++place)
      carry += builder.readout(network, next++, {0, 2}, joined + 1) << place;
    carry = builder.lookup(carry, [&](int64_t x) { return x >> joined; });
  }
  return builder.selectorOfBit(carry, 1);
}

} // namespace lutsmith::plan
