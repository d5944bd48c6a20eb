// Turns the independent turns of an unrolled loop into ops on tensors.
//
// For [f(x) for x in data], a concat has one operand from each turn. If equal
// ops make all of those, and nothing else reads them, they become one op on the
// concatenation of their operands, and so on backwards. The terms of a long sum
// are taken in the same way. The planner then sees f once.
#include "passes/optimise/Chain.h"
#include "passes/optimise/Rules.h"

#include <deque>
#include <map>
#include <unordered_map>

using namespace mlir;
using namespace lutsmith::fhe;

namespace lutsmith {
namespace {

/// Fewer are quick to plan as they are, and formulas can span them.
constexpr size_t leastTurns = 128;

/// The same value of each turn.
using Bundle = SmallVector<Value, 0>;

bool haveEqualOps(Value a, Value b) {
  Operation *x = a.getDefiningOp(), *y = b.getDefiningOp();
  auto isAlike = [](Value p, Value q) {
    return p == q || (p.getType() == q.getType() && !constantOf(p));
  };
  return x && y && x->getName() == y->getName() && a.getType() == b.getType() &&
         (isa<GatherOp>(x) ||
          x->getAttrDictionary() == y->getAttrDictionary()) &&
         llvm::equal(x->getOperands(), y->getOperands(), isAlike);
}

bool canBatch(Operation *op) {
  auto lookup = dyn_cast<LookupOp>(op);
  return lookup ? !lookup.getNumbers()
                : isa<BinaryOp, SelectOp, UnpackOp, PackOp, AssumeOp, GatherOp,
                      LinearOp>(op);
}

/// The most elements that one turn adds to a tensor or a list of the batch.
int64_t longestListOf(const Bundle &values) {
  Operation *op = values.front().getDefiningOp();
  int64_t longest = countOf(values.front());
  if (auto linear = dyn_cast<LinearOp>(op))
    longest = std::max<int64_t>(longest, linear.getColumns().size());
  for (Value value : values)
    if (Value source = value.getDefiningOp()->getOperand(0);
        source != op->getOperand(0))
      return std::max(longest, countOf(source));
  return longest;
}

class Batcher {
public:
  /// New ops go before `reader`, which alone reads the `seed`.
  Batcher(Operation *reader, const Bundle &seed)
      : builder(reader), reader(reader), turns(seed.size()) {
    want(seed);
  }

  /// The seed's concatenation, or null if its ops are not alike.
  Value run() {
    while (!pending.empty()) {
      size_t number = pending.extract(pending.begin()).mapped();
      expand(number);
    }
    if (expanded.empty())
      return nullptr;
    for (size_t number : llvm::reverse(expanded))
      groups[number].batched = batch(groups[number]);
    return groups[0].batched;
  }

private:
  struct Group {
    Bundle values;
    /// How many operands of batched ops each value is.
    size_t reads = 0;
    SmallVector<size_t, 3> operands{};
    Value batched{};
  };
  struct LaterFirst {
    bool operator()(Operation *a, Operation *b) const {
      return a != b && b->isBeforeInBlock(a);
    }
  };

  size_t want(const Bundle &values) {
    size_t hash = llvm::hash_combine_range(values);
    auto [entry, isNew] = numbers.try_emplace(hash, groups.size());
    if (!isNew && groups[entry->second].values == values)
      return ++groups[entry->second].reads, entry->second;
    groups.push_back({values, 1});
    if (Operation *op = values.front().getDefiningOp(); op && canBatch(op))
      pending.emplace(op, groups.size() - 1);
    return groups.size() - 1;
  }

  /// Comes after the groups that read this one.
  void expand(size_t number) {
    const Bundle values = groups[number].values;
    size_t reads = groups[number].reads;
    Operation *first = values.front().getDefiningOp();
    // Other readers would keep the old op, and only a gather is free to repeat.
    auto canMove = [&](Value value) {
      return haveEqualOps(value, values.front()) &&
             (value.hasNUses(reads) ||
              (isa<GatherOp>(first) &&
               value.getDefiningOp()->getOperand(0) == first->getOperand(0)));
    };
    if (llvm::all_equal(values) || !llvm::all_of(values, canMove) ||
        turns * longestListOf(values) > maxElements)
      return;
    expanded.push_back(number);
    for (unsigned place = 0; place < first->getNumOperands(); ++place) {
      size_t operand = want(llvm::map_to_vector<0>(values, [&](Value value) {
        return value.getDefiningOp()->getOperand(place);
      }));
      groups[number].operands.push_back(operand);
    }
  }

  Value valueOf(Group &group) {
    int64_t count = countOf(group.values.front());
    RangedBuilder build(builder, reader, turns * count);
    if (group.batched)
      return group.batched;
    if (!llvm::all_equal(group.values))
      return group.batched = build.create<ConcatOp>(group.values);
    if (std::optional<Integer> point = pointOf(group.values.front()))
      return group.batched = build.constant(*point);
    std::vector<Integer> indices;
    for (int64_t e = 0; e < turns * count; ++e)
      indices.emplace_back(e % count);
    return group.batched = build.create<GatherOp>(group.values.front(),
                                                  build.attribute(indices));
  }

  /// Each turn's list, one after another, each `stride` more than the last.
  template <class List>
  std::vector<Integer> joined(const Group &group, int64_t stride, List listOf) {
    std::vector<Integer> all;
    for (auto [turn, value] : llvm::enumerate(group.values))
      for (Integers own = listOf(value); int64_t i : llvm::seq(own.size()))
        all.push_back(own[i] + int64_t(turn) * stride);
    return all;
  }

