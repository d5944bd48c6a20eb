#pragma once

#include "runtime/ops/GivenSelector.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include <map>

namespace lutsmith::noise {
class Propagation;
}
namespace lutsmith::tfhe {
class ActionWriter;
struct Keys;
} // namespace lutsmith::tfhe

#include "dialects/tfhe/TfheDialect.h.inc"
#include "dialects/tfhe/TfheInterfaces.h.inc"

#define GET_TYPEDEF_CLASSES
#include "dialects/tfhe/TfheTypes.h.inc"

#define GET_ATTRDEF_CLASSES
#include "dialects/tfhe/TfheAttrs.h.inc"

#define GET_OP_CLASSES
#include "dialects/tfhe/TfheOps.h.inc"

namespace lutsmith::tfhe {

/// On a function: arrays of PortAttr.
constexpr llvm::StringLiteral argumentsAttrName = "tfhe.arguments";
constexpr llvm::StringLiteral resultsAttrName = "tfhe.results";
/// On a function: [location, name, elements] for each site that a strategy
/// lowered. On a bootstrap: the names of the strategies that shaped it.
constexpr llvm::StringLiteral strategiesAttrName = "tfhe.strategies";
/// On a module whose results must all be sanitised.
constexpr llvm::StringLiteral sanitizedAttrName = "tfhe.sanitized";
/// On any op of a function.
constexpr llvm::StringLiteral stepAttrName = "tfhe.step";

bool isPackedMap(mlir::Operation *op);

uint32_t lanesOf(mlir::Type type);
inline uint32_t lanesOf(mlir::Value value) { return lanesOf(value.getType()); }
inline bool isPlain(mlir::Value value) {
  return llvm::isa<PlainType>(value.getType());
}
/// Whether `op` is a bootstrap of any kind, on a ciphertext.
bool rotates(mlir::Operation *op);

/// The taps of one result, from an op's `taps`.
llvm::SmallVector<model::Tap> tapsOf(mlir::ArrayAttr taps, size_t result);
mlir::Attribute tapsAttr(mlir::MLIRContext *context,
                         llvm::ArrayRef<model::Tap> taps);

/// Entry `index` of an op's `views`; empty if the lanes correspond.
inline llvm::ArrayRef<int32_t> viewOf(mlir::ArrayAttr views, size_t index) {
  return llvm::cast<mlir::DenseI32ArrayAttr>(views[index]);
}

/// The ports in a function's attribute; none if it is absent.
llvm::SmallVector<PortAttr> portsOf(mlir::Operation *function,
                                    llvm::StringRef attributeName);
/// Their limbs, in order.
llvm::SmallVector<LimbAttr> limbsOf(mlir::Operation *function,
                                    llvm::StringRef attributeName);

/// An argument of type !tfhe.ggsw.
struct GivenSelector {
  mlir::Value value;
  /// The precision of its limb says which.
  ops::GivenSelector::Form form;

  bool isLifted() const { return form == ops::GivenSelector::Lifted; }
};

llvm::SmallVector<GivenSelector> givenSelectors(mlir::func::FuncOp function);

/// Both in the order of their slots.
struct Routine {
  llvm::SmallVector<mlir::Value> parameters, yields;
};

/// By their numbers.
using Routines = std::map<uint32_t, Routine>;
Routines routinesOf(mlir::func::FuncOp function);
/// Reports a call that does not fit its routine.
mlir::LogicalResult verifyCalls(mlir::func::FuncOp function);

/// Whether the program file lists it among its operations.
inline bool hasAction(mlir::Operation *op) {
  return !llvm::isa<ParameterOp, CallOp>(op);
}

/// A module's keys, in order.
struct Keys {
  RingKeyOp ring;
  llvm::SmallVector<SmallKeyOp> small;
  /// What their attributes say. Until the parameters are chosen, that is only
  /// the digits of a boundary.
  model::Parameters declared;

  /// Reports a module that does not have one ring key, or has bad attributes.
  static mlir::FailureOr<Keys> of(mlir::ModuleOp module);
  uint32_t indexOf(llvm::StringRef name) const;
  /// Reports a key whose parameters have not been chosen.
  mlir::FailureOr<model::Parameters> parameters() const;
  void declare(const model::Parameters &parameters);
};

} // namespace lutsmith::tfhe
