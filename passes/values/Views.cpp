#include "passes/values/Encoded.h"

namespace lutsmith::plan {

/// The top of `source` from `shift` on, counted from `base`.
static Wire topFrom(Encoded &source, unsigned shift, const Integer &base) {
  Integer offset = shiftRight(source.range.low, shift) - base;
  return source.field({shift, 0}) + int64_t(offset);
}

namespace {

class Gathered final : public Encoded {
public:
  Gathered(EncodedRef source, MatrixRef matrix, bool convertsFirst)
      : Encoded(source->builder, source->range, matrix->rows()),
        source(std::move(source)), matrix(std::move(matrix)),
        convertsFirst(convertsFirst) {}

  bool isSliced() const override { return source->isSliced(); }

  std::optional<std::pair<EncodedRef, unsigned>> unreduced() override {
    auto result = source->unreduced();
    if (result)
      result->first = gather(result->first, matrix, convertsFirst);
    return result;
  }

  std::vector<EncodedRef> xorTerms() override {
    std::vector<EncodedRef> terms = source->xorTerms();
    for (EncodedRef &term : terms)
      term = gather(term, matrix, convertsFirst);
    return terms;
  }

  std::optional<ZeroTest> zeroTest() override {
    std::optional<ZeroTest> test = source->zeroTest();
    if (test)
      test->count = move(test->count);
    return test;
  }

private:
  Wire move(const Wire &wire) {
    return builder.map(matrix, wire, source->lanes);
  }

  CarrySave makeCarrySave() override {
    CarrySave result(source->carrySave().constant);
    for (const Limb &limb : source->carrySave().limbs)
      result.add(move(limb.wire), limb.shift);
    return result;
  }

  Digits makeDigits() override {
    if (!convertsFirst)
      return Encoded::makeDigits();
    Digits result = source->digits();
    for (Digit &digit : result.low)
      digit.wire = move(digit.wire);
    result.top = move(result.top);
    return result;
  }

  Wire makeField(Field field) override {
    return convertsFirst || isSliced() ? move(source->field(field))
                                       : Encoded::makeField(field);
  }

  std::vector<SelectorDigit> makeSelectors(Field whole) override {
    if (!convertsFirst)
      return Encoded::makeSelectors(whole);
    std::vector<SelectorDigit> result =
        source->selectors(whole.shift, whole.width);
    for (SelectorDigit &digit : result)
      for (View &view : digit.selectors)
        view.gather = view.gather ? after(view.gather) : matrix;
    return result;
  }

  MatrixRef after(const MatrixRef &earlier) const {
    return matrix->derivedGather(
        intptr_t(earlier.get()), lanes,
        [&](uint32_t lane) { return earlier->columns[matrix->columns[lane]]; });
  }

  EncodedRef source;
  MatrixRef matrix;
  bool convertsFirst;
};

class Unpacked final : public Encoded {
public:
  Unpacked(EncodedRef source, unsigned shift, unsigned width,
           const Range &range)
      : Encoded(source->builder, range, source->lanes),
        source(std::move(source)), shift(shift), width(width) {}

  /// A far narrower range would have the source make needlessly wide fields.
  bool isSliced() const override {
    return source->isSliced() &&
           (width ||
            spanBits(shiftRight(source->range, shift)) <= spanBits(range) + 1);
  }

  std::optional<std::pair<EncodedRef, unsigned>> unreduced() override {
    if (shift || !width || source->isSliced())
      return std::nullopt;
    return std::pair(source, width);
  }

  std::vector<EncodedRef> xorTerms() override {
    return isWhole() ? source->xorTerms() : std::vector<EncodedRef>();
  }

private:
  bool isWhole() const { return !shift && !width; }

  CarrySave makeCarrySave() override {
    return isWhole() && !isSliced() ? source->carrySave()
                                    : Encoded::makeCarrySave();
  }

  Digits makeDigits() override {
    if (isSliced() || isWhole())
      return Encoded::makeDigits();
    const Digits &all = source->digits();
    unsigned end = width ? shift + width : std::max(shift, all.topShift());
    Digits result;
    auto appendUpTo = [&](unsigned cut) {
      unsigned from = shift + result.topShift();
      if (cut > from)
        result.append(source->field({from, cut - from}), cut - from);
    };
    for (const Digit &digit : all.low)
      appendUpTo(std::min(end, digit.shift + digit.width));
    while (shift + result.topShift() < end)
      appendUpTo(
          std::min(end, shift + result.topShift() + builder.digitBits()));
    if (!width) {
      result.top = source->field({end, 0});
      result.base = shiftRight(source->range.low, end);
    }
    return result;
  }

  Wire makeField(Field field) override {
    if (!isSliced())
      return Encoded::makeField(field);
    Integer base = field.width ? 0 : shiftRight(range.low, field.shift);
    unsigned from = shift + field.shift, bits = field.width;
    if (width)
      bits = std::min(bits ? bits : width, width - field.shift);
    if (!bits)
      return topFrom(*source, from, base);
    if (bits <= maxWordBits)
      return source->field({from, bits}) - int64_t(base);
    // A narrow range high up in a wide field: its low bits determine it.
    unsigned few = field.rangeIn(range).bits();
    Wire low = source->field({from, few}) - int64_t(lowBits(base, few));
    return builder.residue(low, few);
  }

  std::vector<SelectorDigit> makeSelectors(Field whole) override {
    if (width && whole.shift + whole.width > width)
      return Encoded::makeSelectors(whole);
    return source->selectors(shift + whole.shift, whole.width);
  }

  EncodedRef source;
  unsigned shift, width;
};

} // namespace

EncodedRef gather(const EncodedRef &source, const MatrixRef &matrix,
                  bool convertsFirst) {
  return std::make_shared<Gathered>(source, matrix, convertsFirst);
}

EncodedRef concat(std::vector<EncodedRef> parts, const Range &range) {
  Builder &builder = parts.front()->builder;
  uint32_t lanes = 0;
  for (EncodedRef &part : parts) {
    part = narrow(part, intersect(part->range, range).value_or(range));
    lanes += part->lanes;
  }
  auto make = [&builder, parts, range](Field field) {
    Integer base = shiftRight(range.low, field.shift);
    std::vector<std::pair<Wire, uint32_t>> wires;
    for (const EncodedRef &part : parts)
      wires.emplace_back(field.width ? part->field(field)
                                     : topFrom(*part, field.shift, base),
                         part->lanes);
    return builder.concat(wires);
  };
  return fromFields(builder, std::move(make), range, lanes);
}

EncodedRef unpack(const EncodedRef &source, unsigned shift, unsigned width,
                  const Range &range) {
  return std::make_shared<Unpacked>(source, shift, width, range);
}

} // namespace lutsmith::plan
