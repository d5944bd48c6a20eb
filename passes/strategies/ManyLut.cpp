// Several tables, interleaved in one accumulator. The input must then be
// rounded 2^θ times more coarsely, but the results gain no noise.
#include "passes/strategies/WordTable.h"

namespace lutsmith::plan {
namespace {

/// With more, no ring is large enough.
constexpr unsigned maxInterleavedPrecision = 8;

struct Interleaved final : WordTable {
  std::string_view name() const override { return "many-lut"; }
  unsigned method() const override { return ManyLut; }

  void rotate(Bundle &bundle) const override {
    if (bundle.readings.size() < 2)
      return;
    unsigned precision = Bundle::inputPrecision(bundle.readings);
    unsigned allowed = bundle.profile[Knob::InterleavedPrecision];
    if (bundle.methods & MustShare)
      allowed =
          std::min(std::max(allowed, precision + 1), maxInterleavedPrecision);
    if (allowed <= precision)
      return;
    size_t slots = size_t{1} << (allowed - precision);
    while (bundle.readings.size() >= 2) {
      size_t count = std::min(slots, bundle.readings.size());
      bundle.interleave(llvm::ArrayRef(bundle.readings).take_back(count),
                        name());
      bundle.readings.resize(bundle.readings.size() - count);
    }
  }
};

} // namespace

const Strategy &manyLutStrategy() {
  static const Interleaved strategy;
  return strategy;
}

} // namespace lutsmith::plan
