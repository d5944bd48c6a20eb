// Turns overlapping limbs into digits, one column at a time from the lowest.
//
// A column sums the limbs that start in it, in groups that one lookup can take.
// With digits of 2 bits, two digits sum to x in [0, 6]: the digit is x mod 4,
// which is free, and a lookup of x >> 2 gives a limb of the next column.
// Setting::Carry chooses how that carry is found.
#include "passes/values/CarrySave.h"

#include <deque>
#include <numeric>

namespace lutsmith::plan {
namespace {

class CarryPropagation {
public:
  CarryPropagation(Builder &builder, const CarrySave &sum, Carry carry,
                   unsigned columnBits, uint64_t cuts)
      : builder(builder), carry(carry), columnBits(columnBits), cuts(cuts),
        constant(sum.constant) {
    for (const Limb &limb : sum.limbs)
      pending.emplace(limb.shift, limb.wire);
  }

  Digits run(const Range &range) {
    while (!reachedTop(shiftRight(range, position())))
      if (!takeReadyDigit() && !peelAccumulator())
        addColumn();
    resolvePrefix();

    Range rest = shiftRight(range, position());
    CarrySave top(constant);
    for (const auto &[shift, wire] : pending)
      top.add(wire, shift - position());
    digits.base = rest.low;
    digits.top = builder.bounded(top.collapse(rest), fromZero(rest));
    return std::move(digits);
  }

private:
  unsigned position() const { return digits.topShift(); }

  bool reachedTop(const Range &rest) const {
    bool isOneLimb = pending.size() <= 1 && unresolved.empty();
    return spanBits(rest) <= (isOneLimb ? builder.lookupBits() : columnBits);
  }

  /// Adds a wire to a later column.
  void postpone(const Wire &wire, unsigned shift) {
    constant += shiftLeft(wire.range.low, shift - position());
    if (wire.size() > 1)
      pending.emplace(shift, wire - wire.range.low);
  }

  int64_t constantDigit(unsigned width) const {
    return int64_t(lowBits(constant, width));
  }

  void finishDigit(const Wire &digit, unsigned width) {
    digits.append(digit, width);
    constant = shiftRight(constant, width);
  }

  /// Limbs that overlap nothing are digits already, however they are aligned.
  bool takeReadyDigit() {
    if (!unresolved.empty())
      return false;
    auto first = pending.begin();
    if (first == pending.end() || first->first > position()) {
      unsigned width = columnWidth();
      if (first != pending.end() && first->first < position() + width) {
        width = first->first - position();
        if (!standsAlone(first, shiftRight(constant, width)))
          return false;
      }
      finishDigit(constantDigit(width), width);
      return true;
    }
    if (!standsAlone(first, constant))
      return false;
    unsigned width = first->second.range.bits();
    finishDigit(first->second + constantDigit(width), width);
    pending.erase(first);
    return true;
  }

  bool standsAlone(std::multimap<unsigned, Wire>::iterator limb,
                   const Integer &constantThere) const {
    unsigned width = limb->second.range.bits();
    auto next = std::next(limb);
    return width <= builder.lookupBits() &&
           (next == pending.end() || next->first >= limb->first + width) &&
           lowBits(constantThere, width) + limb->second.range.high <
               powerOfTwo(width);
  }

  unsigned columnWidth() const { return columnBits - position() % columnBits; }

  /// As few peels as can be reach the next cut, and they are equally wide.
  unsigned bitsToPeel(unsigned most) const {
    uint64_t ahead = position() + 1 < 64 ? cuts >> (position() + 1) : 0;
    if (!ahead)
      return most;
    unsigned distance = std::countr_zero(ahead) + 1;
    // A lone bit takes one rotation, not two.
    if (distance % most == 1)
      return std::min(distance, most);
    return llvm::divideCeil(distance, llvm::divideCeil(distance, most));
  }

