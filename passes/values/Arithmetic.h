// The integer operations that several strategies are built from.
#pragma once

#include "passes/values/Encoded.h"

namespace lutsmith::plan {

/// `value` in every lane of `like`.
EncodedRef constantLike(const EncodedRef &like, const Integer &value);
EncodedRef fromBit(const EncodedRef &like, const Wire &bit);

/// Adds term · factor to `sum`, by shifts unless the limbs can take the
/// factor and stay within `size` values.
void addMultiple(CarrySave &sum, const CarrySave &term, const Integer &factor,
                 int64_t size);

/// a · x + b · y, with its carries waiting.
EncodedRef combine(const EncodedRef &a, const Integer &x, const EncodedRef &b,
                   const Integer &y);
inline EncodedRef add(const EncodedRef &a, const EncodedRef &b) {
  return combine(a, 1, b, 1);
}
inline EncodedRef subtract(const EncodedRef &a, const EncodedRef &b) {
  return combine(a, 1, b, -1);
}
/// a · factor + offset.
EncodedRef affine(const EncodedRef &a, const Integer &factor,
                  const Integer &offset = 0);

/// `value` with its carries propagated now, and in this way.
EncodedRef settle(const EncodedRef &value, Carry carry);
/// The way that the plan's profile prefers.
inline Carry usualCarry(const EncodedRef &value) {
  return Carry(value->builder.profile[Setting::Carry]);
}

Wire isNegative(const EncodedRef &value, Carry carry);
EncodedRef isEqual(const EncodedRef &a, const EncodedRef &b);
/// The AND of two truth values if `isAnd`, and else their OR.
EncodedRef joinTruths(const EncodedRef &a, const EncodedRef &b, bool isAnd);

/// f(x, y), from one lookup.
Wire lookup(Builder &builder, const Wire &x, const Wire &y,
            llvm::function_ref<int64_t(int64_t, int64_t)> f);
/// `ifTrue` or `ifFalse`; the chosen one may be `known` to lie in a range.
EncodedRef select(const Wire &bit, const EncodedRef &ifTrue,
                  const EncodedRef &ifFalse,
                  const std::optional<Range> &known = {});
/// The same by a CMux for each digit. The result lies in `range`.
EncodedRef selectByCmux(const EncodedRef &condition, const EncodedRef &ifTrue,
                        const EncodedRef &ifFalse, const Range &range);
/// The member of `bounds` nearest to `value`.
EncodedRef clamp(const EncodedRef &value, const Range &bounds);

} // namespace lutsmith::plan
