// The operations that differ from their simulations only by masks.
#include "runtime/core/arithmetic/Linear.h"
#include "runtime/backends/cpu/Kernels.h"

#include <utility>

namespace lutsmith::cpu {
namespace {

/// Builds a weighted sum in place. Terms of one word are bodies alone.
struct CiphertextSum {
  std::span<uint64_t> result;
  uint64_t body = 0;
  bool started = false;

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

  void start() {
    if (!std::exchange(started, true))
      std::ranges::fill(result, 0);
  }
};

} // namespace

void compute(const schema::Combine &op, const Lane &lane, const Context &) {
  ops::Combine::compute<CiphertextSum>(op, lane);
}

void compute(const schema::Map &op, const Lane &lane, const Context &) {
  ops::Map::compute<CiphertextSum>(op, lane);
  // An argument in any other form was expanded, and has brought its masks.
  auto *packed = op.packed() ? dynamic_cast<const PackedBuffer *>(
                                   lane.buffers[op.operands()->Get(0)].get())
                             : nullptr;
  if (!packed)
    return;
  crypto::PackedMasks::Sum sum(*packed->masks, threadWorkspace());
  ops::Map::forEachEntry(op, lane.index, [&](uint32_t column, int64_t weight) {
    sum.add(packed->first + column, weight);
  });
  std::span result = lane[op.result()];
  sum.finish(result.first(result.size() - 1));
}

void compute(const schema::Scale &op, const Lane &lane, const Context &) {
  ops::Scale::compute<CiphertextSum>(op, lane);
}

void compute(const schema::Take &op, const Lane &lane, const Context &) {
  ops::Take::compute<CiphertextSum>(op, lane);
}

} // namespace lutsmith::cpu
