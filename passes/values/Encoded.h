// A lowered value. It has one encoding of its own (limbs, digits or fields) and
// converts to the others on demand, once, so that all its readers share each
// conversion. Thus a + b stays in limbs until something asks for its digits.
#pragma once

#include "passes/values/CarrySave.h"

namespace lutsmith::plan {

/// Some bits of a value: `width` of them from `shift` on. With no width, all
/// from there on, less the least that they can be, so that they start from 0.
struct Field {
  unsigned shift = 0, width = 0;

  auto operator<=>(const Field &) const = default;
  int64_t of(const Integer &value, const Range &range) const;
  Interval rangeIn(const Range &range) const;
};

/// The selectors of some bits of a value; see selectorCode().
struct SelectorDigit {
  unsigned shift;
  std::vector<View> selectors;
};

/// A truth value that says whether a count is zero. An AND or an OR of many
/// adds their counts, and so takes one rotation.
struct ZeroTest {
  /// Never negative.
  Wire count;
  bool holdsAtZero;
};

class Encoded;
using EncodedRef = std::shared_ptr<Encoded>;

class Encoded {
public:
  Encoded(Builder &builder, const Range &range, uint32_t lanes,
          std::optional<CarrySave> sum = {}, std::optional<Digits> digits = {})
      : builder(builder), range(range), lanes(lanes),
        ownCarrySave(std::move(sum)), ownDigits(std::move(digits)) {
    if (range.isPoint()) {
      ownCarrySave = CarrySave(range.low);
      ownDigits = Digits{{}, 0, range.low};
    }
  }
  virtual ~Encoded() = default;

  Builder &builder;
  const Range range;
  const uint32_t lanes;
  /// See Site::cuts.
  uint64_t cuts = 0;

  /// Limbs whose carries may be waiting.
  const CarrySave &carrySave();
  const Digits &digits();
  Wire field(Field field);
  /// The value less range.low, as one wire.
  Wire word() { return field({}); }
  /// The value itself, as one wire.
  Wire whole() { return word() + int64_t(range.low); }
  /// Of `bits` bits from `shift` on; their shifts count from there.
  std::vector<SelectorDigit> selectors(unsigned shift, unsigned bits);

  /// Whether any field is as cheap as any other, as for a table's result.
  virtual bool isSliced() const { return false; }
  /// A cheaper number that is congruent to the value, and the modulus's bits.
  virtual std::optional<std::pair<EncodedRef, unsigned>> unreduced() {
    return std::nullopt;
  }
  /// Values in digits whose XOR this is, if it is known as one.
  virtual std::vector<EncodedRef> xorTerms() { return {}; }
  virtual std::optional<ZeroTest> zeroTest() { return std::nullopt; }
  /// Whether it has yet to convert itself from other values.
  bool isPending() const { return !ownCarrySave && !ownDigits; }
  /// Fields that cover `whole`, none wider than `width`, and cut where the
  /// value is cut already.
  std::vector<Field> partition(Field whole, unsigned width);

protected:
  // Each default goes through another encoding, so a value must be given one,
  // or override one of these.
  virtual CarrySave makeCarrySave() { return digits().carrySave(); }
  virtual Digits makeDigits();
  virtual Wire makeField(Field field);
  virtual std::vector<SelectorDigit> makeSelectors(Field whole);

  Wire fieldOfDigits(Field field);

private:
  std::optional<CarrySave> ownCarrySave;
  std::optional<Digits> ownDigits;
  std::map<Field, Wire> fields;
  std::map<Field, std::vector<SelectorDigit>> ownSelectors;
};

EncodedRef fromCarrySave(Builder &builder, CarrySave sum, const Range &range,
                         uint32_t lanes);
EncodedRef fromDigits(Builder &builder, Digits digits, const Range &range,
                      uint32_t lanes);
/// The value `range.low + word`.
EncodedRef fromWord(Builder &builder, const Wire &word, const Range &range,
                    uint32_t lanes);
/// A value whose fields are made when they are asked for.
EncodedRef fromFields(Builder &builder, std::function<Wire(Field)> make,
                      const Range &range, uint32_t lanes);
/// Public values that may differ between lanes.
EncodedRef fromConstants(Builder &builder,
                         std::function<Integer(uint32_t lane)> value,
                         const Range &range, uint32_t lanes);
/// From the two's-complement digits that `make` gives, `width` bits at a time.
EncodedRef fromBits(Builder &builder, unsigned width,
                    llvm::function_ref<Wire(Field)> make, const Range &range,
                    uint32_t lanes);

// Views, which only rearrange a value: its lanes, its bits or its range.

/// If `convertsFirst`, the source is converted and then gathered, which is
/// shared with its other readers; else only the gathered lanes are converted.
EncodedRef gather(const EncodedRef &source, const MatrixRef &matrix,
                  bool convertsFirst = true);
EncodedRef concat(std::vector<EncodedRef> parts, const Range &range);
/// (source >> shift) mod 2^width, or all of it if the width is 0. It lies in
/// `range`.
EncodedRef unpack(const EncodedRef &source, unsigned shift, unsigned width,
                  const Range &range);
inline EncodedRef dropLowBits(const EncodedRef &source, unsigned count) {
  return unpack(source, count, 0, shiftRight(source->range, count));
}
/// The source, known to lie in `range`.
inline EncodedRef narrow(const EncodedRef &source, const Range &range) {
  return range == source->range ? source : unpack(source, 0, 0, range);
}

} // namespace lutsmith::plan
