#include "passes/plan/Strategy.h"

namespace lutsmith::plan {

// Each is defined in the file of its name.
#define LUTSMITH_STRATEGIES(X)                                                 \
  X(delayedCarry)                                                              \
  X(accumulate)                                                                \
  X(manyLut)                                                                   \
  X(mvb)                                                                       \
  X(pbs)                                                                       \
  X(extendedPbs)                                                               \
  X(fdfbChain)                                                                 \
  X(rippleCarry)                                                               \
  X(chain)                                                                     \
  X(parallelPrefix)                                                            \
  X(digitwise)                                                                 \
  X(xorAdd)                                                                    \
  X(clearWeights)                                                              \
  X(quarterSquare)                                                             \
  X(longMultiply)                                                              \
  X(reciprocal)                                                                \
  X(longDivision)                                                              \
  X(barrelShift)                                                               \
  X(truncate)                                                                  \
  X(roughRound)                                                                \
  X(selectTree)                                                                \
  X(wopbs)                                                                     \
  X(automaton)                                                                 \
  X(tree)

#define DECLARE(name) const Strategy &name##Strategy();
LUTSMITH_STRATEGIES(DECLARE)

llvm::ArrayRef<const Strategy *> allStrategies() {
#define LIST(name) &name##Strategy(),
  static const Strategy *const all[] = {LUTSMITH_STRATEGIES(LIST)};
  return all;
}

const Strategy *findStrategy(std::string_view name) {
  for (const Strategy *strategy : allStrategies())
    if (strategy->name() == name)
      return strategy;
  return nullptr;
}

} // namespace lutsmith::plan
