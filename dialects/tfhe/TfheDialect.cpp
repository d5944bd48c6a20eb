#include "dialects/tfhe/Tfhe.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

#include "dialects/tfhe/TfheDialect.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "dialects/tfhe/TfheTypes.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "dialects/tfhe/TfheAttrs.cpp.inc"

#define GET_OP_CLASSES
#include "dialects/tfhe/TfheOps.cpp.inc"

using namespace mlir;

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
  return isa<BootstrapOp, CircuitBootstrapOp, SharedBootstrapOp>(op) &&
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

SmallVector<LimbAttr> limbsOf(Operation *function, StringRef attributeName) {
  SmallVector<LimbAttr> limbs;
  if (auto ports = function->getAttrOfType<ArrayAttr>(attributeName))
    for (auto port : ports.getAsRange<PortAttr>())
      llvm::append_range(limbs, port.getLimbs().getAsRange<LimbAttr>());
  return limbs;
}

} // namespace lutsmith::tfhe
