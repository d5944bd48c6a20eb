#include "passes/strategies/Strategy.h"

namespace lutsmith::plan {

#define LUTSMITH_STRATEGIES(X)                                                 \
  X(delayedCarry)                                                              \
  X(accumulate)                                                                \
  X(manyLut)                                                                   \
  X(manyLutBlocks)                                                             \
  X(mvb)                                                                       \
  X(pbs)                                                                       \
  X(extendedPbs)                                                               \
  X(fdfbChain)                                                                 \
  X(fdfbPubmux)                                                                \
  X(fdfbTensor)                                                                \
  X(bitSlice)                                                                  \
  X(rippleCarry)                                                               \
  X(chain)                                                                     \
  X(parallelPrefix)                                                            \
  X(digitwise)                                                                 \
  X(xorAdd)                                                                    \
  X(logicCuts)                                                                 \
  X(fieldSum)                                                                  \
  X(clearWeights)                                                              \
  X(quarterSquare)                                                             \
  X(longMultiply)                                                              \
  X(tensorProduct)                                                             \
  X(tbsr)                                                                      \
  X(reciprocal)                                                                \
  X(longDivision)                                                              \
  X(barrelShift)                                                               \
  X(truncate)                                                                  \
  X(roughRound)                                                                \
  X(clearIndex)                                                                \
  X(selectTree)                                                                \
  X(wopbs)                                                                     \
  X(automaton)                                                                 \
  X(rankedForest)                                                              \
  X(cmuxSelect)                                                                \
  X(cmuxDivision)                                                              \
  X(radixDivision)                                                             \
  X(fusedAutomaton)                                                            \
  X(bitHeap)                                                                   \
  X(hybridLut)                                                                 \
  X(tree)                                                                      \
  X(ggswBootstrap)                                                             \
  X(unfoldedMvb)                                                               \
  X(subroutine)                                                                \
  X(blockKey)                                                                  \
  X(unfolded)                                                                  \
  X(automorphism)                                                              \
  X(ringKeySwitch)                                                             \
  X(seededKeySwitch)                                                           \
  X(classicCircuitBootstrap)

#define DECLARE(name) extern const Strategy name##Strategy;
LUTSMITH_STRATEGIES(DECLARE)

const Strategy subroutineStrategy{
    .name = "subroutine",
    .needs = "operations that are repeated",
    .traits = Rewrites,
};

llvm::ArrayRef<const Strategy *> allStrategies() {
#define LIST(name) &name##Strategy,
  static const Strategy *const all[] = {LUTSMITH_STRATEGIES(LIST)};
  return all;
}

const Strategy *findStrategy(std::string_view name) {
  for (const Strategy *strategy : allStrategies())
    if (strategy->name == name)
      return strategy;
  return nullptr;
}

} // namespace lutsmith::plan