  /// A limb too wide for a lookup gives up its low bits instead: a sign finds
  /// the top one of them, and the others are then a padded digit. To take the
  /// sign off too, it must be encrypted as finely as the limb. If it is left
  /// for the next peel, any key can find it.
  bool peelAccumulator() {
    auto column = llvm::make_range(
        pending.begin(), pending.lower_bound(position() + columnWidth()));
    int64_t widest = 0;
    for (const auto &[shift, wire] : column)
      widest = std::max(widest, wire.size());
    if (widest <= builder.capacity())
      return false;
    resolvePrefix();

    bool takesSign =
        ceilLog2(widest) <= builder.profile[Setting::SignPeelingBits];
    unsigned peeled = bitsToPeel(builder.lookupBits() + takesSign);
    takesSign |= peeled == 1;
    unsigned bits = peeled - takesSign;
    Wire sum = constantDigit(peeled);
    while (!pending.empty() && pending.begin()->first < position() + peeled) {
      auto limb = pending.extract(pending.begin());
      sum = builder.compact(sum + (limb.mapped() << (limb.key() - position())));
    }
    if (!sum.range.isKnown())
      throw Unsuitable("a sum is too wide for one ciphertext");
    Wire sign = builder.lookup(builder.residue(sum, bits + 1),
                               [&](int64_t x) { return x >> bits; });
    if (bits == 0)
      sign = builder.widen(sign, maxWordBits);
    Wire padded = sum - (sign << bits);
    Wire low = bits == 0 ? Wire()
                         : builder.refresh(builder.residue(padded, bits + 1)
                                               .within(Interval::ofBits(bits)));
    Wire rest = builder.divide((takesSign ? padded : sum) - low, peeled);
    if (bits)
      finishDigit(low, bits);
    if (takesSign)
      finishDigit(sign, 1);
    postpone(rest, position());
    return true;
  }

  /// Whether one rotation can find the carry out of `sum`.
  bool fits(Interval sum, unsigned width) const {
    return sum.size() <= builder.capacity() || isBySign(sum, width);
  }

  static bool isBySign(Interval sum, unsigned width) {
    return sum.high >> width == (sum.low >> width) + 1;
  }

  /// Sends the carry on, and returns the digit.
  Wire split(Wire sum, unsigned width) {
    bool bySign = isBySign(sum.range, width) &&
                  (carry == Carry::Signs || sum.size() > builder.capacity());
    // The digit can then come from the carry's rotation.
    if (!bySign && sum.range.low >> width != sum.range.high >> width)
      sum = builder.widen(sum, sum.range.bits() + 1);
    Wire out = builder.lookup(sum, [&](int64_t x) { return x >> width; });
    postpone(out, position() + width);
    return bySign
               ? builder.bounded(sum - (out << width), Interval::ofBits(width))
               : builder.residue(sum, width);
  }

  /// The limbs that start in this column, weighted, the earliest first.
  std::deque<Wire> takeColumn(unsigned width) {
    std::deque<Wire> column;
    while (!pending.empty() && pending.begin()->first < position() + width) {
      auto limb = pending.extract(pending.begin());
      unsigned offset = limb.key() - position();
      Wire wire = limb.mapped();
      if (offset && wire.range.high << offset >=
                        std::max(builder.capacity() / 2, int64_t{1} << width))
        wire = cut(wire, width - offset, position() + width);
      column.push_back(wire << offset);
    }
    std::ranges::stable_sort(
        column, {}, [&](const Wire &wire) { return builder.depth(wire); });
    return column;
  }

  /// Sends all but the low `bits` of `wire` on to `shift`.
  Wire cut(const Wire &wire, unsigned bits, unsigned shift) {
    postpone(builder.lookup(wire, [&](int64_t x) { return x >> bits; }), shift);
    return builder.residue(wire, bits);
  }

