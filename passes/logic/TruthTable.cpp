#include "passes/logic/TruthTable.h"

namespace lutsmith::plan {

/// The same, though it may keep variables that no longer matter.
static TruthTable withFixed(const TruthTable &table, size_t place, bool value) {
  TruthTable result{table.variables};
  result.variables.erase(result.variables.begin() + place);
  for (unsigned row = 0; row < result.rows(); ++row) {
    unsigned below = row & ((1u << place) - 1);
    result.values |=
        uint64_t{table.at((row - below) << 1 | value << place | below)} << row;
  }
  return result;
}

static TruthTable withoutIdleVariables(TruthTable table) {
  for (size_t place = table.variables.size(); place-- > 0;)
    if (TruthTable low = withFixed(table, place, false);
        low.values == withFixed(table, place, true).values)
      table = std::move(low);
  return table;
}

TruthTable TruthTable::cofactor(size_t place, bool value) const {
  return withoutIdleVariables(withFixed(*this, place, value));
}

std::optional<TruthTable> TruthTable::compose(uint8_t outer,
                                              llvm::ArrayRef<TruthTable> inner,
                                              size_t most) {
  TruthTable result;
  for (const TruthTable &part : inner)
    llvm::append_range(result.variables, part.variables);
  llvm::sort(result.variables);
  result.variables.erase(llvm::unique(result.variables),
                         result.variables.end());
  if (result.variables.size() > most)
    return std::nullopt;

  std::array<uint8_t, 1 << maxVariables> outerRows{};
  for (auto [index, part] : llvm::enumerate(inner)) {
    llvm::SmallVector<unsigned, maxVariables> places;
    for (uint32_t variable : part.variables)
      places.push_back(llvm::find(result.variables, variable) -
                       result.variables.begin());
    for (unsigned row = 0; row < result.rows(); ++row) {
      unsigned ownRow = 0;
      for (unsigned place : llvm::reverse(places))
        ownRow = ownRow << 1 | (row >> place & 1);
      outerRows[row] |= part.at(ownRow) << index;
    }
  }
  for (unsigned row = 0; row < result.rows(); ++row)
    result.values |= uint64_t(outer >> outerRows[row] & 1) << row;
  return withoutIdleVariables(std::move(result));
}

} // namespace lutsmith::plan
