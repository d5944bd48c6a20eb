// Integers as sums of weighted bits.
#pragma once

#include "dialects/fhe/Integer.h"

#include <vector>

namespace lutsmith::plan {

/// The output of a gate, or its opposite. Gate 0 is always false.
struct Literal {
  uint32_t code = 0;

  static Literal ofConstant(bool value) { return {value}; }
  static Literal ofGate(uint32_t gate) { return {2 * gate}; }
  uint32_t gate() const { return code / 2; }
  bool isInverted() const { return code % 2; }
  bool isConstant() const { return gate() == 0; }
  Literal operator~() const { return {code ^ 1}; }
  Literal invertedIf(bool flag) const { return {code ^ flag}; }
  auto operator<=>(const Literal &) const = default;
};

struct WeightedBit {
  Literal bit;
  /// Positive.
  Integer weight;

  /// The lowest bit of a sum that this affects.
  unsigned column() const { return weight.twosComplement().countr_zero(); }
  auto operator<=>(const WeightedBit &) const = default;
};

/// Two's complement: `low` from bit 0 up, and then `fill` for ever.
struct BitString {
  std::vector<Literal> low;
  Literal fill;

  Literal operator[](size_t i) const { return i < low.size() ? low[i] : fill; }
};

/// The constant, plus the weights of the bits that are set.
struct Heap {
  Integer constant;
  std::vector<WeightedBit> terms;

  Heap(Integer constant = 0) : constant(std::move(constant)) {}
  explicit Heap(const BitString &bits);

  /// The weight may have any sign.
  void add(Literal bit, const Integer &weight);
  void add(const Heap &other, const Integer &factor);
  /// Gives each gate one term, so that opposite terms cancel.
  void mergeTerms();
  void sortByColumn();
  /// Congruent modulo 2^bits, with no weight from there on.
  Heap reduced(unsigned bits) const;

  Range range() const;
  /// If adding the terms up takes no carry.
  std::optional<BitString> asBits() const;
  /// The most that can be carried into each column, whatever the constant is,
  /// up to the column after the last term's.
  std::vector<uint32_t> carries() const;

  auto operator<=>(const Heap &) const = default;
};

} // namespace lutsmith::plan
