#include "dialects/tfhe/Tfhe.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

static LogicalResult verifyKey(Operation *op, FlatSymbolRefAttr key,
                               SymbolTableCollection &symbols) {
  if (key &&
      !symbols.lookupNearestSymbolFrom<lutsmith::tfhe::SmallKeyOp>(op, key))
    return op->emitOpError() << "uses " << key << ", which is no small key";
  return success();
}

#include "dialects/tfhe/TfheDialect.cpp.inc"
#include "dialects/tfhe/TfheInterfaces.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "dialects/tfhe/TfheTypes.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "dialects/tfhe/TfheAttrs.cpp.inc"

#define GET_OP_CLASSES
#include "dialects/tfhe/TfheOps.cpp.inc"

namespace lutsmith::tfhe {

void TfheDialect::initialize() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "dialects/tfhe/TfheTypes.cpp.inc"
      >();
  addAttributes<
#define GET_ATTRDEF_LIST
#include "dialects/tfhe/TfheAttrs.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "dialects/tfhe/TfheOps.cpp.inc"
      >();
}

uint32_t lanesOf(Type type) {
  return TypeSwitch<Type, uint32_t>(type)
      .Case<PlainType, LweType, GlweType, GgswType>(
          [](auto known) { return known.getLanes(); });
}

bool rotates(Operation *op) {
  return isa<RuntimeOp>(op) && isa<SymbolUserOpInterface>(op) &&
         !isPlain(op->getOperand(0));
}

SmallVector<model::Tap> tapsOf(ArrayAttr taps, size_t result) {
  ArrayRef<int64_t> flat = cast<DenseI64ArrayAttr>(taps[result]);
  SmallVector<model::Tap> list;
  for (size_t i = 0; i + 2 < flat.size(); i += 3)
    list.push_back({uint32_t(flat[i]), uint32_t(flat[i + 1]), flat[i + 2]});
  return list;
}

Attribute tapsAttr(MLIRContext *context, ArrayRef<model::Tap> taps) {
  SmallVector<int64_t> flat;
  for (const model::Tap &tap : taps)
    flat.append({tap.box, tap.slot, tap.weight});
  return DenseI64ArrayAttr::get(context, flat);
}

SmallVector<PortAttr> portsOf(Operation *function, StringRef attributeName) {
  auto ports = function->getAttrOfType<ArrayAttr>(attributeName);
  return ports ? llvm::to_vector(ports.getAsRange<PortAttr>())
               : SmallVector<PortAttr>();
}

SmallVector<LimbAttr> limbsOf(Operation *function, StringRef attributeName) {
  SmallVector<LimbAttr> limbs;
  for (PortAttr port : portsOf(function, attributeName))
    llvm::append_range(limbs, port.getLimbs().getAsRange<LimbAttr>());
  return limbs;
}

SmallVector<GivenSelector> givenSelectors(func::FuncOp function) {
  SmallVector<GivenSelector> given;
  for (auto [value, limb] :
       llvm::zip(function.getArguments(), limbsOf(function, argumentsAttrName)))
    if (isa<GgswType>(value.getType()))
      given.push_back({value, ops::GivenSelector::Form(limb.getPrecision())});
  return given;
}

} // namespace lutsmith::tfhe
