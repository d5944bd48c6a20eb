// A graph of Boolean gates, simplified as it is built.
//
// Equal gates are made once. So are gates of up to six inputs that only compute
// the same function: (a & b) ^ (a & ~b) is the input a itself.
#pragma once

#include "passes/logic/Heap.h"
#include "passes/logic/TruthTable.h"

#include "llvm/ADT/DenseMap.h"

#include <map>

namespace lutsmith::plan {

struct Gate {
  enum Kind : uint8_t {
    False,
    /// A bit of one of the formula's operands.
    Input,
    And,
    Xor,
    /// The second operand if the first is set, and else the third.
    Choice,
    /// These test a heap.
    IsNegative,
    IsZero,
  };

  Kind kind = False;
  llvm::SmallVector<Literal, 3> operands;
  uint32_t source = 0, bit = 0;
  Heap heap;

  /// As a function of the Input gates, if they are few.
  std::optional<TruthTable> table;
  /// How many inputs a decision diagram of it reads, on its longest path.
  uint32_t reads = 0;

  /// Of an And, a Xor or a Choice, as TruthTable::compose takes it.
  uint8_t function() const {
    return kind == And ? 0b1000 : kind == Xor ? 0b0110 : 0b11011000;
  }
  auto identity() const { return std::tie(kind, source, bit, operands, heap); }
  bool operator<(const Gate &other) const;
};

class Gates {
public:
  const Gate &operator[](uint32_t gate) const { return all[gate]; }
  const Gate &operator[](Literal literal) const { return all[literal.gate()]; }
  uint32_t size() const { return all.size(); }

  Literal input(uint32_t source, uint32_t bit);
  Literal both(Literal a, Literal b);
  Literal either(Literal a, Literal b) { return ~both(~a, ~b); }
  Literal differ(Literal a, Literal b);
  Literal choose(Literal condition, Literal ifTrue, Literal ifFalse);
  Literal isNegative(Heap heap);
  Literal isZero(Heap heap);

  /// The conditions that several terms choose by, if there are so few that a
  /// diagram can branch on each once, ahead of the terms.
  llvm::SmallVector<Literal> sharedConditions(const Heap &heap) const;
  /// As Gate::reads.
  uint32_t readsOf(const Heap &heap) const;

  /// Rebuilds heaps in `target`, which may be where they come from.
  struct Copier {
    const Gates &from;
    Gates &target;
    /// What each source of an input becomes.
    std::function<uint32_t(uint32_t)> sourceFor = std::identity();
    /// What each gate has become. An entry that is put here replaces its gate.
    llvm::DenseMap<uint32_t, Literal> done{};

    Literal copy(Literal literal);
    Heap copy(const Heap &heap);
  };

  bool operator<(const Gates &other) const { return all < other.all; }

private:
  Literal add(Gate gate);

  /// Each after its operands.
  std::vector<Gate> all{{.table = TruthTable()}};
  std::map<Gate, Literal> large;
  /// By the function that is false where all inputs are.
  std::map<TruthTable, Literal> small{{TruthTable(), Literal()}};
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, Literal> inputs;
};

} // namespace lutsmith::plan
