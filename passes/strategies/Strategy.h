// A strategy is a named way of computing something. It states no cost and no
// noise: the planner prices what it emits. It works through one or more of
// four interfaces, or else it is a property of the keys.
#pragma once

#include "passes/graph/Table.h"
#include "passes/logic/Formula.h"
#include "passes/netlist/Rotation.h"
#include "passes/parameters/Techniques.h"
#include "passes/values/Arithmetic.h"

namespace lutsmith::plan {

using Operands = llvm::ArrayRef<EncodedRef>;

/// Lowers an op from its own operands.
struct OpLowering {
  virtual bool appliesTo(const Site &site) const = 0;
  virtual EncodedRef emit(const Site &site, Operands operands) const = 0;
  /// Whether it could win unasked. Pricing it takes time too.
  virtual bool competesFor(const Site &) const { return true; }
};

/// Lowers a table from its inputs: one that the user wrote, or one that several
/// ops on small values amount to.
struct TableLowering {
  virtual bool appliesTo(const Table &table) const = 0;
  virtual EncodedRef emit(const Table &table, Operands inputs) const = 0;
  /// Whether it could win unasked.
  virtual bool competesFor(const Table &) const { return true; }
  /// Whether preferring the strategy should insist on it for this table. A
  /// preference alone should not push a program past all parameters.
  virtual bool suits(const Table &) const { return true; }
};

/// Lowers several ops at once, as Boolean functions of their inputs' bits.
struct FormulaLowering {
  virtual Reach reach() const = 0;
  virtual bool appliesTo(const Formula &) const { return true; }
  virtual EncodedRef emit(const Formula &formula, Operands inputs) const = 0;
};

inline std::vector<EncodedRef> sourcesOf(const Formula &formula,
                                         Operands inputs) {
  std::vector<EncodedRef> sources;
  for (const auto &[input, lanes] : formula.sources)
    sources.push_back(lanes ? gather(inputs[input], lanes,
                                     formula.inputs[input]->isMostlyRead())
                            : inputs[input]);
  return sources;
}

/// Gives blind rotations to the lookups of one input, whoever emitted them.
struct RotationMethod {
  virtual Method method() const = 0;
  /// Removes the lookups that it takes from the group.
  virtual void rotate(LookupGroup &group) const = 0;
};

/// The one object of an implementation, for a Strategy to point to.
template <class Implementation, auto... arguments>
inline const Implementation instance{arguments...};

/// What the first, greedy plans need to know of a strategy, as a set of bits.
enum Trait : unsigned {
  /// It pays most when all sites take it, so one plan starts from that.
  LeadsPlans = 1,
  /// Its result is one ciphertext, however wide.
  MakesWords = 2,
  /// It looks cheap alone, but its noise seldom fits. Other plans avoid it.
  Speculative = 4,
  ReadsSelectors = 8,
  FitsAnyKeys = 16,
  /// It rewrites the program before any site is planned.
  Rewrites = 32,
};

struct Strategy {
  std::string_view name;
  /// What a program must have for it to apply, for messages.
  std::string_view needs;
  unsigned traits = 0;

  const OpLowering *ops = nullptr;
  const TableLowering *tables = nullptr;
  const FormulaLowering *formulas = nullptr;
  const RotationMethod *rotations = nullptr;
  /// The property of the keys that goes by this name, which the parameter
  /// search decides; and one that the strategy cannot run without.
  std::optional<parameters::Technique> technique, prerequisite;
  /// The way of propagating carries that goes by this name.
  std::optional<Carry> carry;
  /// Some strategies come to nothing on operands that turn out simple. A plan
  /// makes real use of such a one only if it has a node that passes this.
  bool (*showsIn)(const Node &) = nullptr;

  bool has(Trait trait) const { return traits & trait; }
  bool isForWholeProgram() const { return technique || has(Rewrites); }
  unsigned method() const {
    return rotations ? unsigned(rotations->method()) : 0;
  }
};

/// The name under which users prefer and forbid --roll-calls.
extern const Strategy subroutineStrategy;

/// Among equals the earlier wins, and it is the first to be offered lookups.
llvm::ArrayRef<const Strategy *> allStrategies();
const Strategy *findStrategy(std::string_view name);

} // namespace lutsmith::plan
