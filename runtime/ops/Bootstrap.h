// Looks a message up in a table, by a blind rotation. The result's noise does
// not depend on the input's.
#pragma once

#include "runtime/model/Rotating.h"
#include "runtime/model/Sanitization.h"
#include "runtime/ops/Extractions.h"
#include "runtime/ops/Packing.h"

namespace lutsmith::ops {

struct Bootstrap {
  static RotationKind kindOf(const schema::Bootstrap &op) {
    return {.key = op.key(),
            .precision = op.precision(),
            .interleaveLog = op.interleave_log(),
            .minExtensionLog = op.extension_log(),
            .maxExtensionLog = op.extension_log(),
            .sanitizes = op.sanitizes()};
  }

  /// `taps` counts those of all the extractions.
  static Work work(uint32_t lanes, const RotationKind &kind, uint64_t taps) {
    Work work = linearWork(lanes, lanes * taps);
    work.rotation = kind;
    work.needs.sanitizingKeys[kind.key] = kind.sanitizes;
    return work;
  }
  static Work work(const schema::Bootstrap &op, const Operation &operation) {
    uint64_t taps = 0;
    for (const schema::Extraction *extraction : *op.extractions())
      taps += extraction->taps()->size();
    return operation.plain ? linearWork(operation.lanes, operation.lanes * taps)
                           : work(operation.lanes, kindOf(op), taps);
  }

  /// Of one extraction from clear tables, which `phases` gives.
  template <NoiseDomain D>
  static D::Noise noise(D &domain, const RotationKind &kind,
                        std::span<const model::Tap> taps, auto phases) {
    if (!kind.sanitizes)
      return domain.extracted(kind, taps);
    uint32_t precision = model::precisionOf(phases());
    return domain.independent(
        Variance::of(SanitizedNoise, std::ldexp(1, 2 * precision)));
  }

  /// Of one extraction from an encrypted table, whose noise each tap carries.
  template <NoiseDomain D>
  static D::Noise noiseWithTable(D &domain, const RotationKind &kind,
                                 std::span<const model::Tap> taps,
                                 const D::Noise &table) {
    double weight = 0;
    for (const model::Tap &tap : taps)
      weight += std::abs(double(tap.weight));
    return domain.sum(
        terms<D>({{domain.extracted(kind, taps)}, {table, weight}}));
  }

  static void setVariances(SourceVariances &sources, const Needs &needs,
                           const model::Parameters &p) {
    for (size_t index = 0; const model::SmallKey &key : p.smallKeys)
      if (needs.sanitizingKeys[index++]) {
        sources.raise(SanitizedNoise, model::sanitizedVariance(p.ring, key, 0));
        sources.raise(Rerandomization,
                      model::rerandomizationVariance(p.ring, key));
      }
  }

  static void verify(const schema::Bootstrap &op, BufferVerifier &buffers,
                     const model::Parameters &parameters) {
    constexpr uint32_t maxPlainTableLog = 28;
    Kind kind = buffers.typeOf(op.operand(), {Kind::Plain, Kind::Lwe}).kind;
    require(op.extension_log() <= model::maxExtensionLog, "the extension is 2^",
            op.extension_log(), "; the limit is 2^", model::maxExtensionLog);
    uint32_t roomLog = kind == Kind::Plain
                           ? maxPlainTableLog
                           : polynomialLogOf(parameters) + op.extension_log();
    require(op.interleave_log() <= roomLog, "it has too many slots");
    requirePrecision(op.precision(), roomLog + 1 - op.interleave_log());
    verifyExtractions(*op.extractions(), buffers, kind, op.precision(),
                      1u << op.interleave_log());
    buffers.read(op.operand(), {kind});
    if (kind == Kind::Plain || !op.encrypted_table()) {
      verifyClearTables(op, buffers.lanes());
    } else {
      require(itemsOf(op.tables()).empty() &&
                  itemsOf(op.table_of_lane()).empty(),
              "it has both clear and encrypted tables");
      Packing::verifyTable(*op.encrypted_table(), buffers, op.precision());
    }
    if (kind == Kind::Plain)
      return require(!op.encrypted_table(),
                     "a Plain operand cannot read an encrypted table");
    const model::SmallKey &key = requireKey(parameters, op.key());
    require(key.rotating != model::Rotating::ByAutomorphisms ||
                op.interleave_log() == 0,
            "a key that rotates by automorphisms cannot interleave tables");
    if (op.extension_log() > 0)
      verifyExtension(op, key, polynomialLogOf(parameters));
    if (op.sanitizes())
      verifySanitizing(op, key, parameters.ring);
  }

