// Wide words, taken apart into digits.
#include "passes/pricing/Layout.h"
#include "passes/values/CarrySave.h"

#include <gmock/gmock.h>

namespace lutsmith::plan {
namespace {

/// A word of 14 bits.
struct Peeled {
  Peeled(unsigned signPeelingBits, uint64_t cuts)
      : profile(Profile()
                    .with(Setting::LookupBits, 4)
                    .with(Setting::DigitBits, 3)
                    .with(Setting::GainLog, 14)
                    .with(Setting::SignPeelingBits, signPeelingBits)) {
    Wire word = builder.input({}, {0, largest}, 1, /*clear=*/false);
    digits = propagateCarries(builder, CarrySave(word + 5, 0), {5, largest + 5},
                              Carry::Tables, 0, cuts);
  }

  /// What the digits add up to, if the word is `input`.
  int64_t valueAt(int64_t input) const {
    std::vector<int64_t> values;
    auto of = [&](const Wire &wire) {
      int64_t sum = wire.constant;
      for (Term term : wire.terms)
        sum += term.weight * values[term.node];
      return sum;
    };
    for (const Node &node : builder.netlist.nodes)
      if (auto *sum = node.as<Sum>()) {
        int64_t mask = sum->modulusBits ? (1 << sum->modulusBits) - 1 : -1;
        values.push_back(of(sum->input) >> sum->dropped & mask);
      } else if (auto *lookup = node.as<Lookup>()) {
        values.push_back(
            lookup->values.at(values[lookup->input] - lookup->domain.low));
      } else {
        values.push_back(input);
      }
    int64_t total = (of(digits.top) + int64_t(digits.base))
                    << digits.topShift();
    for (const Digit &digit : digits.low)
      total += of(digit.wire) << digit.shift;
    return total;
  }

  /// The finest at which a negacyclic table's result is read.
  unsigned precisionOfSigns() {
    Netlist &netlist = builder.netlist;
    netlist.results.emplace_back().limbs.push_back(
        {builder.materialise(digits.top, 1), 0, 1});
    Layout layout(netlist, profile, /*keepsKeys=*/false);
    unsigned finest = 0;
    for (auto [node, precision] : llvm::zip(netlist.nodes, layout.precisions))
      if (auto *lookup = node.as<Lookup>(); lookup && !lookup->refreshes)
        finest = std::max(finest, precision);
    return finest;
  }

  static constexpr int64_t largest = (1 << 14) - 10;
  Profile profile;
  Builder builder{profile, /*allowsFullDomain=*/false};
  Digits digits;
};

TEST(Peeling, KeepsTheValueWhetherOrNotItTakesSigns) {
  for (unsigned signPeelingBits : {0u, 9u, unlimited})
    for (uint64_t cuts : {0, 1 << 1, 1 << 5 | 1 << 7}) {
      Peeled peeled(signPeelingBits, cuts);
      for (int64_t input = 0; input <= Peeled::largest; ++input)
        ASSERT_EQ(peeled.valueAt(input), input + 5)
            << signPeelingBits << " " << cuts;
    }
}

TEST(Peeling, ReadsASignThatItLeavesAsOneBit) {
  EXPECT_EQ(Peeled(0, 0).precisionOfSigns(), 1u);
  EXPECT_GT(Peeled(unlimited, 0).precisionOfSigns(), 5u);
}

} // namespace
} // namespace lutsmith::plan
