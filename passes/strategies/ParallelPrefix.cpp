// Carries in logarithmic depth, for more rotations: it pays with idle cores.
#include "passes/strategies/Sums.h"

namespace lutsmith::plan {
namespace {

struct ParallelPrefix final : Adder {
  std::string_view name() const override { return "parallel-prefix"; }
  std::optional<Carry> carry() const override { return Carry::Prefix; }
};

} // namespace

const Strategy &parallelPrefixStrategy() {
  static const ParallelPrefix strategy;
  return strategy;
}

} // namespace lutsmith::plan
