// The fhe functions as the planner sees them: a site for each op, free of MLIR.
#pragma once

#include "dialects/fhe/Integers.h"
#include "dialects/fhe/Operator.h"
#include "passes/graph/Memo.h"
#include "passes/netlist/Netlist.h"

#include <deque>

namespace lutsmith::plan {

/// dialects/fhe/Fhe.td has their meanings.
enum class Kind : uint8_t {
  Argument,
  Constant,
  Binary,
  Select,
  Linear,
  Unpack,
  Pack,
  ApproximateShift,
  Lookup,
  Pick,
  Automaton,
  Forest,
  Gather,
  Concat,
  Assume,
  Carried,
  Loop,
  AfterLoop,
  Parameter,
  Routine,
  Call,
  Returned,
};

struct Site : Memo {
  SiteId id = 0;
  uint32_t function = 0;
  Kind kind = Kind::Argument;
  Operator op = Operator::Add;
  llvm::SmallVector<const Site *, 2> operands;
  Range range;
  uint32_t lanes = 0;
  /// Whether the server knows the value.
  bool clear = false;
  /// Of an argument.
  std::string name;
  /// Whether an argument comes from the server's own state, and so cannot be
  /// forged.
  bool isState = false;
  /// The strategy that the user asked for here, if any.
  std::string preferred;

  /// Of a constant; an automaton's weights; a forest's leaves.
  Integers data;
  /// The indices of a pick, or the symbols of an automaton.
  Range domain;
  /// The table of each lane of a lookup; an automaton's next states; a forest's
  /// nodes.
  std::optional<Integers> numbers;
  /// Of a gather or a linear op. Its columns are a pick's rows, or a forest's
  /// roots.
  MatrixRef matrix;
  /// One for an unpack or an approximate shift, one an operand for a pack.
  llvm::SmallVector<unsigned, 1> shifts;
  /// Of an unpack; 0 for all the bits.
  unsigned width = 0;
  /// Of a carried value. Graph::analyse gives it to the rest of the body, and
  /// gives a routine's body a turn for each call.
  Loop loop;
  /// Of a parameter.
  const Site *routine = nullptr;
  /// Among a routine's operands: of its first result, or of a returned value.
  unsigned place = 0;
  /// The dialect's own meaning of the op, if each lane is an exact function of
  /// the same lane of the operands. Else null.
  std::function<Integer(llvm::ArrayRef<Integer>, int64_t lane)> evaluate;

  // Filled in by Graph::analyse.
  unsigned uses = 0;
  /// Whether a reader needs more than the limbs, whose carries may be waiting.
  bool needsDigits = false;
  /// By all its readers together.
  uint64_t lanesRead = 0;
  /// No reader depends on the bits from here on.
  unsigned demandedBits = 0;
  /// A mask of the low bit positions at which its readers cut it.
  uint64_t cuts = 0;

  bool is(Operator other) const { return kind == Kind::Binary && op == other; }
  /// The same known integer in every lane.
  bool isPoint() const { return range.isPoint(); }
  /// Whether this only sums its operands, with public weights.
  bool isLinear() const;
  bool onlyMoves() const {
    return kind == Kind::Gather || kind == Kind::Assume;
  }
  /// Whether its readers see half of its lanes or more.
  bool isMostlyRead() const { return 2 * lanesRead >= lanes; }
  /// Of a returned value: the site in the routine's body.
  const Site &origin() const {
    return *operands[0]->operands[0]->operands[place];
  }
  /// How many low bits of an operand the demanded bits depend on.
  unsigned demandOn(size_t operand) const;
};

struct Graph {
  struct Output {
    const Site *site;
    /// What the user declared, or else what was proven.
    Range declared;
    /// Whether the server keeps it, so that the key holder never sees it.
    bool isState = false;
  };

  /// Each after its operands; the functions follow one another.
  std::deque<Site> sites;
  std::vector<Output> outputs;

  void analyse();

private:
  void findClearSites();
  void countTurns();
};

} // namespace lutsmith::plan
