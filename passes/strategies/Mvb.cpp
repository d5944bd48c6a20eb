// The multi-value bootstrap: rotate a constant, then multiply by each table's
// steps. Any number of tables share the rotation, and each pays in noise for
// its own steps.
#include "passes/strategies/WordTable.h"

namespace lutsmith::plan {
namespace {

Rotation::Output factor(const Reading &reading, unsigned precision) {
  auto table = [&](int64_t x) { return reading.at(0, x); };
  Interval domain = reading.lookup->domain;
  // Where the offset is free, this one removes the step at the wrap.
  int64_t twiceOffset = reading.antipodalSum(precision).value_or(
      table(domain.low) + table(domain.high));
  return {reading, tapsOfSteps(domain.low, precision, twiceOffset, table),
          twiceOffset};
}

struct MultiValue final : WordTable {
  std::string_view name() const override { return "mvb"; }
  unsigned method() const override { return Mvb; }

  void rotate(Bundle &bundle) const override {
    bool must =
        bundle.methods & MustShare || !(bundle.methods & (Pbs | ExtendedPbs));
    // Taps are the same in every lane.
    if (bundle.readings.size() < (must ? 1 : 2) ||
        bundle.readings.front().lookup->stack.count > 1)
      return;

    Rotation rotation{name(), Bundle::inputPrecision(bundle.readings), 0, 0};
    std::vector<Reading> tooNoisy;
    for (const Reading &reading : bundle.readings) {
      Rotation::Output output = factor(reading, rotation.precision);
      model::Gain gain =
          model::extractionGain(output.taps, 1u << (rotation.precision - 1));
      if (!must && gain.white >= std::exp2(bundle.profile[Knob::FactorLog])) {
        tooNoisy.push_back(reading);
        continue;
      }
      rotation.constantPrecision =
          std::max(*rotation.constantPrecision, reading.precision);
      rotation.outputs.push_back(std::move(output));
    }
    if (!must && rotation.outputs.size() < 2)
      return;
    for (Rotation::Output &output : rotation.outputs)
      for (model::Tap &tap : output.taps)
        tap.weight <<= *rotation.constantPrecision - output.reading.precision;
    bundle.readings = std::move(tooNoisy);
    bundle.rotations.push_back(std::move(rotation));
  }
};

} // namespace

const Strategy &mvbStrategy() {
  static const MultiValue strategy;
  return strategy;
}

} // namespace lutsmith::plan
