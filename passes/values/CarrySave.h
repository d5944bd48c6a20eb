// Integers too wide for one ciphertext.
#pragma once

#include "passes/netlist/Builder.h"

namespace lutsmith::plan {

/// Of the widest wire that an accumulator may grow to.
inline constexpr unsigned maxWordBits = 32;

struct Limb {
  Wire wire;
  unsigned shift;
};

/// constant + Σ wire · 2^shift. Limbs may overlap, so adding is free and the
/// carries wait. Every limb's range starts at 0.
class CarrySave {
public:
  CarrySave(Integer constant = 0) : constant(std::move(constant)) {}
  CarrySave(const Wire &wire, unsigned shift) { add(wire, shift); }

  Integer constant;
  std::vector<Limb> limbs;

  void add(const Wire &wire, unsigned shift);
  /// Adds other · factor · 2^shift, where the factor is small.
  void add(const CarrySave &other, int64_t factor = 1, unsigned shift = 0);

  /// Sums neighbouring limbs, as long as a sum takes at most `size` values and
  /// the shifts are less than `reach` apart. That costs no bootstrap.
  void merge(Builder &builder, int64_t size, unsigned reach);
  /// The number less `range.low`, where it lies in `range`, as one wire.
  Wire collapse(const Range &range) const;
  /// Limbs that add up to the number with no constant, and so may be signed.
  std::vector<Limb> withoutConstant() const;
};

struct Digit {
  /// In [0, 2^width).
  Wire wire;
  unsigned shift, width;
};

/// An integer with its carries propagated: two's-complement digits from bit 0
/// up, with no gaps, and then all the rest, which is `base` + `top`.
struct Digits {
  std::vector<Digit> low;
  /// Small enough for a lookup.
  Wire top;
  Integer base;

  unsigned topShift() const {
    return low.empty() ? 0 : low.back().shift + low.back().width;
  }
  void append(const Wire &digit, unsigned width) {
    low.push_back({digit, topShift(), width});
  }
  CarrySave carrySave() const;
};

/// How many low bits tell the members apart.
inline unsigned spanBits(const Range &range) {
  return bitLength(range.high - range.low);
}

/// The integer from range.low on whose low spanBits are `bits`.
inline Integer withLowBits(const Range &range, uint64_t bits) {
  return range.low + lowBits(Integer(bits) - range.low, spanBits(range));
}

/// [0, range.size()), which must be small.
inline Interval fromZero(const Range &range) {
  return {0, int64_t(range.high - range.low)};
}

/// The digits of `sum`, which lies in `range`. All are emitted; those that
/// nothing reads cost nothing. They have `columnBits`, or else the profile's
/// width. A wide limb is peeled so that digits start at the bits set in `cuts`.
Digits propagateCarries(Builder &builder, CarrySave sum, const Range &range,
                        Carry carry, unsigned columnBits = 0,
                        uint64_t cuts = 0);

} // namespace lutsmith::plan
