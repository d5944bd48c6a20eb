#include "passes/parameters/SelectorBudgetIr.h"

#include "dialects/tfhe/Tfhe.h"
#include "passes/parameters/ArgumentBytes.h"
#include "passes/parameters/Gadgets.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace lutsmith::tfhe;

namespace lutsmith::parameters {

/// A bound, since the gadget is not known yet.
static uint64_t otherBytes(func::FuncOp function) {
  auto ports = function->getAttrOfType<ArrayAttr>(argumentsAttrName);
  if (!ports)
    return 0;
  uint64_t bytes = 0;
  for (auto port : ports.getAsRange<PortAttr>())
    bytes += argumentHeaderBytes(port.getLow(), port.getHigh());
  for (auto [type, limb] : llvm::zip(function.getArgumentTypes(),
                                     limbsOf(function, argumentsAttrName)))
    if (isa<LweType>(type))
      bytes += seededLimbBytes(lanesOf(type));
    else if (isa<GgswType>(type))
      bytes += seededLimbBytes(0) * (limb.getPrecision() ? maxLevels : 1);
  return bytes;
}

uint64_t selectorBudget(ModuleOp module, uint64_t maxInputBytes) {
  uint64_t most = 0;
  for (auto function : module.getOps<func::FuncOp>())
    most = std::max(most, otherBytes(function));
  return maxInputBytes - std::min(most, maxInputBytes);
}

} // namespace lutsmith::parameters
