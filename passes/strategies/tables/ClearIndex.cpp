// An index that the server knows needs no cryptography: the server reads the
// entry. Such are a clear argument, and the counter of a rolled loop.
#include "passes/strategies/tables/Selection.h"

namespace lutsmith::plan {
namespace {

struct ClearIndex final : OpLowering, TableLowering {
  bool appliesTo(const Site &site) const override {
    if (site.kind != Kind::Pick)
      return false;
    const Site &index = *site.operands[1];
    return index.clear && !index.isPoint() && index.range.width() < maxWordBits;
  }

  EncodedRef emit(const Site &site, Operands x) const override {
    return take(x[0], x[1]->word(), int64_t(x[1]->range.low),
                int64_t(site.domain.size()), site.matrix->columns, site.lanes);
  }

  /// A narrower table is free as a lookup, too.
  bool appliesTo(const Table &table) const override {
    return table.site().clear && table.isWritten() &&
           table.bits() > maxSelectorBits &&
           table.allEntries() <= maxFusedEntries;
  }

  EncodedRef emit(const Table &table, Operands inputs) const override {
    const Site &site = table.site();
    Wire index;
    for (auto [place, input] : llvm::enumerate(inputs))
      index += input->word() * table.stride(place);
    auto entryAt = [&table](uint32_t lane) {
      return table.at(lane / table.entries(), lane % table.entries());
    };
    const LaneList &rows = table.variants.tableOfLane;
    return take(fromConstants(inputs[0]->builder, entryAt, site.range,
                              table.allEntries()),
                index, 0, table.entries(),
                rows ? *rows : std::vector<uint32_t>{0}, site.lanes);
  }

  static EncodedRef take(const EncodedRef &entries, const Wire &index,
                         int64_t low, uint32_t size, std::vector<uint32_t> rows,
                         uint32_t lanes) {
    Builder &builder = entries->builder;
    if (llvm::all_equal(rows))
      rows.resize(1);
    Take how{.low = low,
             .size = size,
             .rows = std::make_shared<std::vector<uint32_t>>(std::move(rows))};
    auto make = [=, &builder](Field field) {
      return builder.take(entries->field(field), entries->lanes, index, how,
                          lanes);
    };
    return fromFields(builder, std::move(make), entries->range, lanes);
  }
};

} // namespace

extern const Strategy clearIndexStrategy{
    .name = "clear-index",
    .needs = "an array or a table that is read at a clear index",
    .traits = FitsAnyKeys,
    .ops = &instance<ClearIndex>,
    .tables = &instance<ClearIndex>,
};

} // namespace lutsmith::plan
