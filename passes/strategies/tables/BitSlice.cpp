// The bootstrap on a slice of the message's bits (Chillotti, Ligier, Orfila and
// Tap, "Improved Programmable Bootstrapping with Larger Precision and Efficient
// Arithmetic Circuits for TFHE"). Where a table ignores its input's high bits,
// they are shifted off the torus. That leaves no padding bit.
#include "passes/strategies/Strategy.h"

namespace lutsmith::plan {
namespace {

constexpr unsigned maxInputBits = 16;

/// The fewest low bits that decide the table, if a rotation can take them.
std::optional<unsigned> findSlice(const Table &table) {
  auto repeatsAfter = [&](uint64_t period, uint64_t entries) {
    // An odd stride visits all, and soon meets a step that is far from 0.
    constexpr uint64_t stride = 0x9e3779b9;
    for (uint64_t i = 0, size = std::bit_ceil(entries); i < size; ++i)
      if (uint64_t index = i * stride % size;
          period <= index && index < entries)
        for (uint32_t t = 0; t < table.variants.count; ++t)
          if (table.evaluate(t, index) != table.evaluate(t, index % period))
            return false;
    return true;
  };
  unsigned most = std::min(table.bits() - 1, maxLookupBits);
  if (table.bits() < 2 || !repeatsAfter(uint64_t{1} << most, table.entries()))
    return std::nullopt;
  unsigned bits = 1;
  while (!repeatsAfter(uint64_t{1} << bits, uint64_t{1} << most))
    ++bits;
  return bits;
}

std::optional<unsigned> sliceOf(const Table &table) {
  return *table.site().remembered<std::optional<unsigned>>(
      {uint64_t(&table)}, [&] { return findSlice(table); });
}

struct BitSlice final : TableLowering {
  bool appliesTo(const Table &table) const override {
    return table.inputs.size() == 1 && table.bits() <= maxInputBits &&
           sliceOf(table);
  }

  /// Any other input has digits, of which the high ones are simply not read.
  bool competesFor(const Table &table) const override {
    return table.inputs[0]->isLinear();
  }

  EncodedRef emit(const Table &table, Operands inputs) const override {
    Builder &builder = inputs[0]->builder;
    const Site &site = table.site();
    Wire slice = builder.residue(inputs[0]->word(), *sliceOf(table));
    auto make = [&builder, &table, &site, slice](Field field) {
      return builder.fullDomainLookup(
          slice, table.variants, [&](uint32_t t, int64_t i) {
            return field.of(table.evaluate(t, i), site.range);
          });
    };
    return fromFields(builder, std::move(make), site.range, site.lanes);
  }
};

} // namespace

extern const Strategy bitSliceStrategy{
    .name = "bit-slice",
    .needs = "a table that ignores its input's high bits",
    .traits = LeadsPlans | Speculative,
    .tables = &instance<BitSlice>,
};

} // namespace lutsmith::plan
