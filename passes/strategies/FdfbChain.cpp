// The full-domain bootstrap: a table over an input with no padding bit, from a
// sign and a second rotation chained after it. The builder also falls back on
// it wherever wrap-around arithmetic has used the padding up.
#include "passes/strategies/FullDomain.h"

namespace lutsmith::plan {
namespace {

struct Chained final : FullDomain {
  std::string_view name() const override { return "fdfb-chain"; }

  Wire lookup(Builder &builder, const Wire &index, const Stack &stack,
              Builder::Functions f) const override {
    return builder.fullDomainLookup(index, stack, f);
  }
};

} // namespace

const Strategy &fdfbChainStrategy() {
  static const Chained strategy;
  return strategy;
}

} // namespace lutsmith::plan
