#include "dialects/tfhe/ops/Op.h"

namespace lutsmith::tfhe {

LogicalResult ClearSelectorOp::verify() {
  constexpr uint32_t most = ops::ClearSelector::maxPrecision;
  return Checks(*this)
      .that(getPrecision() >= 1 && getPrecision() <= most,
            "needs a precision from 1 to ", most)
      .lanes(getInput(), lanesOf(getResult()));
}

ops::Work ClearSelectorOp::work(const Keys &) {
  return ops::ClearSelector::work(lanesOf(getResult()));
}

/// A selector's noise counts in the networks that read it.
void ClearSelectorOp::propagateNoise(Propagation &) {}

void ClearSelectorOp::write(ActionWriter &writer) {
  auto &action = writer.start<schema::ClearSelectorT>();
  action.operand = writer.bufferOf(getInput());
  action.precision = getPrecision();
  action.true_for = getTrueFor();
  action.result = writer.bufferOf(*this);
}

} // namespace lutsmith::tfhe
