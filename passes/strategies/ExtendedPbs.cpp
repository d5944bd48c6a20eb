// A bootstrap that emulates a larger ring with several accumulators of the
// usual one, so wide tables need no wide keys (Lee and Yoon, "Discretization
// Error Reduction for High Precision Torus Fully Homomorphic Encryption").
#include "passes/strategies/WordTable.h"

namespace lutsmith::plan {
namespace {

struct ExtendedBootstrap final : WordTable {
  std::string_view name() const override { return "extended-pbs"; }
  unsigned method() const override { return ExtendedPbs; }

  /// The rotation is the plain one; the parameter search extends it.
  void rotate(Bundle &bundle) const override {
    findStrategy("pbs")->rotate(bundle);
  }
};

} // namespace

const Strategy &extendedPbsStrategy() {
  static const ExtendedBootstrap strategy;
  return strategy;
}

} // namespace lutsmith::plan
