#include "passes/parameters/SelectorBudgetIr.h"

#include "dialects/tfhe/Tfhe.h"
#include "passes/parameters/Gadgets.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace lutsmith::tfhe;

namespace lutsmith::parameters {

/// A bound, since the gadget is not known yet.
static uint64_t otherBytes(func::FuncOp function) {
  // A file's header, its two seeds, and a description with any shape.
  constexpr uint64_t fileBytes = 448, limbBytes = 24;
  auto ports = function->getAttrOfType<ArrayAttr>(argumentsAttrName);
  if (!ports)
    return 0;
  uint64_t bytes = 0;
  for (auto port : ports.getAsRange<PortAttr>())
    bytes += fileBytes + port.getLow().size() + port.getHigh().size();
  for (auto [type, limb] : llvm::zip(function.getArgumentTypes(),
                                     limbsOf(function, argumentsAttrName)))
    if (isa<LweType>(type))
      bytes += limbBytes + sizeof(uint64_t) * lanesOf(type);
    else if (isa<GgswType>(type))
      bytes += limbBytes * (limb.getPrecision() ? maxLevels : 1);
  return bytes;
}

uint64_t selectorBudget(ModuleOp module, uint64_t maxInputBytes) {
  uint64_t most = 0;
  for (auto function : module.getOps<func::FuncOp>())
    most = std::max(most, otherBytes(function));
  return maxInputBytes - std::min(most, maxInputBytes);
}

} // namespace lutsmith::parameters
