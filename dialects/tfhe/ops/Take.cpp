#include "dialects/tfhe/ops/Op.h"

namespace lutsmith::tfhe {

LogicalResult TakeOp::verify() {
  uint32_t lanes = lanesOf(getResult());
  size_t rows = getRows().size();
  return Checks(*this)
      .lanes(getIndex(), lanes)
      .count("rows", rows == 1 ? 1 : lanes, rows)
      .below("row", getRows(), lanesOf(getInput()) / std::max(getSize(), 1u))
      .noDecryption();
}

ops::Work TakeOp::work(const Keys &) {
  return ops::Take::work(lanesOf(getResult()));
}

void TakeOp::propagateNoise(Propagation &noise) {
  noise.define(*this, noise.sharedByAll(noise.largestVariance(getInput())));
}

void TakeOp::write(ActionWriter &writer) {
  auto &action = writer.start<schema::TakeT>();
  action.operand = writer.bufferOf(getInput());
  action.index = writer.bufferOf(getIndex());
  action.precision = getPrecision();
  action.low = getLow();
  action.size = getSize();
  writer.copy(action.rows, getRows());
  action.result = writer.bufferOf(*this);
}

} // namespace lutsmith::tfhe
