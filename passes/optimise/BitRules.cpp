#include "passes/optimise/Rules.h"

using namespace mlir;
using namespace lutsmith::fhe;

namespace lutsmith {
namespace {

/// value << shift.
struct Field {
  Value value;
  int64_t shift;

  /// A mask of the bits that can be set.
  Integer possibleBits() const {
    const Range &range = rangeOf(value);
    Integer bits = range.isPoint() ? range.low
                   : range.low < 0 ? -1
                                   : powerOfTwo(range.width()) - 1;
    return shiftLeft(bits, shift);
  }
};

std::optional<unsigned> exponentOf(Value value) {
  std::optional<Integer> point = pointOf(value);
  return point ? exactLog2(*point) : std::nullopt;
}

/// Appends fields whose sum is `value`.
void appendFields(SmallVectorImpl<Field> &fields, Value value) {
  auto product = value.getDefiningOp<MulOp>();
  if (auto pack = value.getDefiningOp<PackOp>())
    for (auto [input, shift] : llvm::zip(pack.getInputs(), pack.getShifts()))
      fields.push_back({input, shift});
  else if (product && exponentOf(product.getRhs()))
    fields.push_back({product.getLhs(), *exponentOf(product.getRhs())});
  else
    fields.push_back({value, 0});
}

/// Where no two fields share a bit, |, ^ and + are the same.
Value packDisjoint(BinaryOp op, RangedBuilder &build) {
  if (!isa<OrOp, XorOp>(op))
    return nullptr;
  SmallVector<Field> fields;
  appendFields(fields, op.getLhs());
  appendFields(fields, op.getRhs());
  Integer taken;
  for (const Field &field : fields) {
    if (bitAnd(taken, field.possibleBits()) != 0)
      return nullptr;
    taken += field.possibleBits();
  }
  if (constantOf(op.getLhs()) || constantOf(op.getRhs()))
    return build.binary(Operator::Add, op.getLhs(), op.getRhs());
  llvm::stable_sort(fields, [](Field a, Field b) { return a.shift < b.shift; });
  return build.create<PackOp>(
      llvm::map_to_vector(fields, std::mem_fn(&Field::value)),
      llvm::map_to_vector(fields, std::mem_fn(&Field::shift)));
}

/// x & mask, where the mask spares every bit of x or is one run of ones.
Value maskAsUnpack(AndOp op, RangedBuilder &build) {
  if (!pointOf(op.getRhs()))
    return nullptr;
  Value x = op.getLhs();
  Integer mask = *pointOf(op.getRhs());
  Integer bits = Field{x, 0}.possibleBits();
  if (bitAnd(bits, mask) == bits)
    return x;
  if (mask == 0)
    return build.constant(mask);
  unsigned shift = mask.twosComplement().countr_zero();
  Integer run = shiftRight(mask, shift);
  std::optional<unsigned> width = exactLog2(run + 1);
  if (!width && run != -1)
    return nullptr;
  Value field = build.unpack(x, shift, width);
  return shift ? build.binary(Operator::Mul, field, powerOfTwo(shift)) : field;
}

Value shiftAsProduct(ShlOp op, RangedBuilder &build) {
  Value x = op.getLhs(), counts = op.getRhs();
  std::optional<Integers> known = constantOf(counts);
  if (!known || rangeOf(counts).high >= maxValueWidth)
    return nullptr;
  std::vector<Integer> factors;
  for (int64_t e = 0; e < (known->isSplat() ? 1 : known->size()); ++e)
    factors.push_back(evaluate(Operator::Shl, 1, (*known)[e]));
  return build.binary(Operator::Mul, x, build.constant(factors));
}

/// x >> np.arange(n), for one x, is a list of its fields.
Value shiftsAsUnpacks(ShrOp op, RangedBuilder &build) {
  auto spread = op.getLhs().getDefiningOp<GatherOp>();
  std::optional<Integers> counts = constantOf(op.getRhs());
  if (!spread || countOf(spread.getInput()) > 1 || !counts ||
      counts->isSplat() || counts->size() > maxValueWidth ||
      op->hasAttr(preferAttrName))
    return nullptr;
  SmallVector<Value> fields;
  for (const Integer &count : toVector(*counts))
    fields.push_back(build.withCount(1).unpack(
        spread.getInput(), int64_t(Range{0, maxValueWidth}.clamp(count)),
        std::nullopt));
  return build.create<ConcatOp>(fields);
}

/// x >> k, x // 2^k and x % 2^k.
Value divisionAsUnpack(BinaryOp op, RangedBuilder &build) {
  Value x = op.getLhs();
  std::optional<Integer> constant = pointOf(op.getRhs());
  std::optional<unsigned> exponent = exponentOf(op.getRhs());
  if (isa<ShrOp>(op) && constant)
    return build.unpack(x, int64_t(Range{0, maxValueWidth}.clamp(*constant)),
                        std::nullopt);
  if (isa<FloorDivOp>(op) && exponent)
    return build.unpack(x, *exponent, std::nullopt);
  if (isa<ModOp>(op) && exponent > 0u)
    return build.unpack(x, 0, exponent);
  return nullptr;
}

/// A width that cuts nothing off goes, and then so does a shift by 0.
Value dropNeedlessUnpack(UnpackOp op, RangedBuilder &build) {
  Value x = op.getInput();
  unsigned shift = op.getShift();
  if (!op.getWidth())
    return shift == 0 ? x : nullptr;
  Range shifted = shiftRight(rangeOf(x), shift);
  if (shifted.low < 0 || shifted.width() > *op.getWidth())
    return nullptr;
  return build.unpack(x, shift, std::nullopt);
}

Value mergeUnpacks(UnpackOp op, RangedBuilder &build) {
  auto inner = op.getInput().getDefiningOp<UnpackOp>();
  if (!inner || !inner->hasOneUse())
    return nullptr;
  unsigned shift = op.getShift();
  std::optional<unsigned> width = op.getWidth();
  if (std::optional<unsigned> available = inner.getWidth()) {
    if (*available <= shift)
      return build.constant(Integer(0));
    width = std::min(width.value_or(maxValueWidth), *available - shift);
  }
  return build.unpack(inner.getInput(), inner.getShift() + shift, width);
}

} // namespace

void addBitRules(Rules &rules) {
  LUTSMITH_RULE(packDisjoint);
  LUTSMITH_RULE(shiftAsProduct);
  LUTSMITH_RULE(divisionAsUnpack);
  LUTSMITH_RULE(shiftsAsUnpacks);
  LUTSMITH_RULE(maskAsUnpack);
  LUTSMITH_RULE(dropNeedlessUnpack);
  LUTSMITH_RULE(mergeUnpacks);
}

} // namespace lutsmith
