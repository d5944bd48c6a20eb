#include "passes/plan/Strategy.h"

namespace lutsmith::plan {

// The text says what each needs.
#define LUTSMITH_STRATEGIES(X)                                                 \
  X(delayedCarry, "a sum")                                                     \
  X(accumulate, "a sum")                                                       \
  X(manyLut, "several narrow tables on one value")                             \
  X(manyLutBlocks, "several narrow tables on one value")                       \
  X(mvb, "a table that fits one rotation")                                     \
  X(pbs, "a table that fits one rotation")                                     \
  X(extendedPbs, "a table that fits one rotation")                             \
  X(fdfbChain, "a table of more than two entries that fits one rotation")      \
  X(fdfbPubmux, "a table of more than two entries that fits one rotation")     \
  X(fdfbTensor, "a table of more than two entries that fits one rotation")     \
  X(bitSlice, "a table that ignores its input's high bits")                    \
  X(rippleCarry, "a sum or a comparison with carries to propagate")            \
  X(chain, "a sum or a comparison with carries to propagate")                  \
  X(parallelPrefix, "a sum or a comparison with carries to propagate")         \
  X(digitwise, "a selection, an equality or a bitwise operation")              \
  X(xorAdd, "an XOR, or a table that is affine over GF(2)")                    \
  X(clearWeights, "a product by a clear argument")                             \
  X(quarterSquare, "a product of two narrow values")                           \
  X(longMultiply, "a product of two values")                                   \
  X(tensorProduct, "a product of two narrow encrypted values")                 \
  X(tbsr, "an unweighted sum of up to 40 bits, or a product of up to 32")      \
  X(reciprocal, "a division by a constant")                                    \
  X(longDivision, "a division")                                                \
  X(barrelShift, "a shift by a variable count")                                \
  X(truncate, "an approximate_shift")                                          \
  X(roughRound, "an approximate_shift of one word")                            \
  X(selectTree, "a table, public or encrypted")                                \
  X(wopbs, "a table")                                                          \
  X(automaton, "an automaton, integer arithmetic or a table of up to 20 bits") \
  X(hybridLut, "a table of an XOR of values that are in digits")               \
  X(tree, "a table over several digits")                                       \
  X(ggswBootstrap, "a table over several digits")                              \
  X(unfoldedMvb, "a table over several digits")                                \
  X(unfolded, "a rotation that is not extended")                               \
  X(automorphism, "a rotation that is not extended and makes no selector")     \
  X(ringKeySwitch, "a rotation")                                               \
  X(seededKeySwitch, "a rotation")                                             \
  X(classicCircuitBootstrap, "selectors that the server makes")

#define DECLARE(name, needs) const Strategy &name##Strategy();
LUTSMITH_STRATEGIES(DECLARE)

llvm::ArrayRef<const Strategy *> allStrategies() {
#define LIST(name, needs) &name##Strategy(),
  static const Strategy *const all[] = {LUTSMITH_STRATEGIES(LIST)};
  return all;
}

std::string_view needsOf(std::string_view name) {
#define NEEDS(name, needs) needs,
  static constexpr std::string_view all[] = {LUTSMITH_STRATEGIES(NEEDS)};
  return all[llvm::find(allStrategies(), findStrategy(name)) -
             allStrategies().begin()];
}

const Strategy *findStrategy(std::string_view name) {
  for (const Strategy *strategy : allStrategies())
    if (strategy->name() == name)
      return strategy;
  return nullptr;
}

} // namespace lutsmith::plan
