// Truth tables see what intervals miss. If x is in [0, 3], intervals bound
// x * (3 - x) by 9, but its four cases show that it is at most 2.
#include "passes/analysis/ranges/RangeFacts.h"

using namespace mlir;

namespace lutsmith {

ElementRanges::ElementRanges(int64_t count, bool uniform,
                             function_ref<Range(int64_t)> rangeAt)
    : all(rangeAt(0)) {
  for (int64_t element = 1; element < count && !uniform; ++element) {
    Range range = rangeAt(element);
    if (each.empty()) {
      if (range == all)
        continue;
      each.reserve(count);
      each.assign(element, all);
    }
    all.include(range.low);
    all.include(range.high);
    each.push_back(std::move(range));
  }
}

namespace {

/// Bounds the work for one op, which keeps the analysis linear.
constexpr int64_t maxCases = 1024;

/// Forgets what the value depends on, but not which values it can take.
std::optional<TruthTable> asRoot(const RangeFacts &facts) {
  TruthTable root;
  // Of two values, the ranges have both.
  if (facts.cases && facts.hull().size() > 2) {
    root.values = facts.cases->values;
    llvm::sort(root.values);
    root.values.erase(llvm::unique(root.values), root.values.end());
  } else if (facts.hull().size() <= maxCases) {
    for (Integer x = facts.hull().low; x <= facts.hull().high; ++x)
      if (x != 0 || !facts.nonzero)
        root.values.push_back(x);
  } else {
    return std::nullopt;
  }
  if (root.values.size() > 1)
    root.roots.push_back({facts.id, int64_t(root.values.size())});
  return root;
}

/// How far into `cases` a step of `root` moves.
int64_t strideOf(const TruthTable &cases, const TruthTable::Root &root) {
  int64_t stride = 1;
  for (const TruthTable::Root &own : cases.roots) {
    if (own == root)
      return stride;
    stride *= own.size;
  }
  return 0;
}

/// The position in `part` of each case of the roots in `all`.
std::vector<int64_t> project(const TruthTable &part,
                             ArrayRef<TruthTable::Root> all) {
  std::vector<int64_t> positions{0};
  for (const TruthTable::Root &root : all) {
    int64_t block = positions.size(), stride = strideOf(part, root);
    for (int64_t i = 0; i < block * (root.size - 1); ++i)
      positions.push_back(positions[i] + stride);
  }
  return positions;
}

std::optional<TruthTable>
join(ArrayRef<const TruthTable *> operands,
     function_ref<Integer(ArrayRef<Integer>)> function) {
  TruthTable joint;
  int64_t count = 1;
  for (const TruthTable *operand : operands)
    for (const TruthTable::Root &root : operand->roots)
      if (!llvm::is_contained(joint.roots, root)) {
        joint.roots.push_back(root);
        if ((count *= root.size) > maxCases)
          return std::nullopt;
      }

  SmallVector<std::vector<int64_t>> positions;
  for (const TruthTable *operand : operands)
    positions.push_back(project(*operand, joint.roots));
  SmallVector<Integer> arguments(operands.size());
  joint.values.reserve(count);
  for (int64_t index = 0; index < count; ++index) {
    for (size_t i = 0; i < operands.size(); ++i)
      arguments[i] = operands[i]->values[positions[i][index]];
    joint.values.push_back(function(arguments));
  }
  return joint;
}

} // namespace

std::optional<TruthTable>
tabulate(OperandFacts operands,
         function_ref<Integer(ArrayRef<Integer>)> function) {
  // If the operands have too many roots between them, they become the roots.
  for (bool forget : {false, true}) {
    SmallVector<std::optional<TruthTable>> fresh(operands.size());
    SmallVector<const TruthTable *> parts;
    for (auto [operand, root] : llvm::zip(operands, fresh)) {
      if (forget || !operand->cases) {
        if (!(root = asRoot(*operand)))
          return std::nullopt;
      }
      parts.push_back(root ? &*root : &*operand->cases);
    }
    if (std::optional<TruthTable> joint = join(parts, function))
      return joint;
  }
  return std::nullopt;
}

} // namespace lutsmith
