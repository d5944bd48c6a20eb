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

void lutsmith::tfhe::TfheDialect::initialize() {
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
