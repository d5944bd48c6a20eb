// The rewrites of --simplify. Each gives a value equal to the result of `op`,
// or else null, having made no op. They take the ranges in types as facts.
#pragma once

#include "passes/simplify/RangedBuilder.h"

namespace lutsmith {

/// Identities, and whatever ranges decide.
mlir::Value simplifyArithmetic(fhe::BinaryOp op, RangedBuilder &build);
mlir::Value simplifySelect(fhe::SelectOp op, RangedBuilder &build);

/// Shifts, masks and powers of two, as fields of bits.
mlir::Value simplifyBits(fhe::BinaryOp op, RangedBuilder &build);
mlir::Value simplifyUnpack(fhe::UnpackOp op, RangedBuilder &build);

mlir::Value simplifyLookup(fhe::LookupOp op, RangedBuilder &build);
mlir::Value simplifyPick(fhe::PickOp op, RangedBuilder &build);

/// Regroups chains of one associative op to shorten the longest path. Returns
/// whether it changed any.
bool balanceChains(mlir::Block &body);

/// Computes only the elements that are read. Returns whether it changed any op.
bool dropUnreadElements(mlir::Block &body);

} // namespace lutsmith
