// Which rotations run together. The planner prices by it, and the schedule
// follows it.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <map>
#include <optional>
#include <vector>

namespace lutsmith::parameters {

/// When an op runs, and how often.
struct Level {
  uint64_t index = 0;
  uint64_t turns = 1;
  /// How many of those follow one another. Calls may run side by side.
  uint64_t passes = 1;

  auto operator<=>(const Level &) const = default;
};

/// A graph of ops, which are numbered as they are added, each after those that
/// it reads.
///
/// A loop has no region. Its body is the ops that depend on one of its entries
/// other than through an exit. So what is the same in every turn runs once,
/// before it. Likewise, a routine is the ops that depend on its parameters.
class Dependences {
public:
  using Operands = llvm::ArrayRef<uint32_t>;
  void addOp(Operands reads);
  /// With no lanes, it only takes part in another op's rotation.
  void addRotation(Operands reads, uint32_t key, uint32_t lanes);
  /// Loops run in the order of their numbers.
  void addEntry(uint32_t initial, uint32_t loop, uint32_t turns);
  void addExit(uint32_t entry, uint32_t value);
  /// A parameter, or a yield.
  void addToRoutine(uint32_t routine, Operands reads);
  void addCall(uint32_t routine, Operands arguments);

  /// For each op, how many levels of rotations have run once it has. There are
  /// as few as can be. A rotation runs as early as it can, unless it can wait
  /// for a thread that a later level of its key would leave idle. A loop's
  /// entries, its body and its exits share a level with nothing else. Calls
  /// wait until all that could run beside them can, and routines come last.
  std::vector<Level> levels(unsigned threads) const;

private:
  class Postponement;

  /// Each loop has these parts, in this order.
  enum Part { Before, Entries, Body, Exits, PartsOfLoop };

  /// Ops that may share levels.
  struct Phase {
    std::optional<uint32_t> routine{};
    uint64_t part = 0;
    /// Calls have the odd ones.
    uint32_t stage = 0;
    /// Of the loop that the part belongs to.
    uint32_t turns = 1;

    auto operator<=>(const Phase &) const = default;
    /// The earliest that can read an op of this one.
    Phase ofReader() const;
    uint32_t repeats() const { return part % PartsOfLoop >= Body ? turns : 1; }
  };

  struct Op {
    llvm::SmallVector<uint32_t> operands;
    bool rotates = false;
    uint32_t key = 0, lanes = 0;
    /// The earliest that it may have.
    Phase phase{};
    std::optional<uint32_t> callee{};
  };

  std::vector<Phase> findPhases() const;
  /// How often each routine runs.
  std::map<uint32_t, Level> countCalls(llvm::ArrayRef<Phase> phases) const;
  /// Raises each op's level as far as its operands demand.
  void settle(std::vector<uint32_t> &levels) const;
  /// As if all ops were in one phase.
  std::vector<uint32_t> levelsInPhase(unsigned threads) const;

  std::vector<Op> ops;
  /// For each routine, the ops outside it that it reads.
  std::map<uint32_t, std::vector<uint32_t>> captures;
};

} // namespace lutsmith::parameters
