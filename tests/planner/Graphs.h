// Small graphs and their plans, made without MLIR.
#pragma once

#include "dialects/fhe/Operator.h"
#include "passes/plan/Lowering.h"
#include "passes/plan/Planner.h"
#include "passes/pricing/Estimate.h"

#include <gmock/gmock.h>

namespace lutsmith::plan {

class GraphBuilder {
public:
  const Site &argument(unsigned bits, uint32_t lanes = 1) {
    Site &site = add(Kind::Argument, {0, (int64_t{1} << bits) - 1}, {});
    site.lanes = lanes;
    return site;
  }

  const Site &binary(Operator op, const Site &a, const Site &b) {
    Site &site = add(Kind::Binary, evaluate(op, a.range, b.range), {&a, &b});
    site.op = op;
    site.evaluate = [op](llvm::ArrayRef<Integer> x, int64_t) {
      return lutsmith::evaluate(op, x[0], x[1]);
    };
    return site;
  }

  /// A permutation of the index's values that no shortcut fits.
  const Site &lookup(const Site &index, unsigned seed = 0) {
    std::vector<int64_t> &table =
        tables.emplace_back(int64_t(index.range.size()));
    std::iota(table.begin(), table.end(), 0);
    for (uint64_t i = 1, state = seed + 1; i < table.size(); ++i)
      std::swap(table[i],
                table[(state = state * 48271 % 2147483647) % (i + 1)]);
    Site &site = add(Kind::Lookup, index.range, {&index});
    site.evaluate = [&table](llvm::ArrayRef<Integer> x, int64_t) {
      return table[int64_t(x[0])];
    };
    return site;
  }

  /// `initial` after `turns` turns of `body`, which keeps to its range.
  const Site &loop(const Site &initial, uint32_t turns,
                   llvm::function_ref<const Site &(const Site &)> body) {
    Site &carried = add(Kind::Carried, initial.range, {&initial});
    carried.loop = {loops++, turns};
    const Site &end = add(Kind::Loop, {0, 1}, {&carried, &body(carried)});
    return add(Kind::AfterLoop, initial.range, {&end, &carried});
  }

  const Graph &returning(std::initializer_list<const Site *> results) {
    for (const Site *result : results)
      graph.outputs.push_back({result, result->range});
    graph.analyse();
    return graph;
  }

private:
  Site &add(Kind kind, Range range,
            std::initializer_list<const Site *> operands) {
    Site &site = graph.sites.emplace_back();
    site.id = graph.sites.size() - 1;
    site.kind = kind;
    site.range = range;
    site.operands = operands;
    site.lanes = operands.size() ? site.operands[0]->lanes : 1;
    return site;
  }

  Graph graph;
  std::deque<std::vector<int64_t>> tables;
  uint32_t loops = 0;
};

inline Options composable(std::vector<std::string> preferred = {},
                          std::vector<std::string> forbidden = {}) {
  Options options{1, true, preferred, forbidden, {}};
  options.limits.techniques = {preferred, forbidden};
  return options;
}

/// What the fastest plan does.
struct Outcome {
  Outcome(const Graph &graph, const Options &options) {
    CandidateTable table(graph, options);
    auto found = findPlans(table);
    if (auto *rejection = std::get_if<Rejection>(&found)) {
      refusal = rejection->cause;
      return;
    }
    const auto &[plan, price] = std::get<0>(found).front();
    time = price;
    const Candidate &last = table.chosen(plan, graph.outputs.back().site->id);
    strategy = last.strategy ? last.strategy->name : "";
    fusedSites = last.table ? last.table->cone.size() : 1;
    Layout layout = lower(table, plan);
    demand = estimateDemand(layout, options.threads);
    for (const parameters::RotationGroup &group : demand.groups)
      // A key that is only held in reserve has a fraction of a rotation.
      rotations += uint64_t(group.items.total);
  }

  std::string refusal;
  parameters::Time time;
  /// Of the last result.
  std::string_view strategy;
  size_t fusedSites = 0;
  parameters::Demand demand;
  uint64_t rotations = 0;
};

} // namespace lutsmith::plan
