#include "passes/strategies/arithmetic/Sums.h"

#include <numeric>

namespace lutsmith::plan {

Integer weightOf(const Site &site, size_t operand) {
  if (site.kind == Kind::Pack)
    return powerOfTwo(site.shifts[operand]);
  if (!site.is(Operator::Mul))
    return site.is(Operator::Sub) && operand == 1 ? -1 : 1;
  size_t factor = site.operands[1]->isPoint();
  return operand == factor ? 0 : site.operands[factor]->range.low;
}

namespace {

MatrixRef ofOnes(std::vector<uint32_t> starts, std::vector<uint32_t> columns) {
  std::vector<int64_t> ones(columns.size(), 1);
  return std::make_shared<Matrix>(std::move(starts), std::move(columns),
                                  std::move(ones));
}

/// Ones where the weight has this sign, and this bit in its magnitude. Null if
/// that is nowhere.
MatrixRef plane(const Matrix &matrix, unsigned bit, int sign) {
  return matrix.derived((int64_t(bit) + 1) * sign, [&] {
    std::vector<uint32_t> starts{0}, columns;
    for (uint32_t row = 0; row < matrix.rows(); ++row) {
      for (uint32_t i = matrix.starts[row]; i < matrix.starts[row + 1]; ++i)
        if (__int128 w = __int128(matrix.weights[i]) * sign;
            w > 0 && w >> bit & 1)
          columns.push_back(matrix.columns[i]);
      starts.push_back(columns.size());
    }
    return columns.empty() ? nullptr
                           : ofOnes(std::move(starts), std::move(columns));
  });
}

/// The rows of a matrix of ones, cut into rows of at most `length` entries.
MatrixRef chunks(const Matrix &matrix, uint32_t length) {
  return matrix.derived(length, [&] {
    std::vector<uint32_t> starts{0};
    for (uint32_t end : matrix.starts)
      while (starts.back() < end)
        starts.push_back(std::min(end, starts.back() + length));
    return ofOnes(std::move(starts), matrix.columns);
  });
}

/// Adds those chunks up again.
MatrixRef chunkSums(const Matrix &matrix, uint32_t length) {
  return matrix.derived(length, [&] {
    std::vector<uint32_t> starts{0};
    for (uint32_t row = 0; row < matrix.rows(); ++row)
      starts.push_back(starts.back() + llvm::divideCeil(matrix.starts[row + 1] -
                                                            matrix.starts[row],
                                                        length));
    std::vector<uint32_t> columns(starts.back());
    std::iota(columns.begin(), columns.end(), 0);
    return ofOnes(std::move(starts), std::move(columns));
  });
}

/// Sums of `length` entries, for limbs that have more headroom than a lookup
/// can take. Each limb's sum is peeled on its own.
EncodedRef sumInHeadroom(const Matrix &matrix, uint32_t length, Encoded &value,
                         Carry carry) {
  Builder &builder = value.builder;
  MatrixRef parts = chunks(matrix, length);
  CarrySave total;
  for (const Limb &limb : value.carrySave().withoutConstant()) {
    Wire sum = builder.map(parts, limb.wire, value.lanes);
    total.add(propagateCarries(builder, CarrySave(sum, 0),
                               {sum.range.low, sum.range.high}, carry)
                  .carrySave(),
              1, limb.shift);
  }
  Range range = evaluate(Operator::Mul, value.range, Range{0, length});
  return fromCarrySave(builder, std::move(total), range, parts->rows());
}

/// Limbs whose sums in pairs fit a lookup. Peeling a wider sum amplifies its
/// noise, which keys that exist already may not bear.
std::vector<Limb> inBits(Builder &builder, std::vector<Limb> limbs) {
  for (size_t i = 0; i < limbs.size(); ++i)
    if (auto [wire, shift] = limbs[i];
        2 * wire.range.hull({}).size() > builder.capacity()) {
      limbs[i].wire = builder.lookup(wire, [](int64_t x) { return x & 1; });
      limbs.push_back(
          {builder.lookup(wire, [](int64_t x) { return x >> 1; }), shift + 1});
    }
  return limbs;
}

/// A matrix of ones times `value`. Long rows are summed as a tree, a tensor at
/// each level, so the ops grow with the logarithm of their length.
EncodedRef sumRows(const MatrixRef &matrix, const EncodedRef &value,
                   Carry carry) {
  Builder &builder = value->builder;
  std::vector<Limb> limbs = value->carrySave().withoutConstant();
  bool isCautious = builder.isCautious();
  if (isCautious)
    limbs = inBits(builder, std::move(limbs));
  int64_t largest = 1;
  for (const Limb &limb : limbs)
    largest = std::max(largest, limb.wire.range.hull({}).size() - 1);
  unsigned precision = builder.netlist.boundaryPrecision;
  for (const Limb &limb : limbs)
    precision = std::min(precision, builder.limit(limb.wire));
  if (precision > builder.lookupBits() + 1 && !isCautious)
    if (uint32_t length = ((1u << (precision - 1)) - 1) / largest;
        length >= builder.capacity() && matrix->longestRow > 2 * length)
      return sumRows(
          chunkSums(*matrix, length),
          settle(sumInHeadroom(*matrix, length, *value, carry), carry), carry);
  // With several limbs, a column must leave room for the carry from below.
  uint32_t length = std::max<int64_t>(
      2, limbs.size() > 1 ? builder.capacity() / (largest + 1)
                          : (builder.capacity() - 1) / largest);
  if (matrix->longestRow > length) {
    EncodedRef partial =
        settle(sumRows(chunks(*matrix, length), value, carry), carry);
    return sumRows(chunkSums(*matrix, length), partial, carry);
  }
  CarrySave sum;
  for (const Limb &limb : limbs)
    sum.add(builder.map(matrix, limb.wire, value->lanes), limb.shift);
  Interval entries = matrix->image({1, 1});
  Range range =
      evaluate(Operator::Mul, value->range, Range{entries.low, entries.high});
  return fromCarrySave(builder, std::move(sum), range, matrix->rows());
}

} // namespace

EncodedRef sumByColumns(const Site &site, Operands operands, Carry carry) {
  Builder &builder = operands[0]->builder;
  CarrySave sum;
  if (site.kind == Kind::Linear) {
    EncodedRef digits = fromDigits(builder, operands[0]->digits(),
                                   operands[0]->range, operands[0]->lanes);
    for (unsigned bit = 0; std::ldexp(1, bit) <= site.matrix->absoluteSum;
         ++bit)
      for (int sign : {1, -1})
        if (MatrixRef ones = plane(*site.matrix, bit, sign))
          sum.add(sumRows(ones, digits, carry)->carrySave(), sign, bit);
  } else {
    for (auto [i, operand] : llvm::enumerate(operands))
      addMultiple(sum, operand->carrySave(), weightOf(site, i),
                  builder.capacity() / 2);
  }

  // A chain of sums must not pile limbs up without end.
  constexpr size_t maxLimbsPerDigit = 8;
  size_t tooMany =
      maxLimbsPerDigit * (spanBits(site.range) / builder.digitBits() + 1);
  if (sum.limbs.size() > tooMany)
    sum.merge(builder, builder.capacity() / 2, 1);
  bool isPiled = sum.limbs.size() > tooMany;
  EncodedRef result =
      fromCarrySave(builder, std::move(sum), site.range, site.lanes);
  return isPiled ? settle(result, carry) : result;
}

bool Adder::appliesTo(const Site &site) const {
  return site.isLinear() || site.is(Operator::Less) || site.is(Operator::Min) ||
         site.is(Operator::Max);
}

EncodedRef Adder::emit(const Site &site, Operands operands) const {
  if (site.isLinear())
    return settle(sumByColumns(site, operands, carry), carry);
  const EncodedRef &a = operands[0], &b = operands[1];
  Wire less = isNegative(subtract(a, b), carry);
  if (site.is(Operator::Less))
    return fromBit(a, less);
  return site.is(Operator::Min) ? select(less, a, b, site.range)
                                : select(less, b, a, site.range);
}

} // namespace lutsmith::plan
