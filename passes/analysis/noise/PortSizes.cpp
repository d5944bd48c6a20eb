#include "passes/analysis/noise/PortSizes.h"

#include "dialects/fhe/Fhe.h"
#include "passes/parameters/Gadgets.h"

using namespace mlir;
using namespace lutsmith::tfhe;

namespace lutsmith::noise {

static ArrayRef<int32_t> pairsOf(func::FuncOp function) {
  auto pairs = function->getAttrOfType<DenseI32ArrayAttr>(compressionAttrName);
  return pairs ? pairs.asArrayRef() : ArrayRef<int32_t>();
}

static uint64_t bytesEach(PortAttr port) {
  double low = 0, high = 0;
  port.getLow().getAsDouble(low);
  port.getHigh().getAsDouble(high);
  return std::ilogb(std::clamp(high - low, 1.0, 0x1p1023)) / 8 + 1;
}

SmallVector<ResultPort> resultPorts(func::FuncOp function) {
  SmallVector<ResultPort> ports;
  ArrayRef<int32_t> pairs = pairsOf(function);
  ArrayRef<Type> types = function.getResultTypes();
  for (PortAttr attribute : portsOf(function, resultsAttrName)) {
    size_t at = 2 * ports.size();
    ResultPort &port = ports.emplace_back();
    port.limbs = attribute.getLimbs().size();
    for (Type type : types.take_front(port.limbs))
      port.ciphertexts += lanesOf(type);
    for (auto limb : attribute.getLimbs().getAsRange<LimbAttr>())
      port.precision = std::max(port.precision, limb.getPrecision());
    if (port.limbs)
      port.clearBytes = port.ciphertexts / port.limbs * bytesEach(attribute);
    types = types.drop_front(port.limbs);
    if (at + 1 < pairs.size())
      port.compression = {uint32_t(pairs[at]), pairs[at + 1] != 0};
  }
  return ports;
}

void setCompressions(func::FuncOp function, ArrayRef<ResultPort> ports) {
  SmallVector<int32_t> pairs;
  for (const ResultPort &port : ports)
    pairs.append({int32_t(port.compression.bits), port.compression.packed});
  function->setAttr(compressionAttrName,
                    DenseI32ArrayAttr::get(function.getContext(), pairs));
}

LogicalResult verifyCompression(func::FuncOp function, const Keys &keys) {
  SmallVector<ResultPort> ports = resultPorts(function);
  if (function->hasAttr(compressionAttrName) &&
      pairsOf(function).size() != 2 * ports.size())
    return function.emitOpError("needs two numbers for each result in ")
           << compressionAttrName;
  for (const ResultPort &port : ports)
    if (port.compression.packed && !keys.declared.trace)
      return function.emitOpError("packs a result, and there is no trace key");
  return success();
}

parameters::ArgumentSizes measureArguments(func::FuncOp function) {
  parameters::ArgumentSizes sizes;
  for (PortAttr port : portsOf(function, argumentsAttrName)) {
    auto name = port.getUser().getAs<StringAttr>(fhe::nameAttrName);
    if (!port.getUser().contains(fhe::clearAttrName))
      sizes.addArgument(name ? name.getValue() : "", port.getLow(),
                        port.getHigh());
  }
  for (Type type : function.getArgumentTypes())
    if (isa<LweType>(type))
      sizes.addLimb(lanesOf(type));
  for (const GivenSelector &given : givenSelectors(function))
    for (unsigned i = 0; i < (given.isLifted() ? parameters::maxLevels : 1);
         ++i)
      sizes.addLimb(0);
  return sizes;
}

} // namespace lutsmith::noise
