// The full-domain bootstrap: a table over an input with no padding bit, from a
// sign and a second rotation chained after it. The builder also falls back on
// it wherever wrap-around arithmetic has used the padding up.
#include "passes/strategies/WordTable.h"

namespace lutsmith::plan {
namespace {

struct FullDomain final : WordTable {
  std::string_view name() const override { return "fdfb-chain"; }

  bool appliesTo(const Table &table) const override {
    return table.entries() > 2 && WordTable::appliesTo(table);
  }

  bool competesFor(const Table &table) const override {
    return table.entries() > 16 && table.entries() <= 64;
  }

  Wire lookup(Builder &builder, const Wire &index, const Stack &stack,
              Builder::Functions f) const override {
    return builder.fullDomainLookup(index, stack, f);
  }
};

} // namespace

const Strategy &fdfbChainStrategy() {
  static const FullDomain strategy;
  return strategy;
}

} // namespace lutsmith::plan
