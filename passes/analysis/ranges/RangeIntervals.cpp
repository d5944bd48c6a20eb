
#include "passes/analysis/ranges/RangeRules.h"

#include "llvm/ADT/TypeSwitch.h"

#include <map>

using namespace mlir;
using namespace lutsmith::fhe;

namespace lutsmith {
namespace {

Range point(const Integer &x) { return {x, x}; }

bool allUniform(OperandFacts operands) {
  return llvm::all_of(
      operands, [](const RangeFacts *x) { return x->ranges.isUniform(); });
}

ElementRanges intervals(ConstantOp op, OperandFacts) {
  Integers values = op.getValue();
  return {values.size(), values.isSplat(),
          [&](int64_t e) { return point(values[e]); }};
}

ElementRanges intervals(BinaryOp op, OperandFacts x) {
  Operator kind = op.getOperator();
  bool skipsZero = x[1]->nonzero && isa<FloorDivOp, ModOp, EqualOp>(op);
  std::function<Range(Range)> tighten = relatedOperands(op);
  return {countOf(op.getLhs()), allUniform(x), [&](int64_t e) {
            const Range &a = x[0]->ranges[e], &b = x[1]->ranges[e];
            return tighten(skipsZero ? evaluateNonzero(kind, a, b)
                                     : evaluate(kind, a, b));
          }};
}

ElementRanges intervals(SelectOp op, OperandFacts x) {
  Range whenTrue = rangeWhenChosen(op, true);
  Range whenFalse = rangeWhenChosen(op, false);
  return {countOf(op), allUniform(x), [&](int64_t e) {
            const Range &condition = x[0]->ranges[e];
            Range ifTrue = confine(x[1]->ranges[e], whenTrue);
            Range ifFalse = confine(x[2]->ranges[e], whenFalse);
            if (!condition.contains(0))
              return ifTrue;
            return condition.isPoint() ? ifFalse : hull(ifTrue, ifFalse);
          }};
}

ElementRanges intervals(LinearOp op, OperandFacts x) {
  Integers starts = op.getStarts(), columns = op.getColumns(),
           weights = op.getWeights();
  return {countOf(op), false, [&](int64_t row) {
            Range sum;
            for (int64_t k = starts.int64At(row), end = starts.int64At(row + 1);
                 k < end; ++k) {
              const Range &term = x[0]->ranges[columns.int64At(k)];
              int64_t weight = weights.int64At(k);
              sum.low += weight * (weight < 0 ? term.high : term.low);
              sum.high += weight * (weight < 0 ? term.low : term.high);
            }
            return sum;
          }};
}

ElementRanges intervals(UnpackOp op, OperandFacts x) {
  // x % 0 is x.
  Range modulus = point(op.getWidth() ? powerOfTwo(*op.getWidth()) : 0);
  return x[0]->ranges.map([&](const Range &input) {
    return evaluate(Operator::Mod, shiftRight(input, op.getShift()), modulus);
  });
}

ElementRanges intervals(PackOp op, OperandFacts x) {
  ArrayRef<int64_t> shifts = op.getShifts();
  return {countOf(op), allUniform(x), [&](int64_t e) {
            Range sum;
            for (auto [field, shift] : llvm::zip(x, shifts))
              sum = sum + shiftLeft(field->ranges[e], shift);
            return sum;
          }};
}

ElementRanges intervals(ApproximateShiftOp op, OperandFacts x) {
  return x[0]->ranges.map([shift = op.getShift()](const Range &input) {
    return shiftRight(input, shift) + Range{-1, 1};
  });
}

ElementRanges intervals(PickOp op, OperandFacts x) {
  const ElementRanges &entries = x[0]->ranges;
  if (entries.isUniform())
    return entries;
  int64_t size = op.getSize();
  Range reach = confine(x[1]->hull(), {0, size - 1});
  ElementRanges ofRow(countOf(op.getEntries()) / size, false, [&](int64_t row) {
    Range all = entries[row * size + int64_t(reach.low)];
    for (int64_t i = int64_t(reach.low); i <= reach.high; ++i)
      all = hull(all, entries[row * size + i]);
    return all;
  });
  std::optional<Integers> rows = op.getRows();
  return {countOf(op), !rows,
          [&](int64_t e) { return ofRow[rows ? rows->int64At(e) : 0]; }};
}

/// The weights that lead to each state, from one state or along one prefix.
using Arrivals = std::map<int64_t, Range>;

void arrive(Arrivals &arrivals, int64_t state, const Range &weight) {
  Range &all = arrivals.try_emplace(state, weight).first->second;
  all = hull(all, weight);
}

/// The lightest and the heaviest path, which makes a verdict one bit wide
/// however long the word is.
ElementRanges intervals(AutomatonOp op, OperandFacts x) {
  Integers nextStates = op.getNextStates(), weights = op.getWeights();
  int64_t symbols = op.getSymbolCount();
  Range reach = confine(x[0]->hull(), {0, symbols - 1});
  std::vector<Arrivals> edges(op.getStateCount());
  for (auto [state, leaving] : llvm::enumerate(edges))
    for (int64_t symbol = int64_t(reach.low); symbol <= reach.high; ++symbol)
      arrive(leaving, nextStates.int64At(state * symbols + symbol),
             point(weights[state * symbols + symbol]));

  // Past this budget, each remaining symbol may have any weight.
  int64_t budget = 1 << 24, remaining = op.getLength();
  Arrivals paths{{0, point(0)}};
  for (; remaining > 0 && budget > 0; --remaining)
    for (const auto &[state, sum] : std::exchange(paths, {})) {
      budget -= edges[state].size();
      for (const auto &[next, weight] : edges[state])
        arrive(paths, next, sum + weight);
    }
  Range all = paths.begin()->second;
  for (const auto &[state, sum] : paths)
    all = hull(all, sum);
  return all + evaluate(Operator::Mul, point(remaining), weights.range());
}

/// Each tree may give its least or its greatest leaf, whatever the others do.
ElementRanges intervals(ForestOp op, OperandFacts) {
  Integers nodes = op.getNodes(), roots = op.getRoots(),
           leaves = op.getLeaves();
  int64_t outputs = countOf(op);
  std::vector<Range> ofNode(nodes.size() / 4);
  return {outputs, false, [&](int64_t output) {
            auto ofChild = [&](int64_t child) {
              return child < 0 ? point(leaves[~child * outputs + output])
                               : ofNode[child];
            };
            for (int64_t row = ofNode.size(); row-- > 0;) {
              ForestOp::Node node = ForestOp::nodeAt(nodes, row);
              ofNode[row] = hull(ofChild(node.below), ofChild(node.other));
            }
            Range sum;
            for (int64_t tree = 0; tree < roots.size(); ++tree)
              sum = sum + ofChild(roots.int64At(tree));
            return sum;
          }};
}

ElementRanges intervals(GatherOp op, OperandFacts x) {
  Integers indices = op.getIndices();
  return {countOf(op), allUniform(x),
          [&](int64_t e) { return x[0]->ranges[indices.int64At(e)]; }};
}

ElementRanges intervals(ConcatOp op, OperandFacts x) {
  bool uniform = allUniform(x) && llvm::all_of(x, [&](const RangeFacts *input) {
                   return input->hull() == x[0]->hull();
                 });
  // The elements are asked for in order.
  int64_t input = -1, start = 0, end = 0;
  return {countOf(op), uniform, [&](int64_t e) {
            if (e == end) {
              start = end;
              end += countOf(op.getInputs()[++input]);
            }
            return x[input]->ranges[e - start];
          }};
}

} // namespace

ElementRanges intervalsOf(Operation *op, OperandFacts operands,
                          const ElementFunction &function) {
  return TypeSwitch<Operation *, ElementRanges>(op)
      .Case<ConstantOp, BinaryOp, SelectOp, LinearOp, UnpackOp, PackOp,
            ApproximateShiftOp, PickOp, AutomatonOp, ForestOp, GatherOp,
            ConcatOp>([&](auto typed) { return intervals(typed, operands); })
      .Case<CarriedOp, ParameterOp>(
          [](auto op) { return Range{op.getLow(), op.getHigh()}; })
      // Anything but a point, which would be folded.
      .Case<LoopOp, RoutineOp, CallOp>([](auto) { return Range{0, 1}; })
      .Case([&](AfterLoopOp) { return operands[1]->hull(); })
      .Case([](ReturnedOp op) { return rangeOf(op.getOrigin()); })
      // These never decrease.
      .Case<AssumeOp, NarrowOp, NonzeroOp, SettleOp>([&](auto) {
        return operands[0]->ranges.map([&](const Range &input) {
          return Range{function(input.low), function(input.high)};
        });
      })
      .Default([](Operation *) -> ElementRanges {
        llvm_unreachable("an op without a rule for its range");
      });
}

} // namespace lutsmith
