#pragma once

#include "dialects/fhe/Integers.h"
#include "dialects/fhe/Operator.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace lutsmith::fhe {

/// Attributes of a function, its arguments and its results. Fhe.td has their
/// meanings.
constexpr llvm::StringLiteral nameAttrName = "fhe.name";
constexpr llvm::StringLiteral shapeAttrName = "fhe.shape";
constexpr llvm::StringLiteral kindAttrName = "fhe.kind";
constexpr llvm::StringLiteral fractionBitsAttrName = "fhe.fraction_bits";
constexpr llvm::StringLiteral encodingAttrName = "fhe.encoding";
constexpr llvm::StringLiteral fieldAttrName = "fhe.field";
constexpr llvm::StringLiteral clearAttrName = "fhe.clear";
constexpr llvm::StringLiteral inferredAttrName = "fhe.inferred";
constexpr llvm::StringLiteral stateAttrName = "fhe.state";
constexpr llvm::StringLiteral declaredAttrName = "fhe.declared";
constexpr llvm::StringLiteral structureAttrName = "fhe.structure";
constexpr llvm::StringLiteral statusAttrName = "fhe.status";
constexpr llvm::StringLiteral inheritedStatusAttrName = "fhe.inherited_status";
constexpr llvm::StringLiteral methodAttrName = "fhe.method";
constexpr llvm::StringLiteral mergesStatusesAttrName = "fhe.merges_statuses";
/// On the module.
constexpr llvm::StringLiteral exceptionsAttrName = "fhe.exceptions";
/// The name of the location of an op that only computes a status.
constexpr llvm::StringLiteral checkLocationName = "check";
/// On any op: the name of the strategy that the user prefers for it.
constexpr llvm::StringLiteral preferAttrName = "fhe.prefer";

/// Whether `attribute` is dense data, inline or in a resource, of signed
/// integers with at least two bits.
bool holdsIntegers(mlir::Attribute attribute);
Integers view(mlir::ElementsAttr attribute);
/// Stores `values` at the narrowest width that holds them. The default shape
/// is a list; with any other shape, a single value is a splat.
mlir::ElementsAttr integersAttr(mlir::MLIRContext *context,
                                llvm::ArrayRef<Integer> values,
                                llvm::ArrayRef<int64_t> shape = {});
mlir::IntegerAttr boundAttr(mlir::MLIRContext *context, const Integer &value);

/// Whether the operands and the result of `op` have equally many elements.
bool hasOneCount(mlir::Operation *op);

} // namespace lutsmith::fhe

#include "dialects/fhe/FheDialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "dialects/fhe/FheTypes.h.inc"

#include "dialects/fhe/FheInterfaces.h.inc"

#define GET_OP_CLASSES
#include "dialects/fhe/FheOps.h.inc"

namespace lutsmith::fhe {

inline int64_t countOf(mlir::Value value) {
  return llvm::cast<IntType>(value.getType()).getCount();
}

/// The range in the type of `value`, if it has one.
inline const std::optional<Range> &knownRange(mlir::Value value) {
  return llvm::cast<IntType>(value.getType()).getRange();
}
/// The same, once --prove-ranges has filled it in.
inline const Range &rangeOf(mlir::Value value) {
  return knownRange(value).value();
}
inline void setRange(mlir::Value value, const std::optional<Range> &range) {
  value.setType(IntType::get(value.getContext(), countOf(value), range));
}

/// The elements of `value`, if it is an fhe.constant.
std::optional<Integers> constantOf(mlir::Value value);

/// Makes the signature of `function` agree with what it returns.
inline void updateResultTypes(mlir::func::FuncOp function) {
  mlir::TypeRange results = function.front().back().getOperandTypes();
  function.setFunctionType(
      function.getFunctionType().clone(function.getArgumentTypes(), results));
}

/// Reports an error, and what the user can do about it.
inline mlir::LogicalResult refuse(mlir::Location location,
                                  const llvm::Twine &cause,
                                  const llvm::Twine &advice) {
  mlir::InFlightDiagnostic error = emitError(location, cause);
  error.attachNote() << advice;
  return error;
}

} // namespace lutsmith::fhe
