#include "passes/values/Arithmetic.h"

#include "dialects/fhe/Operator.h"

namespace lutsmith::plan {

EncodedRef constantLike(const EncodedRef &like, const Integer &value) {
  return fromCarrySave(like->builder, value, {value, value}, like->lanes);
}

EncodedRef fromBit(const EncodedRef &like, const Wire &bit) {
  return fromCarrySave(like->builder, CarrySave(bit, 0),
                       {bit.range.low, bit.range.high}, like->lanes);
}

void addMultiple(CarrySave &sum, const CarrySave &term, const Integer &factor,
                 int64_t size) {
  sum.constant += term.constant * factor;
  if (factor == 0)
    return;
  unsigned zeros = factor.twosComplement().countr_zero();
  Integer odd = shiftRight(factor, zeros);
  for (const Limb &limb : term.limbs) {
    unsigned shift = limb.shift + zeros;
    if (abs(odd) * limb.wire.range.high < size) {
      sum.add(limb.wire * int64_t(odd), shift);
      continue;
    }
    // The non-adjacent form has the fewest nonzero digits.
    for (Integer rest = odd; rest != 0; rest = shiftRight(rest, 1), ++shift)
      if (rest.lowWord() & 1) {
        int64_t sign = 2 - int64_t(rest.lowWord() & 3);
        sum.add(limb.wire * sign, shift);
        rest -= sign;
      }
  }
}

EncodedRef combine(const EncodedRef &a, const Integer &x, const EncodedRef &b,
                   const Integer &y) {
  Builder &builder = a->builder;
  CarrySave sum;
  addMultiple(sum, a->carrySave(), x, builder.capacity() / 2);
  addMultiple(sum, b->carrySave(), y, builder.capacity() / 2);
  Range range = evaluate(Operator::Mul, a->range, Range{x, x}) +
                evaluate(Operator::Mul, b->range, Range{y, y});
  return fromCarrySave(builder, std::move(sum), range, a->lanes);
}

EncodedRef affine(const EncodedRef &a, const Integer &factor,
                  const Integer &offset) {
  return combine(a, factor, constantLike(a, offset), 1);
}

EncodedRef settle(const EncodedRef &value, Carry carry) {
  Builder &builder = value->builder;
  return fromDigits(
      builder,
      propagateCarries(builder, value->carrySave(), value->range, carry),
      value->range, value->lanes);
}

Wire lookup(Builder &builder, const Wire &x, const Wire &y,
            llvm::function_ref<int64_t(int64_t, int64_t)> f) {
  // The smaller wire goes low, so that the other's noise grows least.
  if (x.size() < y.size())
    return lookup(builder, y, x, [&](int64_t b, int64_t a) { return f(a, b); });
  Wire pair = (x - x.range.low) * y.size() + (y - y.range.low);
  return builder.lookup(pair, [&](int64_t both) {
    return f(x.range.low + both / y.size(), y.range.low + both % y.size());
  });
}

/// bit · x, where x is small enough for a lookup.
static Wire multiplyByBit(Builder &builder, const Wire &bit, const Wire &x) {
  if (builder.isPlain(bit))
    return builder.scale(x, bit);
  if (builder.isPlain(x))
    return builder.scale(bit, x);
  if (2 * x.size() <= builder.capacity())
    return lookup(builder, bit, x, std::multiplies<>());
  // With the bit in the padding's place, a rotation gives ±x.
  int64_t half = int64_t{1} << x.range.bits(), low = x.range.low;
  Wire flipped = builder.lookup(x - low + bit * half, [&](int64_t both) {
    int64_t value = std::min(both % half, x.size() - 1) + low;
    return both < half ? value : -value;
  });
  return builder.divide((x - flipped).within(x.range.hull({}) * 2), 1);
}

EncodedRef select(const Wire &bit, const EncodedRef &ifTrue,
                  const EncodedRef &ifFalse,
                  const std::optional<Range> &known) {
  Range range = known.value_or(hull(ifTrue->range, ifFalse->range));
  Builder &builder = ifTrue->builder;
  if (bit.isConstant())
    return narrow(bit.constant ? ifTrue : ifFalse, range);
  auto choose = [&](const Wire &a, const Wire &b) {
    return b + multiplyByBit(builder, bit, a - b);
  };
  if (ifTrue->range.size() + ifFalse->range.size() <= builder.capacity() + 1) {
    CarrySave sum(ifFalse->range.low);
    sum.add(choose(ifTrue->word(), ifFalse->word()), 0);
    addMultiple(sum, CarrySave(bit, 0), ifTrue->range.low - ifFalse->range.low,
                builder.capacity());
    if (spanBits(range) <= builder.lookupBits())
      return fromWord(builder, sum.collapse(range), range, ifTrue->lanes);
  }
  bool hasConstant = ifTrue->range.isPoint() || ifFalse->range.isPoint();
  unsigned width =
      std::min(builder.digitBits(), builder.lookupBits() - !hasConstant);
  auto digit = [&](Field field) {
    Wire a = ifTrue->field(field), b = ifFalse->field(field);
    return builder.bounded(choose(a, b), a.range.hull(b.range));
  };
  return fromBits(builder, width, digit, range, ifTrue->lanes);
}

EncodedRef selectByCmux(const EncodedRef &condition, const EncodedRef &ifTrue,
                        const EncodedRef &ifFalse, const Range &range) {
  Builder &builder = condition->builder;
  if (condition->range.isPoint())
    return narrow(condition->range.low != 0 ? ifTrue : ifFalse, range);
  View selector = condition->selectors(0, 1)[0].selectors[0];
  auto digit = [&](Field field) {
    Wire a = ifTrue->field(field);
    return builder.choose(selector, a, ifFalse->field(field), condition->lanes);
  };
  return fromBits(builder, builder.digitBits(), digit, range, condition->lanes);
}

EncodedRef clamp(const EncodedRef &value, const Range &bounds) {
  Range range = confine(value->range, bounds);
  Carry carry = usualCarry(value);
  EncodedRef raised =
      select(isNegative(affine(value, 1, -range.low), carry),
             constantLike(value, range.low), value,
             Range{range.low, std::max(range.low, value->range.high)});
  return select(isNegative(affine(value, -1, range.high), carry),
                constantLike(value, range.high), raised, range);
}

} // namespace lutsmith::plan
