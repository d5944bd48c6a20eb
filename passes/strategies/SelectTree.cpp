// A private table, halved by a selection for each bit of the index.
#include "passes/strategies/PrivateTable.h"

namespace lutsmith::plan {
namespace {

// Addresses that tell the derived matrices apart.
constexpr char spreadKey = 0, halfKey = 0, repeatKey = 0;

struct SelectTree final : Strategy {
  std::string_view name() const override { return "select-tree"; }

  bool appliesTo(const Site &site) const override {
    return site.kind == Kind::Pick;
  }

  Ref emit(const Site &site, Operands x) const override {
    const Matrix &rows = *site.matrix;
    uint32_t lanes = site.lanes;
    unsigned bits = spanBits(x[1]->range);
    if (uint64_t(lanes) << bits > maxElements)
      throw Unsuitable("a private table is too large for so many indices");
    auto derive = [&](Matrix::Key key, uint32_t count, auto column) {
      return rows.derived(key, [&] { return Matrix::gather(count, column); });
    };

    // Lanes are indexed [the index's bits][the result's lane].
    Ref table = gather(
        x[0], derive({&spreadKey, 0}, lanes << bits, [&](uint32_t i) {
          return laneOfEntry(site, rows.columns[i % lanes],
                             withLowBits(site.operands[1]->range, i / lanes));
        }));
    for (unsigned bit = bits; bit-- > 0;) {
      uint32_t count = lanes << bit;
      auto half = [&](uint32_t which) {
        return gather(table,
                      derive({&halfKey, 2 * bit + which}, count,
                             [&](uint32_t i) { return which * count + i; }));
      };
      Ref chooser = gather(x[1], derive({&repeatKey, bit}, count,
                                        [&](uint32_t i) { return i % lanes; }));
      table = select(chooser->field({bit, 1}), half(1), half(0));
    }
    return table;
  }
};

} // namespace

const Strategy &selectTreeStrategy() {
  static const SelectTree strategy;
  return strategy;
}

} // namespace lutsmith::plan