  /// Indexed [box][slot].
  static std::span<const uint64_t> clearTable(const schema::Bootstrap &op,
                                              uint32_t lane) {
    std::span tableOfLane = itemsOf(op.table_of_lane());
    size_t size = size_t{1} << (op.precision() - 1 + op.interleave_log());
    size_t table = tableOfLane.empty() ? 0 : tableOfLane[lane];
    return itemsOf(op.tables()).subspan(table * size, size);
  }

  static void simulate(const schema::Bootstrap &op, const Lane &lane,
                       Simulator &simulator) {
    RotationKind kind = kindOf(op);
    uint64_t message = simulator.switchedMessage(lane[op.operand()][0], kind,
                                                 lane, op.approximate());
    auto phases = [&] { return clearTable(op, lane.index); };
    auto entry = [&](uint64_t box, uint32_t slot) {
      const schema::View *table = op.encrypted_table();
      return table ? Packing::read(*table, box, kind.boxes(), lane, simulator)
                   : phases()[(box << kind.interleaveLog) + slot];
    };
    for (const schema::Extraction *extraction : *op.extractions()) {
      uint64_t &result = lane[extraction->result()][0];
      result = sumTaps(*extraction, kind.precision, message, entry);
      if (!lane.operation.plain)
        result += simulator.errorOf([&] {
          return noise(simulator, kind, tapsOf(*extraction), phases);
        });
    }
  }

private:
  static void verifyClearTables(const schema::Bootstrap &op, uint32_t lanes) {
    size_t entries = itemsOf(op.tables()).size();
    uint32_t sizeLog = op.precision() - 1 + op.interleave_log();
    std::span tableOfLane = itemsOf(op.table_of_lane());
    if (tableOfLane.empty())
      return requireCount(entries, uint64_t{1} << sizeLog, "table entries");
    require(lowBits(entries, sizeLog) == 0, "the last table is incomplete");
    requireCount(tableOfLane.size(), lanes, "table indices");
    requireBelow(tableOfLane, entries >> sizeLog, "table");
  }

  static void verifyExtension(const schema::Bootstrap &op,
                              const model::SmallKey &key,
                              uint32_t polynomialLog) {
    require(
        model::canExtend(key.rotating),
        "an extended rotation needs a key that rotates singly or in blocks");
    require(op.interleave_log() == 0 && !op.encrypted_table(),
            "an extended rotation needs clear tables of one slot");
    for (const schema::Extraction *extraction : *op.extractions())
      for (const schema::Tap &tap : structsOf(extraction->taps()))
        require(lowBits(uint64_t{tap.box()} << polynomialLog,
                        op.precision() - 1) == 0,
                "box ", tap.box(),
                " does not start at a multiple of the extension");
  }

  static void verifySanitizing(const schema::Bootstrap &op,
                               const model::SmallKey &key, model::Ring ring) {
    require(key.rotating != model::Rotating::ByAutomorphisms &&
                model::groupsOf(key) >= ring.glweDimension,
            "its key cannot sanitise");
    std::span taps = structsOf(op.extractions()->Get(0)->taps());
    require(op.extractions()->size() == 1 && taps.size() == 1 &&
                taps[0].box() == 0 && taps[0].weight() == 1 &&
                op.interleave_log() == 0 && op.extension_log() == 0 &&
                !op.encrypted_table(),
            "a sanitising rotation reads one entry of a plain, clear table");
  }
};

} // namespace lutsmith::ops
