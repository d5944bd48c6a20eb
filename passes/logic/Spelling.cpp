#include "passes/logic/Spelling.h"

namespace lutsmith::plan {

void Spelling::add(const Spelling &term, const Integer &factor) {
  heap.add(term.heap, factor);
  exactBits = std::min(exactBits, term.exactBits);
  isCarved |= term.isCarved;
}

Spelling Spelling::finished() && {
  // A sum of terms that do not overlap is only wiring.
  if (!heap.asBits()) {
    heap.mergeTerms();
    costlyOps = 1;
  }
  return std::move(*this);
}

Spelling Spelling::wrapped(unsigned width) && {
  heap = heap.reduced(width);
  exactBits = std::min(exactBits, width);
  if (exactBits == width && heap.range().width() <= width)
    exactBits = maxValueWidth;
  return std::move(*this);
}

bool canAddUp(const Heap &heap) {
  // A ring has room in its exponent for a sum of so many values, or else for a
  // digit of a sum with this carry.
  constexpr int64_t maxSumValues = 512, maxCarry = 7;
  return heap.range().size() <= maxSumValues ||
         std::ranges::max(heap.carries()) <= maxCarry;
}

Spelling bitwise(Gates &gates, const BitString &a, const BitString &b,
                 llvm::function_ref<Literal(Literal, Literal)> gate) {
  BitString result{{}, gate(a.fill, b.fill)};
  for (size_t i = 0; i < std::max(a.low.size(), b.low.size()); ++i)
    result.low.push_back(gate(a[i], b[i]));
  Spelling spelling{Heap(result)};
  spelling.costlyOps =
      llvm::any_of(spelling.heap.terms, [&](const WeightedBit &term) {
        return gates[term.bit].kind != Gate::Input;
      });
  return spelling;
}

Spelling choice(Gates &gates, Literal condition, const Heap &ifTrue,
                const Heap &ifFalse) {
  auto a = ifTrue.asBits(), b = ifFalse.asBits();
  if (a && b)
    return bitwise(gates, *a, *b, [&](Literal x, Literal y) {
      return gates.choose(condition, x, y);
    });
  Spelling total{ifFalse.constant};
  total.heap.add(condition, ifTrue.constant - ifFalse.constant);
  for (const auto &[bit, weight] : ifTrue.terms)
    total.heap.add(gates.choose(condition, bit, {}), weight);
  for (const auto &[bit, weight] : ifFalse.terms)
    total.heap.add(gates.choose(condition, {}, bit), weight);
  total.costlyOps = 1;
  return total;
}

std::optional<Spelling> comparison(Gates &gates, Operator op, const Heap &a,
                                   const Heap &b) {
  Heap difference = a;
  difference.add(b, -1);
  if (!canAddUp(difference))
    return std::nullopt;
  Literal holds = op == Operator::Equal
                      ? gates.isZero(std::move(difference))
                      : gates.isNegative(std::move(difference));
  Spelling result = op == Operator::Min   ? choice(gates, holds, a, b)
                    : op == Operator::Max ? choice(gates, holds, b, a)
                                          : Spelling{Heap({{holds}, {}})};
  result.costlyOps = 1;
  return result;
}

std::optional<Spelling> carve(const Spelling &sum, const Integer &mask,
                              unsigned shift) {
  const Heap &heap = sum.heap;
  if (!sum.isExact() || heap.constant < 0 || heap.asBits())
    return std::nullopt;
  Integer changes = bitXor(mask, shiftLeft(mask, 1));
  for (unsigned column = 1; column < heap.range().width(); ++column)
    if (shiftRight(changes, column).lowWord() & 1 &&
        heap.reduced(column).range().width() > column)
      return std::nullopt;
  auto part = [&](const Integer &x) {
    return shiftRight(bitAnd(x, mask), shift);
  };
  Spelling result{part(heap.constant)};
  for (const auto &[bit, weight] : heap.terms)
    result.heap.add(bit, part(weight));
  result.costlyOps = 1;
  result.isCarved = true;
  return result;
}

} // namespace lutsmith::plan
