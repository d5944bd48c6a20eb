// A site, with the ops that lead to it, as one heap of Boolean functions.
//
// In (h + (e ^ e >> 6) + 17) % 256, the heap has the constant 17, and in each
// of 8 columns a bit of h and an XOR of two bits of e. No value in between is
// ever encrypted.
#pragma once

#include "passes/graph/Graph.h"
#include "passes/logic/Gates.h"

namespace lutsmith::plan {

/// What a formula may read through.
enum class Reach {
  /// Wiring, and bitwise ops that nothing else reads. No term takes a carry.
  Bitwise,
  /// Also sums, comparisons and selections, and shared ops that are cheap.
  Arithmetic,
};
inline constexpr std::array allReaches{Reach::Bitwise, Reach::Arithmetic};

/// A formula without its constant. The turns of an unrolled loop share one, and
/// so share what strategies make of it.
struct Circuit : Memo {
  Gates gates;
  /// By column.
  Heap heap;
  /// See Gates::readsOf and Heap::carries.
  uint32_t reads = 0, largestCarry = 0;
};

struct Formula {
  /// Some lanes of an input, whose two's-complement bits Input gates read.
  struct Source {
    size_t input;
    /// Null for all the lanes, in order.
    MatrixRef lanes;
  };

  const Site *site = nullptr;
  llvm::SmallVector<const Site *, 2> inputs;
  std::vector<Source> sources;
  std::shared_ptr<const Circuit> circuit;
  Integer constant;
  /// Unless this is 0, the value is the heap's modulo 2^wrapBits.
  unsigned wrapBits = 0;
  /// See `carve` in Spelling.h.
  bool isCarved = false;
};

/// For the sites that something reads as a whole, by their ids.
std::map<SiteId, Formula> findFormulas(const Graph &graph, Reach reach);

} // namespace lutsmith::plan
