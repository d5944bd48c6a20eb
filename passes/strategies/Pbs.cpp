// The programmable bootstrap: one blind rotation for each table.
#include "passes/strategies/WordTable.h"

namespace lutsmith::plan {
namespace {

struct PlainBootstrap final : WordTable {
  std::string_view name() const override { return "pbs"; }
  unsigned method() const override { return Pbs; }

  void rotate(Bundle &bundle) const override {
    for (const Reading &reading : std::exchange(bundle.readings, {}))
      bundle.add(reading, "");
  }
};

} // namespace

const Strategy &pbsStrategy() {
  static const PlainBootstrap strategy;
  return strategy;
}

} // namespace lutsmith::plan