  Value batch(const Group &group) {
    Value first = group.values.front();
    Group &source = groups[group.operands[0]];
    bool sharesSource = llvm::all_equal(source.values) &&
                        isa<GatherOp, LinearOp>(first.getDefiningOp());
    int64_t stride = sharesSource ? 0 : countOf(source.values.front());
    SmallVector<Value> operands;
    for (size_t operand : group.operands)
      operands.push_back(sharesSource ? source.values.front()
                                      : valueOf(groups[operand]));

    builder.setInsertionPoint(reader);
    Operation *op = builder.clone(*first.getDefiningOp());
    op->setOperands(operands);
    op->getResult(0).setType(
        builder.getType<IntType>(turns * countOf(first), rangeOf(first)));
    auto list = [&](ArrayRef<Integer> all) {
      return integersAttr(builder.getContext(), all);
    };
    if (auto gather = dyn_cast<GatherOp>(op)) {
      gather.setIndicesAttr(list(joined(group, stride, [](Value value) {
        return value.getDefiningOp<GatherOp>().getIndices();
      })));
    } else if (auto linear = dyn_cast<LinearOp>(op)) {
      Integers starts = linear.getStarts(), columns = linear.getColumns(),
               weights = linear.getWeights();
      std::vector<Integer> ends{0};
      for (int64_t row = 0; row < turns * countOf(first); ++row)
        ends.push_back(row / countOf(first) * columns.size() +
                       starts[row % countOf(first) + 1]);
      linear.setStartsAttr(list(ends));
      linear.setColumnsAttr(
          list(joined(group, stride, [&](Value) { return columns; })));
      linear.setWeightsAttr(
          list(joined(group, 0, [&](Value) { return weights; })));
    }
    return op->getResult(0);
  }

  OpBuilder builder;
  Operation *reader;
  int64_t turns;
  std::deque<Group> groups;
  std::unordered_map<size_t, size_t> numbers;
  std::multimap<Operation *, size_t, LaterFirst> pending;
  std::vector<size_t> expanded;
};

/// Replaces each long run of values that are made alike with `use` of their
/// batch. Returns whether there was one.
bool batchRuns(Operation *reader, SmallVector<Value> &values,
               function_ref<Value(Value batch, int64_t turns)> use) {
  SmallVector<Value> result;
  for (ArrayRef<Value> rest = values; !rest.empty();) {
    ArrayRef<Value> run = rest.take_while([&](Value value) {
      return value == rest.front() || haveEqualOps(value, rest.front());
    });
    rest = rest.drop_front(run.size());
    Value batch =
        run.size() >= leastTurns ? Batcher(reader, Bundle(run)).run() : nullptr;
    batch ? result.push_back(use(batch, run.size()))
          : llvm::append_range(result, run);
  }
  return std::exchange(values, result).size() != result.size();
}

/// Combines the turns of a batch by the op of `last`.
Value reduceTurns(BinaryOp last, Value batch, int64_t turns) {
  OpBuilder builder(last);
  int64_t count = countOf(last->getResult(0));
  RangedBuilder build(builder, last);
  if (isa<AddOp>(last)) {
    std::vector<Integer> starts{0}, columns;
    for (int64_t row = 0; row < count; ++row) {
      for (int64_t turn = 0; turn < turns; ++turn)
        columns.emplace_back(turn * count + row);
      starts.emplace_back(int64_t(columns.size()));
    }
    return build.create<LinearOp>(batch, build.attribute(starts),
                                  build.attribute(columns),
                                  build.attribute(Integer(1), turns * count));
  }
  auto slice = [&](int64_t first, int64_t size) {
    auto indices = llvm::seq(first * count, (first + size) * count);
    return build.withCount(size * count)
        .create<GatherOp>(
            batch, build.attribute(llvm::to_vector_of<Integer>(indices)));
  };
  SmallVector<Value> odd;
  for (; turns > 1; turns /= 2) {
    if (turns % 2)
      odd.push_back(slice(turns - 1, 1));
    Value low = slice(0, turns / 2), high = slice(turns / 2, turns / 2);
    batch = build.withCount(countOf(low)).binary(last.getOperator(), low, high);
  }
  for (Value term : odd)
    batch = build.binary(last.getOperator(), batch, term);
  return batch;
}

bool batchChain(BinaryOp last) {
  Chain chain(last);
  if (chain.terms.size() < leastTurns ||
      !batchRuns(last, chain.terms, [&](Value batch, int64_t turns) {
        return reduceTurns(last, batch, turns);
      }))
    return false;
  OpBuilder builder(last);
  Value total = chain.terms.front();
  for (Value term : llvm::drop_begin(chain.terms))
    total =
        RangedBuilder(builder, last).binary(last.getOperator(), total, term);
  inheritRange(total, last->getResult(0));
  last->getResult(0).replaceAllUsesWith(total);
  for (Operation *op : chain.ops)
    op->erase();
  return true;
}

bool batchConcat(ConcatOp concat) {
  SmallVector<Value> parts = concat.getInputs();
  if (!batchRuns(concat, parts, [](Value batch, int64_t) { return batch; }))
    return false;
  concat->setOperands(parts);
  return true;
}

} // namespace

bool batchTurns(Block &body) {
  bool changed = false;
  for (Operation &op : llvm::make_early_inc_range(body.without_terminator()))
    if (auto concat = dyn_cast<ConcatOp>(op))
      changed |= batchConcat(concat);
    else if (Chain::endsAt(&op))
      changed |= batchChain(cast<BinaryOp>(op));
  return changed;
}

} // namespace lutsmith
