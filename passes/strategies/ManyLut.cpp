// Several tables in one accumulator (Chillotti, Ligier, Orfila and Tap,
// "Improved Programmable Bootstrapping with Larger Precision and Efficient
// Arithmetic Circuits for TFHE"). The results gain no noise. Interleaved, 2^θ
// tables make only the modulus switch 2^θ times coarser. In blocks, they divide
// the margin for all noise, but suit any key.
#include "passes/strategies/WordTable.h"

namespace lutsmith::plan {
namespace {

/// With more, no ring is large enough.
constexpr unsigned maxInterleavedPrecision = 8;

struct ManyTables final : WordTable {
  explicit ManyTables(bool inBlocks) : inBlocks(inBlocks) {}
  bool inBlocks;

  std::string_view name() const override {
    return inBlocks ? "many-lut-blocks" : "many-lut";
  }
  unsigned method() const override {
    return inBlocks ? ManyLutBlocks : ManyLut;
  }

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
      bundle.add(llvm::ArrayRef(bundle.readings).take_back(count), name(),
                 inBlocks);
      bundle.readings.resize(bundle.readings.size() - count);
    }
  }
};

} // namespace

const Strategy &manyLutStrategy() {
  static const ManyTables strategy(/*inBlocks=*/false);
  return strategy;
}

const Strategy &manyLutBlocksStrategy() {
  static const ManyTables strategy(/*inBlocks=*/true);
  return strategy;
}

} // namespace lutsmith::plan
