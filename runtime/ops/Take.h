// Reads lanes at an index that the server knows. It adds no noise.
#pragma once

#include "runtime/ops/Op.h"

namespace lutsmith::ops {

struct Take {
  static Work work(uint32_t lanes) { return linearWork(lanes, lanes); }
  static Work work(const schema::Take &, const Operation &operation) {
    return work(operation.lanes);
  }

  static void verify(const schema::Take &op, BufferVerifier &buffers,
                     const model::Parameters &) {
    Kind kind = buffers.write(op.result(), {Kind::Plain, Kind::Lwe}).kind;
    uint32_t operand = op.operand();
    uint32_t columns = buffers.readColumns({&operand, 1}, {Kind::Plain, kind});
    buffers.read(op.index(), {Kind::Plain});
    requirePrecision(op.precision(), 32);
    require(op.size() >= 1 && op.size() <= columns, "its rows have ", op.size(),
            " of ", columns, " lanes");
    if (op.rows()->size() != 1)
      requireCount(op.rows()->size(), buffers.lanes(), "rows");
    requireBelow(itemsOf(op.rows()), columns / op.size(), "row");
  }

  /// The same with masks and without; `Sum` is like PhaseSum.
  template <class Sum>
  static void compute(const schema::Take &op, const Lane &lane) {
    int64_t message = exactMessage(lane[op.index()][0], op.precision(), lane);
    uint32_t place = std::clamp<int64_t>(op.low() + message, 0, op.size() - 1);
    Sum sum{lane[op.result()]};
    sum.add(lane.column(lane.itemIn(op.rows()) * op.size() + place), 1);
    sum.finish();
  }

  static void simulate(const schema::Take &op, const Lane &lane, Simulator &) {
    compute<PhaseSum>(op, lane);
  }
};

} // namespace lutsmith::ops
