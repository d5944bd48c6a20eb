// Reduced decision diagrams over selectors, whose arcs emit parts of the
// result. Each branch becomes one CMux. For a < b on single bits, the root
// tests a: if it is set the path ends with 0, and otherwise a branch on b emits
// 0 or 1. Equal branches are made only once.
#pragma once

#include "passes/strategies/tables/Selection.h"

namespace lutsmith::plan {

class Machine {
public:
  /// The result is the sum of what the arcs on the path emit.
  struct Arc {
    /// -1 ends the path.
    int32_t branch = -1;
    Integer emitted;

    auto operator<=>(const Arc &) const = default;
  };
  struct Branch {
    uint32_t selector;
    Arc ifFalse, ifTrue;

    auto operator<=>(const Branch &) const = default;
  };

  /// Each after the branches that it leads to.
  std::vector<Branch> branches;
  Arc root;
  /// Whether arcs emit any integers, rather than disjoint bits.
  bool addsInExponent = false;
  /// Whether a path may meet a selector twice.
  bool rereads = false;
  /// See Netlist::preparation.
  mutable bool wasCharged = false;

  /// Makes no branch that exists, or whose sides are equal.
  Arc branch(uint32_t selector, Arc ifFalse, Arc ifTrue);
  /// Branches on the `count` selectors from `first`, which spell a code.
  Arc branchOnCode(uint32_t first, unsigned count,
                   llvm::function_ref<Arc(uint32_t code)> next);
  /// Frees what only construction needs.
  void finish(Arc start);

  /// The machine that emits only these bits.
  const Machine &masked(const Integer &mask) const;
  DiagramSource::Shape shape(uint32_t slots) const;

private:
  struct Hash {
    size_t operator()(const Branch &branch) const;
  };

  mutable std::optional<DiagramSource::Shape> knownShape;
  std::unordered_map<Branch, int32_t, Hash> known;
  /// The OR of what the arcs emit.
  Integer emittedBits;
  mutable std::map<Integer, std::unique_ptr<Machine>> maskedCopies;
};

using MachineRef = std::shared_ptr<const Machine>;

/// Runs a machine whose arcs emit disjoint bits, with all the fields that are
/// read side by side in one polynomial.
EncodedRef runMachine(Builder &builder, MachineRef machine,
                      std::vector<View> selectors, const Range &range,
                      uint32_t lanes);

/// Runs such a machine on one lane, for a reader that may want a field several
/// times: each reading is a coefficient with a precision of its own.
class MachineReader {
public:
  MachineReader(Builder &builder, MachineRef machine,
                std::vector<View> selectors);
  Wire read(Field field, unsigned precision) const;

private:
  Builder &builder;
  std::shared_ptr<FieldSource> source;
  NodeId network;
};

/// For arcs that emit any integers, with a sum that takes few values. It adds
/// up from `start` in the exponent of X, at no noise, and turns a table of its
/// fields.
EncodedRef runMachineInExponent(Builder &builder, MachineRef machine,
                                std::vector<View> selectors, const Range &range,
                                uint32_t lanes, const Integer &start = 0);

} // namespace lutsmith::plan
