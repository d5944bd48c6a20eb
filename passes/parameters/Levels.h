// Which rotations run together. The planner prices by it, and the schedule
// follows it.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <vector>

namespace lutsmith::parameters {

/// When an op runs, and how often.
struct Level {
  uint64_t index = 0;
  uint32_t turns = 1;

  auto operator<=>(const Level &) const = default;
};

/// A graph of ops, which are numbered as they are added, each after those that
/// it reads.
///
/// A loop has no region. Its body is the ops that depend on one of its entries
/// other than through an exit. So what is the same in every turn runs once,
/// before it.
class Dependences {
public:
  using Operands = llvm::ArrayRef<uint32_t>;
  void addOp(Operands reads);
  /// With no lanes, it only takes part in another op's rotation.
  void addRotation(Operands reads, uint32_t key, uint32_t lanes);
  /// Loops run in the order of their numbers.
  void addEntry(uint32_t initial, uint32_t loop, uint32_t turns);
  void addExit(uint32_t entry, uint32_t value);

  /// For each op, how many levels of rotations have run once it has. There are
  /// as few as can be. A rotation runs as early as it can, unless it can wait
  /// for a thread that a later level of its key would leave idle. A loop's
  /// entries, its body and its exits share a level with nothing else.
  std::vector<Level> levels(unsigned threads) const;

private:
  class Postponement;

  /// Each loop has these phases, in this order.
  enum Phase { Before, Entries, Body, Exits, PhasesOfLoop };

  struct Op {
    llvm::SmallVector<uint32_t> operands;
    bool rotates = false;
    uint32_t key = 0, lanes = 0;
    uint64_t phase = 0;
    /// Of the loop that the phase belongs to.
    uint32_t turns = 1;
  };

  /// Raises each op's level as far as its operands demand.
  void settle(std::vector<uint32_t> &levels) const;
  /// As if all ops were in one phase.
  std::vector<uint32_t> levelsInPhase(unsigned threads) const;

  std::vector<Op> ops;
};

} // namespace lutsmith::parameters
