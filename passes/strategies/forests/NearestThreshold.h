// Compares a number with the one threshold that its top bits leave in doubt.
//
// A diagram that ranks a float among 255 thresholds parts them by its top 10
// bits or so, and then spends a chain of 20 or 50 CMuxes on each. Here the top
// bits select a polynomial instead. For each chunk of 5 bits, it tells which
// values are less than the threshold's, equal or greater. The number's own
// chunks rotate it, and a few rotations join their verdicts. It is the
// comparison of Cong, Das, Park and Pereira's SortingHat, in chunks.
#pragma once

#include "passes/strategies/forests/Trees.h"

namespace lutsmith::plan {

class NearestThreshold final : public DiagramSource {
public:
  static constexpr unsigned chunkBits = 5;

  /// For two or more distinct thresholds, which the spelling can spell. Its
  /// numbers are not negative.
  NearestThreshold(std::vector<Integer> thresholds, const Spelling &spelling);

  /// Whether the number is at least the threshold with which it shares its top
  /// digits, if there is only one such.
  static View isReached(Builder &builder,
                        std::shared_ptr<const NearestThreshold> nearest,
                        std::vector<View> selectors);

  Shape shape(llvm::ArrayRef<Output> outputs) const override;
  Diagram build(llvm::ArrayRef<Output> outputs) const override;

private:
  /// An edge, with the most CMuxes on a path from it.
  struct Path {
    Diagram::Edge edge;
    uint32_t depth = 0;
  };
  struct Chunk {
    Field bits;
    uint32_t firstSlot;
    Path rotated;
  };
  /// A threshold's index, after the bits that selectors would have for it.
  using Spelled = std::pair<Integer, uint32_t>;

  Path cmux(uint32_t selector, Path ifFalse, Path ifTrue);
  Path selectAmong(llvm::ArrayRef<Spelled> sorted);
  Path rotateByDigit(Path table, Field digit, unsigned chunkShift,
                     uint32_t code = 0, unsigned bitsRead = 0);

  std::vector<Integer> thresholds;
  std::vector<Chunk> chunks;
  uint32_t usedSlots = 0;
  /// Without its values, which depend on the outputs' scales.
  Diagram outline;
};

} // namespace lutsmith::plan
