// A site is read under a *view*, which says what lane of it each lane of the
// reader wants. So np.all(a == b), which ANDs halves of a tensor, becomes one
// gate on the single lanes of a and b.
#pragma once

#include "passes/graph/Graph.h"

namespace lutsmith::plan {

/// Null stands for all of a site's lanes, in order.
using LaneView = const Matrix *;

class LaneViews {
public:
  /// How many lanes have been visited.
  uint64_t work = 0;

  /// The lanes of `operand` that `site` reads, given which each of its own
  /// does. Equal views are the same object.
  LaneView through(const Site &site, LaneView view, const Site &operand,
                   llvm::function_ref<uint32_t(uint32_t)> lane) {
    std::vector<uint32_t> lanes(view ? view->rows() : site.lanes);
    work += lanes.size();
    bool isInOrder = lanes.size() == operand.lanes;
    for (auto [row, own] : llvm::enumerate(lanes)) {
      own = lane(laneOf(view, row));
      isInOrder &= own == row;
    }
    if (isInOrder)
      return nullptr;
    MatrixRef &matrix = known[lanes];
    if (!matrix)
      matrix = std::make_shared<Matrix>(std::move(lanes));
    return matrix.get();
  }

  /// What `of` gives for the viewed lanes, if that is the same for all.
  template <class Of>
  auto uniform(const Site &site, LaneView view, Of of)
      -> std::optional<decltype(of(0u))> {
    auto first = of(laneOf(view, 0));
    for (uint32_t row = 1; row < (view ? view->rows() : site.lanes); ++row)
      if (++work, of(laneOf(view, row)) != first)
        return std::nullopt;
    return first;
  }

  MatrixRef matrixOf(LaneView view) const {
    return view ? known.at(view->columns) : nullptr;
  }

private:
  static uint32_t laneOf(LaneView view, uint32_t row) {
    return view ? view->columns[row] : row;
  }

  std::map<std::vector<uint32_t>, MatrixRef> known;
};

} // namespace lutsmith::plan
