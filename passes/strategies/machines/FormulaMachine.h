// Turns the gates of a formula into decision diagrams over selectors.
//
// A diagram is built from its end: each part is given the arcs that follow it.
// For a & b it tests a, and only then b, so the sizes of the parts add up. An
// input that several gates read is simply read again.
#pragma once

#include "passes/strategies/machines/Machine.h"

namespace lutsmith::plan {

/// The selectors of a formula's sources, in order.
struct SourceSelectors {
  explicit SourceSelectors(Operands sources);
  SourceSelectors(const Formula &formula, Operands inputs)
      : SourceSelectors(sourcesOf(formula, inputs)) {}

  std::vector<View> views;
  /// The width of each digit, with a 0 after each source.
  std::vector<uint64_t> coding;
};

class MachineWriter {
public:
  MachineWriter(const Gates &gates, llvm::ArrayRef<uint64_t> coding);

  /// A copy of the formula's, to which more may be added.
  Gates gates;

  /// Emits the bits of the heap's value, or its low `wrapBits` unless that is
  /// 0. It keeps the carry in its state. For runMachine.
  Machine writeBits(const Heap &heap, unsigned wrapBits) {
    return finish(emitBits(heap, wrapBits));
  }
  /// Emits the weights as they come. For runMachineInExponent.
  Machine writeWeights(Heap heap);

  // For a machine of several parts. Each part is given the arcs after it.

  using Arc = Machine::Arc;
  Arc test(Literal literal, const Arc &ifFalse, const Arc &ifTrue);
  /// As writeBits. Paths end with it.
  Arc emitBits(const Heap &heap, unsigned wrapBits);
  Machine finish(Arc root);

private:
  struct Step;
  /// Takes from a partial sum what can be emitted, given the range of the rest
  /// and its lowest column. Or gives an arc, if the rest does not matter.
  using Settle = llvm::function_ref<std::variant<Integer, Arc>(
      Integer &sum, const Integer &rest, std::optional<unsigned> column)>;

  struct InputBit {
    /// The bit is their XOR.
    llvm::SmallVector<uint32_t, 4> selectors;
    /// The first selector of its digit.
    uint32_t digit;
  };
  const InputBit &bitOf(uint32_t gate) const {
    return bits[gates[gate].source][gates[gate].bit];
  }

  Arc test(const TruthTable &table, const Arc &ifFalse, const Arc &ifTrue);
  Arc testHeap(Gate::Kind kind, const Heap &heap, const Arc &ifFalse,
               const Arc &ifTrue);
  /// Branches on the heap's shared conditions, and then gives each case to
  /// `rest`.
  Arc byCases(const Heap &heap, llvm::function_ref<Arc(Heap)> rest,
              unsigned depth = 0);
  std::vector<Step> stepsOf(llvm::ArrayRef<WeightedBit> terms,
                            size_t digitsAtOnce) const;
  Arc follow(const Step &step, llvm::function_ref<Arc(const Integer &)> next);
  Arc addUp(const Heap &heap, size_t digitsAtOnce, Settle settle);

  /// Indexed [source][bit].
  std::vector<std::vector<InputBit>> bits;
  Machine machine;
  std::map<std::tuple<uint32_t, Arc, Arc>, Arc> tested;
};

} // namespace lutsmith::plan
