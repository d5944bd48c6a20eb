// The CMuxes of all the networks in a batch, in waves of independent ones.
#pragma once

#include "runtime/backends/cuda/Queue.h"

namespace lutsmith::cuda {

using Wave = uint32_t;

class Waves {
public:
  /// They have all run by this stage.
  static constexpr Stage ended = 1 << 30;

  /// It may read what was there before the batch, and earlier waves' results.
  void add(Wave wave, const Cmux &cmux);
  void moveTo(Queue &queue);
  /// Networks reuse their nodes, so their CMuxes can fill the host's memory
  /// long before the queue is full.
  bool isFull() const { return count > 1 << 20; }

private:
  std::vector<std::vector<Cmux>> waves;
  size_t count = 0;
};

} // namespace lutsmith::cuda
