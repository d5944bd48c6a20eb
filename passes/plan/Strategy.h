// A way of lowering sites. A strategy states no cost: what it emits is priced.
#pragma once

#include "passes/parameters/Techniques.h"
#include "passes/plan/Arithmetic.h"
#include "passes/plan/Rotation.h"
#include "passes/plan/Table.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace lutsmith::plan {

using Operands = llvm::ArrayRef<Ref>;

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
};

class Strategy {
public:
  virtual ~Strategy() = default;
  virtual std::string_view name() const = 0;

  virtual unsigned traits() const { return 0; }
  bool has(Trait trait) const { return traits() & trait; }
  /// Whether a plan with this node makes real use of the strategy. Some come to
  /// nothing on operands that turn out simple.
  virtual bool showsIn(const Node &) const { return true; }

  /// A strategy may lower a site from its operands...
  virtual bool appliesTo(const Site &) const { return false; }
  virtual Ref emit(const Site &, Operands) const { return nullptr; }
  /// Whether the strategy could win unasked. Pricing it takes time too.
  virtual bool competesFor(const Site &) const { return true; }

  /// ...or from the inputs of a table that the site equals...
  virtual bool appliesTo(const Table &) const { return false; }
  virtual Ref emit(const Table &, Operands) const { return nullptr; }
  /// Whether preferring the strategy should insist on it for this table. A
  /// preference alone should not push a program past all parameters.
  virtual bool suits(const Table &) const { return true; }
  virtual bool competesFor(const Table &) const { return true; }

  /// ...or give rotations to lookups, whichever strategy emitted them.
  virtual unsigned method() const { return 0; }
  virtual void rotate(Bundle &) const {}

  /// ...or be left to the parameter search.
  virtual std::optional<parameters::Technique> technique() const {
    return std::nullopt;
  }

  /// What the keys must offer, for the strategy to run.
  virtual std::optional<parameters::Technique> prerequisite() const {
    return std::nullopt;
  }

  /// The way of propagating carries that goes by this name, if any.
  virtual std::optional<Carry> carry() const { return std::nullopt; }
};

/// Among equals the earlier wins, and it is the first to be offered a bundle.
llvm::ArrayRef<const Strategy *> allStrategies();
const Strategy *findStrategy(std::string_view name);
/// What a program must have for the strategy to apply, for messages.
std::string_view needsOf(std::string_view name);

} // namespace lutsmith::plan