  /// Removes and sums the first limb, and the next ones that fit with it.
  Wire takeGroup(std::deque<Wire> &column, unsigned width) const {
    Wire group = column.front();
    column.pop_front();
    for (size_t i = 0; i < column.size() && int64_t(i) < builder.capacity();)
      if (fits(group.range + column[i].range, width)) {
        group += column[i];
        column.erase(column.begin() + i);
      } else {
        ++i;
      }
    return group;
  }

  /// The column's sum, after groups of its limbs have given up their carries
  /// until it satisfies `isSmall`.
  Wire compress(unsigned width, llvm::function_ref<bool(Interval)> isSmall) {
    std::deque<Wire> column = takeColumn(width);
    column.push_back(constantDigit(width));
    auto total = [&] {
      Interval sum;
      for (const Wire &wire : column)
        sum = sum + wire.range;
      return sum;
    };
    std::pair smallest(column.size(), total().high);
    for (size_t stalled = 0; !isSmall(total()); ++stalled) {
      column.push_back(split(takeGroup(column, width), width));
      if (std::pair now(column.size(), total().high); now < smallest)
        smallest = now, stalled = 0;
      else if (stalled > column.size())
        throw Unsuitable("no two limbs of a column fit in one lookup");
    }
    return std::accumulate(column.begin(), column.end(), Wire());
  }

  void addColumn() {
    unsigned width = columnWidth();
    int64_t base = int64_t{1} << width;
    // A prefix needs room for three states, and for a sum with its carry.
    if (carry == Carry::Prefix && builder.lookupBits() >= 3 &&
        2 * base <= builder.capacity()) {
      int64_t largest = 2 * base - 1 - !unresolved.empty();
      Wire sum = compress(width, [&](Interval x) { return x.high <= largest; });
      if (sum.range.high >= base || !unresolved.empty())
        unresolved.push_back(digits.low.size());
      finishDigit(sum, width);
      return;
    }
    resolvePrefix();
    Wire sum = compress(width, [&](Interval x) { return fits(x, width); });
    finishDigit(split(sum, width), width);
  }

  /// Sklansky's prefix. A run of columns kills (0), passes (1) or makes (2) a
  /// carry; a run from the first column just has a carry, 0 or 1.
  void resolvePrefix() {
    if (unresolved.empty())
      return;
    std::vector<Wire> states;
    for (size_t index : unresolved) {
      const Digit &sum = digits.low[index];
      int64_t base = int64_t{1} << sum.width;
      bool first = states.empty();
      states.push_back(builder.lookup(sum.wire, [&](int64_t x) {
        return (x >= base) + (!first && x >= base - 1);
      }));
    }
    for (size_t span = 1; span < states.size(); span *= 2)
      for (size_t i = 0; i < states.size(); ++i) {
        if (!(i & span))
          continue;
        const Wire &below = states[(i & ~(span - 1)) - 1];
        states[i] =
            i < 2 * span
                ? builder.lookup(
                      states[i] + below, [](int64_t x) { return x >= 2; })
                : builder.lookup(
                      states[i] * 2 + below,
                      [](int64_t x) { return (x >= 3) + (x >= 4); });
      }
    for (auto [i, index] : llvm::enumerate(unresolved)) {
      Digit &digit = digits.low[index];
      digit.wire = builder.residue(digit.wire + (i ? states[i - 1] : Wire()),
                                   digit.width);
    }
    unresolved.clear();
    postpone(states.back(), position());
  }

  Builder &builder;
  Carry carry;
  unsigned columnBits;
  uint64_t cuts;
  Digits digits;
  /// What is left of the number: limbs by shift, and a constant that counts
  /// from position().
  std::multimap<unsigned, Wire> pending;
  Integer constant;
  /// Digits that are still sums, waiting for the prefix.
  std::vector<size_t> unresolved;
};

} // namespace

Digits propagateCarries(Builder &builder, CarrySave sum, const Range &range,
                        Carry carry, unsigned columnBits, uint64_t cuts) {
  return CarryPropagation(builder, sum, carry,
                          columnBits ? columnBits : builder.digitBits(), cuts)
      .run(range);
}

} // namespace lutsmith::plan
