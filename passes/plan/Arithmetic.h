// The integer operations that several strategies are built from.
#pragma once

#include "passes/plan/Views.h"

namespace lutsmith::plan {

/// `value` in every lane of `like`.
Ref constantLike(const Ref &like, const Integer &value);
Ref fromBit(const Ref &like, const Wire &bit);

/// Adds number · factor to `sum`, by shifts unless the limbs can take the
/// factor and stay within `size` values.
void addMultiple(Number &sum, const Number &number, const Integer &factor,
                 int64_t size);

/// a · x + b · y, with its carries waiting.
Ref combine(const Ref &a, const Integer &x, const Ref &b, const Integer &y);
inline Ref add(const Ref &a, const Ref &b) { return combine(a, 1, b, 1); }
inline Ref subtract(const Ref &a, const Ref &b) { return combine(a, 1, b, -1); }
/// a · factor + offset.
Ref affine(const Ref &a, const Integer &factor, const Integer &offset = 0);

/// `value` with its carries propagated now, and in this way.
Ref settle(const Ref &value, Carry carry);
/// The way that the plan's profile prefers.
inline Carry usualCarry(const Ref &value) {
  return Carry(value->builder.profile[Knob::Carry]);
}

Wire isNegative(const Ref &value, Carry carry);
/// Whether all the wires are zero; none is negative.
Wire allZero(Builder &builder, std::vector<Wire> wires);
Wire isEqual(const Ref &a, const Ref &b);

/// f(x, y), from one lookup.
Wire lookup(Builder &builder, const Wire &x, const Wire &y,
            llvm::function_ref<int64_t(int64_t, int64_t)> f);
/// bit · x, where x is small enough for a lookup.
Wire multiplyByBit(Builder &builder, const Wire &bit, const Wire &x);
/// `ifTrue` or `ifFalse`; the chosen one is known to lie in `range`.
Ref select(const Wire &bit, const Ref &ifTrue, const Ref &ifFalse,
           const Range &range);
Ref select(const Wire &bit, const Ref &ifTrue, const Ref &ifFalse);
/// The member of `bounds` nearest to `value`.
Ref clamp(const Ref &value, const Range &bounds);

} // namespace lutsmith::plan
