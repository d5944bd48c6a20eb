#include "runtime/backends/cuda/Steps.h"

#include "runtime/core/rotation/Bootstrap.h"
#include "runtime/model/Rotating.h"

namespace lutsmith::cuda {

Address<const uint32_t> Steps::switchKey(Stage stage, ConstWords input,
                                         uint32_t key) {
  Address<uint32_t> out =
      queue.zeros<uint32_t>(parameters.smallKeys[key].dimension + 1);
  switches[{stage, key}].push_back({out, input});
  return out;
}

void Steps::addSwitches(Stage stage, uint32_t key,
                        std::span<const KeySwitch::Job> jobs) {
  const model::SmallKey &small = parameters.smallKeys[key];
  Address<const KeySwitch::Job> copy = queue.copyOf(jobs);
  uint32_t words = std::bit_floor(KeySwitch::maxRows / small.keySwitch.levels);
  for (uint32_t first = 0; first < jobs.size(); first += KeySwitch::maxJobs) {
    uint32_t count = std::min<size_t>(KeySwitch::maxJobs, jobs.size() - first);
    for (uint32_t word = 0; word < ring.lweDimension(); word += words)
      queue.add(stage, KeySwitch{copy + first, count, word, words,
                                 small.dimension, gadgetOf(small.keySwitch),
                                 keys.bootstrap[key].switchingRows});
  }
}

void Steps::run() {
  for (const auto &[order, jobs] : std::exchange(switches, {}))
    addSwitches(order.first, order.second, jobs);
  waves.moveTo(queue);
  queue.run();
  report();
}

void Steps::runIfFull() {
  if (queue.isFull() || waves.isFull())
    run();
}

void Steps::rotate(Stage stage, Rotate task, uint32_t key) {
  const model::SmallKey &small = parameters.smallKeys[key];
  task.serial = crypto::nextRotationSerial();
  task.way = small.rotating == model::Rotating::ByAutomorphisms
                 ? Rotate::ByAutomorphisms
             : small.unfolding() > 1   ? Rotate::Unfolded
             : small.blockLength() > 1 ? Rotate::InBlocks
                                       : Rotate::Singly;
  task.exponents = queue.temporary<uint32_t>(2 * (small.dimension + 1));
  if (task.extensionLog || task.way == Rotate::ByAutomorphisms)
    task.scratch =
        queue.temporary(2 * crypto::glweSize(ring) << task.extensionLog);
  task.dimension = small.dimension;
  task.groupSize = small.groupSize();
  task.bitsPerOne = small.bitsPerOne();
  task.gadget = gadgetOf(small.rotation);
  task.key = keys.bootstrap[key].rotation;
  task.encryptedZero = keys.bootstrap[key].encryptedZero;
  if (task.way == Rotate::ByAutomorphisms)
    queue.add(stage,
              RotateByAutomorphisms{
                  task, model::automorphismWindow(ring, small), keys.codes});
  else if (task.way == Rotate::InBlocks &&
           task.groupSize <= RotateAsSpectra::maxGroupSize &&
           task.extensionLog == 0 &&
           fitInSharedMemory(limits(), keys.ring, spectraOf(task, keys.ring)))
    queue.add(stage, RotateAsSpectra{task});
  else
    queue.add(stage, task);
}

void Steps::extract(Stage stage, Words out, ConstWords accumulator,
                    uint32_t precision, std::span<const model::Tap> taps,
                    uint64_t bias, std::optional<uint32_t> slot) {
  std::vector<Extract::Tap> placed;
  for (model::Tap tap : taps) {
    size_t box = size_t{tap.box} * ring.polynomialSize >> (precision - 1);
    placed.push_back(
        {uint32_t(box + slot.value_or(tap.slot)), uint64_t(tap.weight)});
  }
  queue.add(stage, Extract{out,
                           {accumulator},
                           queue.copyOf(placed),
                           uint32_t(placed.size()),
                           bias});
}

void Steps::sampleExtract(Stage stage, Words out, Operand glwe,
                          uint32_t position, uint64_t bias) {
  queue.add(stage, Extract{out, glwe,
                           queue.copyOf(std::array{Extract::Tap{position, 1}}),
                           1, bias});
}

Automorphisms Steps::automorphisms() const {
  return {gadgetOf(*parameters.trace), keys.automorphisms};
}

Operand Steps::merged(Stage stage, std::span<const ConstWords> entries,
                      size_t first, uint32_t steps, Words out) {
  if (steps == 0)
    return {entries[first], true};
  Operand even = merged(stage, entries, first, steps - 1);
  Operand odd =
      merged(stage, entries, first + (entries.size() >> steps), steps - 1);
  if (!even.words && !odd.words && !out)
    return {};
  odd.shift = ring.polynomialSize >> steps;
  out = out ? out : newGlwe();
  queue.add(stage + steps - 1,
            Merge{automorphisms(), out, even, odd, steps - 1});
  return {out};
}

Stage Steps::pack(Stage stage, Words out, std::span<const ConstWords> entries,
                  uint32_t divisorLog) {
  uint32_t depth = std::countr_zero(entries.size());
  if (entries.size() == ring.polynomialSize) {
    merged(stage, entries, 0, depth, out);
    return stage + depth;
  }
  queue.add(stage + depth,
            Trace{automorphisms(), out, newGlwe(),
                  merged(stage, entries, 0, depth), divisorLog, depth});
  return stage + depth + 1;
}

std::vector<ConstWords> Steps::unpack(Stage stage, ConstWords packed,
                                      size_t count) {
  std::vector parts{packed};
  for (uint32_t step = std::bit_width(count - 1); step-- > 0; ++stage)
    for (size_t index = 0, known = parts.size(); index < known; ++index) {
      Words even = newGlwe(), odd = parts.size() < count ? newGlwe() : Words();
      queue.add(stage, Part{automorphisms(), even, odd,
                            std::exchange(parts[index], even), step});
      if (odd)
        parts.push_back(odd);
    }
  return parts;
}

void Steps::subtractTimesSecret(Stage stage, Words sum, ConstWords term,
                                uint32_t index) {
  model::Gadget gadget = parameters.selectors->schemeSwitch;
  queue.add(stage,
            Product{sum, term, ring.glweDimension, gadgetOf(gadget),
                    keys.schemeSwitch +
                        index * keys.matrixSize(ring.glweDimension, gadget),
                    int32_t(index)});
}

void Steps::completeSelector(Stage stage, Address<Complex> out,
                             std::span<const ConstWords> bodyRows) {
  uint32_t masks = ring.glweDimension;
  for (uint32_t input = 0; input <= masks; ++input)
    for (ConstWords row : bodyRows) {
      if (input < masks) {
        Words product = queue.zeros(crypto::glweSize(ring));
        subtractTimesSecret(stage, product, std::exchange(row, product), input);
      }
      out = addTransforms(queue, stage + 1, out, row, masks + 1,
                          ring.polynomialSize);
    }
}

void Steps::liftSelector(Stage stage, Address<Complex> out,
                         std::span<const ConstWords> levels) {
  if (parameters.switchesPrivately())
    return liftPrivately(stage, out, levels);
  uint32_t depth = parameters.selectors->tracedTogetherLog();
  std::vector<ConstWords> bodyRows;
  Stage traced = stage;
  while (bodyRows.size() < levels.size()) {
    size_t count = depth ? levels.size() : 1;
    std::vector<ConstWords> entries(size_t{1} << depth);
    std::copy_n(&levels[bodyRows.size()], count, entries.begin());
    Words packed = newGlwe();
    traced = pack(stage, packed, entries, depth);
    std::ranges::copy(unpack(traced, packed, count),
                      std::back_inserter(bodyRows));
  }
  completeSelector(traced + depth, out, bodyRows);
}

void Steps::liftPrivately(Stage stage, Address<Complex> out,
                          std::span<const ConstWords> levels) {
  for (uint32_t input = 0; input <= ring.glweDimension; ++input)
    for (ConstWords level : levels) {
      Words row = newGlwe();
      queue.add(stage,
                PrivateSwitch{row, level, input,
                              gadgetOf(parameters.selectors->privateSwitch),
                              keys.privateSwitch});
      out = addTransforms(queue, stage + 1, out, row, ring.glweDimension + 1,
                          ring.polynomialSize);
    }
}

} // namespace lutsmith::cuda
