// A sparse matrix times the operands' lanes. It adds no noise of its own.
#pragma once

#include "runtime/ops/Op.h"

namespace lutsmith::ops {

struct Map {
  static Work work(uint32_t lanes, uint64_t entries) {
    return linearWork(lanes, entries);
  }
  static Work work(const schema::Map &op, const Operation &operation) {
    return op.packed() ? packedWork(operation.lanes, op.columns()->size(), 1)
                       : work(operation.lanes, op.columns()->size());
  }

  /// The time of a product is given for this many of an operand's lanes, so
  /// that their number can be counted before the ring is known.
  static constexpr uint32_t lanesPerProduct = 2048;
  static constexpr Step packedProduct{
      Primitive::Linear, Spread::ByLane, [](const model::Parameters &p) {
        return model::packedProductCost(p.ring, lanesPerProduct);
      }};

  /// On a packed argument of so many `columns`. Transforming its masks takes as
  /// long as two rows do.
  static Work packedWork(uint32_t lanes, uint64_t entries, uint32_t columns) {
    uint64_t ofRow = 1 + (columns - 1) / lanesPerProduct;
    uint64_t products =
        std::max(entries / lanesPerProduct, (lanes + 2) * ofRow);
    return {.lanes = lanes, .steps = {{{&packedProduct, products}}}};
  }

  static void verify(const schema::Map &op, BufferVerifier &buffers,
                     const model::Parameters &) {
    Kind kind = buffers.write(op.result(), {Kind::Plain, Kind::Lwe}).kind;
    std::span columns = itemsOf(op.columns()),
              starts = itemsOf(op.row_starts());
    std::span operands = itemsOf(op.operands());
    require(!op.packed() || (operands.size() == 1 && kind == Kind::Lwe),
            "a packed map takes one operand to ciphertexts");
    requireBelow(columns,
                 op.packed()
                     ? buffers.readPacked(operands[0])
                     : buffers.readColumns(operands, {Kind::Plain, kind}),
                 "column");
    if (op.weights()->size() != 1)
      requireCount(op.weights()->size(), columns.size(), "weights");
    if (starts.empty())
      return requireCount(columns.size(), buffers.lanes(), "columns");
    requireCount(starts.size(), buffers.lanes() + 1, "row starts");
    require(starts.front() == 0 && starts.back() == columns.size() &&
                std::ranges::is_sorted(starts),
            "the row starts do not rise from 0 to the number of entries");
  }

  /// Calls use(column, weight).
  static void forEachEntry(const schema::Map &op, size_t row, auto use) {
    std::span columns = itemsOf(op.columns()),
              starts = itemsOf(op.row_starts());
    std::span weights = itemsOf(op.weights());
    size_t end = starts.empty() ? row + 1 : starts[row + 1];
    for (size_t i = starts.empty() ? row : starts[row]; i < end; ++i)
      use(columns[i], weights[weights.size() == 1 ? 0 : i]);
  }

  /// The same with masks and without; `Sum` is like PhaseSum.
  template <class Sum>
  static void compute(const schema::Map &op, const Lane &lane) {
    Sum sum{lane[op.result()]};
    forEachEntry(op, lane.index, [&](uint32_t column, int64_t weight) {
      sum.add(lane.column(column), weight);
    });
    sum.finish();
  }

  static void simulate(const schema::Map &op, const Lane &lane, Simulator &) {
    compute<PhaseSum>(op, lane);
  }
};

} // namespace lutsmith::ops
