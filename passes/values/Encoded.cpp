#include "passes/values/Encoded.h"

#include "llvm/Support/SaveAndRestore.h"

namespace lutsmith::plan {

int64_t Field::of(const Integer &value, const Range &range) const {
  Integer high = shiftRight(value, shift);
  return width ? int64_t(high.lowWord()) & Interval::ofBits(width).high
               : int64_t(high - shiftRight(range.low, shift));
}

Interval Field::rangeIn(const Range &range) const {
  Range high = shiftRight(range, shift);
  if (!width && spanBits(high) > maxWordBits)
    throw Unsuitable("a value is too wide for one ciphertext");
  if (width && !shiftRight(high, width).isPoint())
    return Interval::ofBits(width);
  return {of(range.low, range), of(range.high, range)};
}

const CarrySave &Encoded::carrySave() {
  if (!ownCarrySave)
    ownCarrySave = makeCarrySave();
  return *ownCarrySave;
}

const Digits &Encoded::digits() {
  if (!ownDigits)
    ownDigits = makeDigits();
  return *ownDigits;
}

Wire Encoded::field(Field field) {
  Interval possible = field.rangeIn(range);
  if (possible.size() == 1)
    return possible.low;
  // If no higher bit varies, this is the same as all the bits from its shift.
  if (field.width && shiftRight(range, field.shift + field.width).isPoint())
    return this->field({field.shift, 0}) + possible.low;
  auto found = fields.find(field);
  if (found == fields.end())
    found = fields.emplace(field, builder.bounded(makeField(field), possible))
                .first;
  return found->second;
}

std::vector<SelectorDigit> Encoded::selectors(unsigned shift, unsigned bits) {
  Field whole{shift, bits};
  if (bits && !ownSelectors.contains(whole))
    ownSelectors[whole] = makeSelectors(whole);
  return ownSelectors[whole];
}

std::vector<Field> Encoded::partition(Field whole, unsigned width) {
  unsigned shift = whole.shift, end = whole.shift + whole.width;
  std::vector<unsigned> cuts;
  if (!isSliced())
    for (const Digit &digit : digits().low)
      if (digit.shift + digit.width < end)
        cuts.push_back(digit.shift + digit.width);
  cuts.push_back(end);

  std::vector<Field> result;
  for (unsigned cut : cuts)
    while (shift < cut) {
      Field next{shift, std::min(width, cut - shift)};
      shift += next.width;
      // Narrow digits join where that needs no refresh.
      if (!result.empty() && result.back().width + next.width <= width) {
        Field joined{result.back().shift, result.back().width + next.width};
        if (builder.limit(field(joined)) >= joined.width) {
          result.back() = joined;
          continue;
        }
      }
      result.push_back(next);
    }
  return result;
}

Digits Encoded::makeDigits() {
  if (!isSliced())
    return propagateCarries(builder, carrySave(), range,
                            Carry(builder.profile[Setting::Carry]), 0, cuts);
  Digits result;
  unsigned width = builder.digitBits();
  while (spanBits(shiftRight(range, result.topShift())) > width)
    result.append(field({result.topShift(), width}), width);
  result.top = field({result.topShift(), 0});
  result.base = shiftRight(range.low, result.topShift());
  return result;
}

Wire Encoded::makeField(Field field) {
  if (field == Field{})
    return carrySave().collapse(range);
  return fieldOfDigits(field);
}

static Wire bitsOf(Builder &builder, const Wire &digit, unsigned shift,
                   unsigned width) {
  if (shift == 0)
    return builder.residue(digit, width);
  return builder.lookup(digit, [&](int64_t x) {
    return x >> shift & Interval::ofBits(width).high;
  });
}

Wire Encoded::fieldOfDigits(Field field) {
  const Digits &all = digits();
  unsigned end = field.width ? field.shift + field.width : ~0u;
  CarrySave result;
  for (const Digit &digit : all.low) {
    unsigned from = std::max(digit.shift, field.shift);
    unsigned to = std::min(digit.shift + digit.width, end);
    if (from < to)
      result.add(bitsOf(builder, digit.wire, from - digit.shift, to - from),
                 from - field.shift);
  }

  unsigned top = all.topShift();
  if (!field.width && top >= field.shift) {
    result.constant += shiftLeft(all.base, top - field.shift);
    result.add(all.top, top - field.shift);
  } else if (top >= field.shift) {
    if (top < end)
      result.add(
          builder.residue(all.top + int64_t(lowBits(all.base, end - top)),
                          end - top),
          top - field.shift);
  } else {
    return builder.lookup(all.top, [&](int64_t x) {
      return field.of(shiftLeft(all.base + x, top), range);
    });
  }
  return result.collapse(field.width ? Range{0, powerOfTwo(field.width) - 1}
                                     : shiftRight(range, field.shift));
}

std::vector<SelectorDigit> Encoded::makeSelectors(Field whole) {
  if (range == Range{0, 1} && whole == Field{0, 1})
    return {{0, {builder.selectorOfBit(word(), lanes)}}};
  std::vector<SelectorDigit> result;
  for (Field part : partition(whole, builder.profile[Setting::SelectorBits]))
    result.push_back({part.shift - whole.shift,
                      builder.selectors(field(part), lanes, part.width)});
  return result;
}

namespace {

struct OfFields final : Encoded {
  OfFields(Builder &builder, std::function<Wire(Field)> make,
           const Range &range, uint32_t lanes)
      : Encoded(builder, range, lanes), make(std::move(make)),
        scope(builder.scope) {}
  bool isSliced() const override { return true; }
  Wire makeField(Field field) override {
    llvm::SaveAndRestore asProducer(builder.scope, scope);
    return make(field);
  }
  std::function<Wire(Field)> make;
  Builder::Scope scope;
};

} // namespace

EncodedRef fromCarrySave(Builder &builder, CarrySave sum, const Range &range,
                         uint32_t lanes) {
  return std::make_shared<Encoded>(builder, range, lanes, std::move(sum));
}

EncodedRef fromDigits(Builder &builder, Digits digits, const Range &range,
                      uint32_t lanes) {
  return std::make_shared<Encoded>(builder, range, lanes, std::nullopt,
                                   std::move(digits));
}

EncodedRef fromWord(Builder &builder, const Wire &word, const Range &range,
                    uint32_t lanes) {
  CarrySave sum(range.low);
  sum.add(builder.bounded(word, fromZero(range)), 0);
  return fromCarrySave(builder, std::move(sum), range, lanes);
}

EncodedRef fromFields(Builder &builder, std::function<Wire(Field)> make,
                      const Range &range, uint32_t lanes) {
  return std::make_shared<OfFields>(builder, std::move(make), range, lanes);
}

EncodedRef fromConstants(Builder &builder,
                         std::function<Integer(uint32_t)> value,
                         const Range &range, uint32_t lanes) {
  auto make = [=, &builder](Field field) {
    return builder.constants(lanes, field.rangeIn(range), [=](uint32_t lane) {
      return field.of(value(lane), range);
    });
  };
  return fromFields(builder, std::move(make), range, lanes);
}

EncodedRef fromBits(Builder &builder, unsigned width,
                    llvm::function_ref<Wire(Field)> make, const Range &range,
                    uint32_t lanes) {
  bool isSigned = range.low < 0;
  unsigned bits = range.width() - isSigned;
  auto digit = [&](Field field) {
    Interval possible = field.rangeIn(range);
    return possible.size() == 1 ? Wire(possible.low)
                                : builder.bounded(make(field), possible);
  };
  Digits digits;
  while (digits.topShift() < bits) {
    Field field{digits.topShift(), std::min(width, bits - digits.topShift())};
    digits.append(digit(field), field.width);
  }
  if (isSigned)
    digits.top = digit({bits, 1}) * -1;
  return fromDigits(builder, std::move(digits), range, lanes);
}

} // namespace lutsmith::plan
