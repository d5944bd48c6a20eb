#include "runtime/executor/Keyless.h"

#include "runtime/algorithms/Linear.h"
#include "runtime/executor/Tables.h"

namespace lutsmith::executor {
namespace {

/// Builds a weighted sum in place. Terms of one word are bodies alone.
class Sum {
public:
  explicit Sum(std::span<uint64_t> result) : result(result) {}

  void add(std::span<const uint64_t> term, int64_t weight) {
    if (term.size() == 1) {
      body += term[0] * weight;
    } else if (!started && weight == 1) {
      std::ranges::copy(term, result.begin());
      started = true;
    } else {
      start();
      crypto::multiplyAdd(result, term, weight);
    }
  }

  void finish(uint64_t bias = 0) {
    start();
    result.back() += body + bias;
  }

private:
  void start() {
    if (!std::exchange(started, true))
      std::ranges::fill(result, 0);
  }

  std::span<uint64_t> result;
  uint64_t body = 0;
  bool started = false;
};

/// Of a list that has one item for all, or one for each.
template <class T> T itemFor(const flatbuffers::Vector<T> *list, size_t index) {
  return list->Get(list->size() == 1 ? 0 : index);
}

void run(const schema::Combine &combine, const Operation &, uint32_t lane,
         const Buffers &buffers) {
  Sum sum(buffers[combine.result()][lane]);
  std::span operands = itemsOf(combine.operands());
  for (size_t i = 0; i < operands.size(); ++i)
    sum.add(buffers[operands[i]][lane], combine.weights()->Get(i));
  sum.finish(itemFor(combine.bias(), lane));
}

void run(const schema::Map &map, const Operation &operation, uint32_t lane,
         const Buffers &buffers) {
  Sum sum(buffers[map.result()][lane]);
  std::span starts = itemsOf(map.row_starts());
  std::span columns = itemsOf(map.columns());
  size_t end = starts.empty() ? lane + 1 : starts[lane + 1];
  for (size_t i = starts.empty() ? lane : starts[lane]; i < end; ++i)
    sum.add(buffers.column(operation, columns[i]), itemFor(map.weights(), i));
  sum.finish();
}

void run(const schema::Scale &scale, const Operation &operation, uint32_t lane,
         const Buffers &buffers) {
  uint64_t message = exactMessage(buffers[scale.factor()][lane][0],
                                  scale.precision(), operation, lane);
  Sum sum(buffers[scale.result()][lane]);
  sum.add(buffers[scale.operand()][lane],
          scale.low() + lowBits(message - scale.low(), scale.precision()));
  sum.finish();
}

void run(const schema::Bootstrap &bootstrap, const Operation &operation,
         uint32_t lane, const Buffers &buffers) {
  uint64_t phase = buffers[bootstrap.operand()][lane][0];
  uint64_t message =
      bootstrap.approximate()
          ? messageOf(phase, bootstrap.precision())
          : exactMessage(phase, bootstrap.precision(), operation, lane);
  for (const schema::Extraction *extraction : *bootstrap.extractions())
    buffers[extraction->result()][lane][0] =
        lookUp(bootstrap, *extraction, lane, message);
}

template <class Action>
void runIfPresent(const Action *action, const Slice &slice,
                  const Buffers &buffers) {
  if (action)
    for (uint32_t lane = slice.first; lane < slice.end; ++lane)
      run(*action, *slice.operation, lane, buffers);
}

} // namespace

void runKeyless(const Slice &slice, const Buffers &buffers) {
  const schema::Operation &stored = *slice.operation->stored;
  runIfPresent(stored.action_as_Combine(), slice, buffers);
  runIfPresent(stored.action_as_Map(), slice, buffers);
  runIfPresent(stored.action_as_Scale(), slice, buffers);
  runIfPresent(stored.action_as_Bootstrap(), slice, buffers);
}

int64_t termsPerLane(const Operation &operation) {
  const schema::Map *map = operation.stored->action_as_Map();
  return operation.writes.size() +
         (map ? map->columns()->size() / operation.lanes
              : operation.reads.size());
}

} // namespace lutsmith::executor
