// The two ends of a loop. Each is stored as a copy, and the function's list of
// loops joins them.
#include "dialects/tfhe/ops/Op.h"

namespace lutsmith::tfhe {

NextTurnOp CarriedOp::getNextTurn() {
  for (OpOperand &use : getResult().getUses())
    if (auto next = dyn_cast<NextTurnOp>(use.getOwner());
        next && use.getOperandNumber() == 0)
      return next;
  return nullptr;
}

LogicalResult CarriedOp::verify() {
  return Checks(*this)
      .that(getTurns() >= 1, "needs a turn")
      .that(bool(getNextTurn()), "needs a tfhe.next_turn")
      .lanes(getInitial(), lanesOf(getResult()))
      .noDecryption();
}

ops::Work CarriedOp::work(const Keys &) { return workOfCopy(*this); }

void CarriedOp::propagateNoise(Propagation &noise) {
  ops::Variance bound = noise.largestVariance(getInitial());
  bound.raiseTo(noise.assumedOf(*this));
  noise.define(*this, noise.sharedByAll(bound));
}

void CarriedOp::write(ActionWriter &writer) {
  writeCopy(writer, getInitial(), *this);
}

LogicalResult NextTurnOp::verify() {
  auto carried = getCarried().getDefiningOp<CarriedOp>();
  return Checks(*this)
      .that(carried && carried.getNextTurn() == *this &&
                carried.getType() == getType(),
            "needs a tfhe.carried of its own, and of its type")
      .lanes(getValue(), lanesOf(getResult()))
      .noDecryption();
}

ops::Work NextTurnOp::work(const Keys &) { return workOfCopy(*this); }

void NextTurnOp::propagateNoise(Propagation &noise) {
  noise.handOver(getValue(), getCarried());
  noise.define(*this, noise[getValue()]);
}

void NextTurnOp::write(ActionWriter &writer) {
  writeCopy(writer, getValue(), *this);
}

} // namespace lutsmith::tfhe
