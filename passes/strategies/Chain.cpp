// A chain of signs, from the lowest digit up. A carry is negacyclic, so a
// column may fill the padding bit, and its digit is what the carry leaves: one
// rotation for each digit of a sum, a difference or a comparison.
#include "passes/strategies/Sums.h"

namespace lutsmith::plan {
namespace {

struct Chain final : Adder {
  std::string_view name() const override { return "chain"; }
  std::optional<Carry> carry() const override { return Carry::Signs; }
};

} // namespace

const Strategy &chainStrategy() {
  static const Chain strategy;
  return strategy;
}

} // namespace lutsmith::plan
