// The CMuxes of all the networks in a batch, in waves of independent ones.
#pragma once

#include "runtime/backends/cuda/Queue.h"

namespace lutsmith::cuda {

class Waves {
public:
  /// They have all run by this stage.
  static constexpr Stage ended = 1 << 30;

  /// It may read what was there before the batch, and earlier waves' results.
  void add(uint32_t wave, const Cmux &cmux);
  void moveTo(Queue &queue);
  bool isFull() const { return count > 1 << 20; }

private:
  std::vector<std::vector<Cmux>> waves;
  size_t count = 0;
};

} // namespace lutsmith::cuda
