// Public tables in polynomials. A tree of CMuxes picks a polynomial by the high
// selectors, and further ones rotate it by the low selectors. Entries lie side
// by side in a polynomial (vertical packing), and so do the fields of the
// result (horizontal packing).
#pragma once

#include "passes/strategies/tables/Selection.h"

namespace lutsmith::plan {

struct TableContents {
  Range range;
  TableVariants variants;
  /// What an input with these low bits adds to an index.
  std::function<uint64_t(size_t input, uint64_t bits)> indexOfBits;
  std::function<Integer(uint32_t table, uint64_t index)> at;
};

/// Of a table whose inputs' low spanBits are the addresses.
TableContents contentsOf(const Table &table);

EncodedRef readPackedTable(Builder &builder, TableContents contents,
                           std::vector<Address> addresses, uint32_t lanes);

/// Adds CMuxes that pick one of 2^count polynomials, by the selectors from
/// `first` on.
Diagram::Edge
pickPolynomial(Diagram &diagram, size_t leaves, unsigned first, unsigned count,
               llvm::function_ref<Diagram::Edge(uint32_t)> polynomial,
               uint32_t index = 0);

/// Adds CMuxes that bring the entry at `count` selectors, from `first` on, to
/// the front.
Diagram::Edge rotateToFront(Diagram &diagram, size_t leaves, Diagram::Edge edge,
                            unsigned count, uint32_t stride,
                            unsigned first = 0);

} // namespace lutsmith::plan
