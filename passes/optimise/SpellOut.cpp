// Keys that were made for another program may be unable to make selectors,
// which automata, forests and wide tables need. This spells those ops out in
// comparisons, selections and small tables, which any keys can run.
#include "passes/optimise/Passes.h"
#include "passes/optimise/RangedBuilder.h"

using namespace mlir;
using namespace lutsmith::fhe;

namespace lutsmith {
namespace {

/// Tables of up to so many entries are left to `select-tree`.
constexpr int64_t maxWholeEntries = 1 << 8;
/// A wider one is cut into parts of this size, which are read as one tensor.
constexpr unsigned partBits = 2;

ElementsAttr listOf(int64_t count, function_ref<Integer(int64_t)> item,
                    const RangedBuilder &build) {
  return build.attribute(llvm::map_to_vector(llvm::seq(count), item));
}

Value gatherBy(Value x, int64_t count, function_ref<Integer(int64_t)> source,
               const RangedBuilder &build) {
  return build.withCount(count).create<GatherOp>(x,
                                                 listOf(count, source, build));
}

Value clampTo(Value x, const Range &range, RangedBuilder &build) {
  return build.binary(Operator::Min, build.binary(Operator::Max, x, range.low),
                      range.high);
}

/// Element e is entries[numberOf(e) * size + index[e]].
Value readInParts(const Integers &entries, int64_t size, Value index,
                  function_ref<int64_t(int64_t)> numberOf,
                  RangedBuilder &build) {
  constexpr int64_t partSize = 1 << partBits;
  int64_t count = countOf(index), parts = llvm::divideCeil(size, partSize);
  int64_t tables = entries.size() / size * parts;
  std::vector<Integer> padded;
  for (int64_t first = 0; first < entries.size(); first += size)
    for (int64_t i = 0; i < parts * partSize; ++i)
      padded.push_back(entries[first + std::min(i, size - 1)]);
  Value low = gatherBy(
      build.unpack(index, 0, partBits), count * parts,
      [&](int64_t i) { return i / parts; }, build);
  auto tableOf = [&](int64_t i) {
    return numberOf(i / parts) * parts + i % parts;
  };
  Value candidates =
      build.withCount(count * parts)
          .create<LookupOp>(
              ValueRange(low), build.attribute(padded, {tables, partSize}),
              nullptr, listOf(count * parts, tableOf, build), nullptr, nullptr);
  return build.create<PickOp>(
      candidates, build.unpack(index, partBits, {}), parts,
      listOf(count, [](int64_t e) { return e; }, build));
}

Value spellLookup(LookupOp op, RangedBuilder &build) {
  Integers entries = op.getTables();
  int64_t size = entries.size() / op.getTableCount();
  if (size <= maxWholeEntries)
    return nullptr;
  Value index = build.constant(Integer(0));
  for (auto [axis, operand] : llvm::enumerate(op.getIndices())) {
    Integer origin = op.getOrigins() ? (*op.getOrigins())[axis] : 0;
    int64_t extent = op.getSizes()[axis];
    Value offset = clampTo(build.binary(Operator::Sub, operand, origin),
                           {0, extent - 1}, build);
    index = build.binary(Operator::Add,
                         build.binary(Operator::Mul, index, extent), offset);
  }
  auto numbers = op.getNumbers();
  return readInParts(
      entries, size, index,
      [&](int64_t e) { return numbers ? numbers->int64At(e) : 0; }, build);
}

Value spellAutomaton(AutomatonOp op, RangedBuilder &build) {
  int64_t length = op.getLength(), symbols = op.getSymbolCount();
  Value state = build.constant(Integer(0)), sum = state;
  for (int64_t place = 0; place < length; ++place) {
    Value symbol = gatherBy(
        op.getWord(), countOf(op),
        [&](int64_t row) { return row * length + place; }, build);
    Value transition =
        build.binary(Operator::Add, build.binary(Operator::Mul, state, symbols),
                     clampTo(symbol, {0, symbols - 1}, build));
    auto read = [&](const Integers &table) {
      return readInParts(
          table, op.getStateCount() * symbols, transition,
          [](int64_t) { return 0; }, build);
    };
    sum = build.binary(Operator::Add, sum, read(op.getWeights()));
    state = read(op.getNextStates());
  }
  return sum;
}

Value spellForest(ForestOp op, RangedBuilder &build) {
  constexpr int64_t nodeFields = 4;
  Integers nodes = op.getNodes(), roots = op.getRoots(),
           leaves = op.getLeaves();
  int64_t outputs = countOf(op);
  std::vector<Value> values(nodes.size() / nodeFields);
  auto valueOf = [&](int64_t child) {
    auto entry = [&](int64_t output) {
      return leaves[~child * outputs + output];
    };
    return child >= 0
               ? values[child]
               : build.constant(llvm::map_to_vector(llvm::seq(outputs), entry));
  };
  for (int64_t row = values.size(); row-- > 0;) {
    ForestOp::Node node = ForestOp::nodeAt(nodes, row);
    Value feature = gatherBy(
        op.getFeatures(), 1, [&](int64_t) { return node.feature; }, build);
    Value isBelow =
        build.withCount(1).binary(Operator::Less, feature, node.threshold);
    values[row] = build.create<SelectOp>(
        gatherBy(
            isBelow, outputs, [](int64_t) { return 0; }, build),
        valueOf(node.below), valueOf(node.other));
  }
  Value sum = build.constant(Integer(0));
  for (int64_t tree = 0; tree < roots.size(); ++tree)
    sum = build.binary(Operator::Add, sum, valueOf(roots.int64At(tree)));
  return sum;
}

} // namespace

bool spellOut(func::FuncOp function) {
  OpBuilder builder(function);
  bool changed = false;
  for (Operation &op :
       llvm::make_early_inc_range(function.front().without_terminator())) {
    if (!isa<LookupOp, AutomatonOp, ForestOp>(op))
      continue;
    RangedBuilder build(builder, &op);
    Value spelled = isa<LookupOp>(op) ? spellLookup(cast<LookupOp>(op), build)
                    : isa<ForestOp>(op)
                        ? spellForest(cast<ForestOp>(op), build)
                        : spellAutomaton(cast<AutomatonOp>(op), build);
    if (!spelled)
      continue;
    inheritRange(spelled, op.getResult(0));
    op.getResult(0).replaceAllUsesWith(spelled);
    op.erase();
    changed = true;
  }
  return changed;
}

} // namespace lutsmith
