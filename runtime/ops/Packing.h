// Moves Lwe ciphertexts into the coefficients of a Glwe, by automorphisms.
#pragma once

#include "runtime/ops/Op.h"

namespace lutsmith::ops {

struct Packing {
  static constexpr Step automorphism{
      Primitive::Trace, Spread::ByLane, [](const model::Parameters &p) {
        return model::automorphismCost(p.ring, *p.trace);
      }};
  static constexpr Step trace{
      Primitive::Trace, Spread::ByLane, [](const model::Parameters &p) {
        return automorphism.time(p) * polynomialLogOf(p);
      }};

  /// Merging 2^d entries takes 2^d - 1 automorphisms, d of which the trace
  /// would have taken anyway.
  static Work work(uint32_t lanes, uint32_t countLog, bool fills) {
    uint64_t merges = (uint64_t{1} << countLog) - 1 - countLog;
    Needs needs{.trace = true, .minPolynomialSize = 1u << countLog};
    if (fills)
      needs.filledBoxesLog = countLog;
    return {.lanes = lanes,
            .steps = {{{&trace, lanes}, {&automorphism, lanes * merges}}},
            .needs = needs};
  }
  static Work work(const schema::Packing &op, const Operation &operation) {
    return work(operation.lanes, op.count_log(), op.fill());
  }

  /// Of whichever coefficient is read. Lanes with equal entries gain equal
  /// noise.
  template <NoiseDomain D>
  static D::Noise noise(D &domain, const D::Noise &anyEntry) {
    return domain.sum(terms<D>(
        {{anyEntry}, {domain.sharedByAll(Variance::of(PackingNoise))}}));
  }

  static void setVariances(SourceVariances &sources, const Needs &needs,
                           const model::Parameters &p) {
    if (needs.trace && p.trace)
      sources[PackingNoise] = model::packingVariance(
          p.ring, *p.trace, std::min(needs.filledBoxesLog, polynomialLogOf(p)));
  }

  static void verify(const schema::Packing &op, BufferVerifier &buffers,
                     const model::Parameters &parameters) {
    require(parameters.trace.has_value(), "the keys cannot pack");
    require(op.count_log() <= polynomialLogOf(parameters), "2^", op.count_log(),
            " entries do not fit in a polynomial");
    buffers.write(op.result(), {Kind::Glwe}).pack = &op;
    std::span operands = itemsOf(op.operands());
    std::span columns = itemsOf(op.columns());
    if (columns.empty()) {
      require(operands.size() <= 1u << op.count_log(),
              "it has more operands than entries");
      for (uint32_t operand : operands)
        buffers.read(operand, {Kind::Lwe});
      return;
    }
    requireCount(columns.size(), uint64_t{buffers.lanes()} << op.count_log(),
                 "columns");
    int64_t end = buffers.readColumns(operands, {Kind::Lwe});
    for (int32_t column : columns)
      require(column >= -1 && column < end, "column ", column,
              " is out of range: there are ", end);
  }

  /// For an operation that rotates the result by an input of this precision.
  static void verifyTable(const schema::View &table, BufferVerifier &buffers,
                          uint32_t precision) {
    const schema::Packing &op = *buffers.read(table, Kind::Glwe).pack;
    require(op.fill() && op.count_log() < precision,
            "the encrypted table does not fill its boxes");
  }

  /// The ciphertext that goes to this entry; empty for a zero.
  static std::span<uint64_t> entryOf(const schema::Packing &op,
                                     const Lane &lane, uint32_t entry) {
    std::span columns = itemsOf(op.columns());
    if (columns.empty() && entry < op.operands()->size())
      return lane[op.operands()->Get(entry)];
    int32_t column =
        columns.empty()
            ? -1
            : columns[(size_t{lane.index} << op.count_log()) + entry];
    return column < 0 ? std::span<uint64_t>() : lane.column(column);
  }

  static void simulate(const schema::Packing &op, const Lane &lane,
                       Simulator &) {
    for (uint32_t entry = 0; uint64_t &phase : lane[op.result()]) {
      std::span source = entryOf(op, lane, entry++);
      phase = source.empty() ? 0 : source[0];
    }
  }

  /// Cuts a simulated result into equal parts, and reads the first coefficient
  /// of one. Its noise is drawn only now, since most are never read.
  static uint64_t read(const schema::View &packed, uint32_t part,
                       uint32_t parts, const Lane &lane, Simulator &simulator) {
    const schema::Packing &op =
        *simulator.function.buffers[packed.buffer()].pack;
    uint64_t place = uint64_t{part} << op.count_log();
    bool isEntry = op.fill() || place % parts == 0;
    return (isEntry ? lane[packed][place / parts] : 0) +
           simulator.errorOf([&] { return noise(simulator, 0); });
  }
};

} // namespace lutsmith::ops
