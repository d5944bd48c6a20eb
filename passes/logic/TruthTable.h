// Boolean functions of a few variables, which are named by numbers.
#pragma once

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace lutsmith::plan {

struct TruthTable {
  static constexpr size_t maxVariables = 6;

  /// In rising order. The function depends on every one.
  llvm::SmallVector<uint32_t, maxVariables> variables;
  /// Bit i is the value where variable j is bit j of i.
  uint64_t values = 0;

  static TruthTable ofVariable(uint32_t variable) { return {{variable}, 0b10}; }
  /// `outer` of the functions `inner`, if that has at most `most` variables.
  /// Bit i of `outer` is its value where function j gives bit j of i.
  static std::optional<TruthTable>
  compose(uint8_t outer, llvm::ArrayRef<TruthTable> inner, size_t most);

  unsigned rows() const { return 1u << variables.size(); }
  bool at(unsigned row) const { return values >> row & 1; }
  TruthTable operator~() const {
    return {variables, ~values & (~uint64_t{0} >> (64 - rows()))};
  }
  /// With the variable in this place fixed.
  TruthTable cofactor(size_t place, bool value) const;

  bool operator==(const TruthTable &) const = default;
  bool operator<(const TruthTable &other) const {
    return std::tie(variables, values) <
           std::tie(other.variables, other.values);
  }
};

} // namespace lutsmith::plan
