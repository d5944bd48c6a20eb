#include "passes/logic/Heap.h"

#include <map>

namespace lutsmith::plan {

Heap::Heap(const BitString &bits) {
  size_t size = bits.low.size();
  while (size && bits[size - 1] == bits.fill)
    --size;
  for (size_t i = 0; i < size; ++i)
    add(bits[i], powerOfTwo(i));
  add(bits.fill, -powerOfTwo(size));
}

void Heap::add(Literal bit, const Integer &weight) {
  if (weight < 0) {
    constant += weight;
    add(~bit, -weight);
  } else if (bit == Literal::ofConstant(true)) {
    constant += weight;
  } else if (!bit.isConstant() && weight != 0) {
    terms.push_back({bit, weight});
  }
}

void Heap::add(const Heap &other, const Integer &factor) {
  constant += other.constant * factor;
  for (const auto &[bit, weight] : other.terms)
    add(bit, weight * factor);
}

void Heap::mergeTerms() {
  std::map<uint32_t, Integer> weights;
  for (const auto &[bit, weight] : std::exchange(terms, {})) {
    weights[bit.gate()] += bit.isInverted() ? -weight : weight;
    if (bit.isInverted())
      constant += weight;
  }
  for (const auto &[gate, weight] : weights)
    add(Literal::ofGate(gate), weight);
}

void Heap::sortByColumn() {
  std::ranges::stable_sort(terms, {}, &WeightedBit::column);
}

Heap Heap::reduced(unsigned bits) const {
  Heap result(lowBits(constant, bits));
  for (const auto &[bit, weight] : terms)
    result.add(bit, lowBits(weight, bits));
  return result;
}

Range Heap::range() const {
  Range result{constant, constant};
  for (const WeightedBit &term : terms)
    result.high += term.weight;
  return result;
}

std::optional<BitString> Heap::asBits() const {
  Integer taken;
  for (const WeightedBit &term : terms) {
    if (bitAnd(taken, term.weight) != 0)
      return std::nullopt;
    taken += term.weight;
  }
  // A sign bit s counts -2^k s, which is held as 2^k (1 - s) - 2^k.
  Integer clash = bitAnd(taken, constant);
  unsigned top = bitLength(taken) - 1;
  bool hasSign = clash != 0;
  if (hasSign && (clash != powerOfTwo(top) || shiftRight(constant, top) != -1))
    return std::nullopt;

  BitString bits{{}, Literal::ofConstant(constant < 0)};
  for (unsigned i = 0; i < std::max(bitLength(taken), bitLength(constant)); ++i)
    bits.low.push_back(
        Literal::ofConstant(shiftRight(constant, i).lowWord() & 1));
  for (const WeightedBit &term : terms)
    for (unsigned i = term.column(); i < bitLength(term.weight); ++i)
      if (term.weight.twosComplement()[i])
        bits.low[i] = term.bit;
  if (hasSign) {
    bits.fill = ~bits.low[top];
    bits.low.resize(top);
  }
  return bits;
}

std::vector<uint32_t> Heap::carries() const {
  std::vector<uint32_t> heights;
  for (const WeightedBit &term : terms) {
    heights.resize(std::max<size_t>(heights.size(), bitLength(term.weight)));
    for (unsigned i = term.column(); i < bitLength(term.weight); ++i)
      heights[i] += term.weight.twosComplement()[i];
  }
  std::vector<uint32_t> result{0};
  // The constant may add one to each column.
  for (uint32_t height : heights)
    result.push_back((result.back() + height + 1) / 2);
  return result;
}

} // namespace lutsmith::plan
