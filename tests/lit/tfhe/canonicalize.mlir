// RUN: lutsmith-opt %s --canonicalize | FileCheck %s

!one = !tfhe.lwe<1>

// CHECK-LABEL: @identity_goes
// CHECK-NEXT: return %arg0
func.func @identity_goes(%a: !one) -> !one {
  %0 = tfhe.combine(%a) weights [1] bias [0] : (!one) -> !one
  return %0 : !one
}

// CHECK-LABEL: @trivial_encryption_stays
// CHECK-NEXT: tfhe.combine(%arg0) weights [1] bias [0]
func.func @trivial_encryption_stays(%a: !tfhe.plain<1>) -> !one {
  %0 = tfhe.combine(%a) weights [1] bias [0] : (!tfhe.plain<1>) -> !one
  return %0 : !one
}

// 3 (2a + b + 5) - 3b + 1
// CHECK-LABEL: @sums_merge_and_cancel
// CHECK-NEXT: %[[SUM:.*]] = tfhe.combine(%arg0) weights [6] bias [16]
// CHECK-NEXT: return %[[SUM]]
func.func @sums_merge_and_cancel(%a: !one, %b: !one) -> !one {
  %0 = tfhe.combine(%a, %b) weights [2, 1] bias [5] : (!one, !one) -> !one
  %1 = tfhe.combine(%0, %b) weights [3, -3] bias [1] : (!one, !one) -> !one
  return %1 : !one
}

// CHECK-LABEL: @a_shared_sum_is_computed_once
// CHECK-NEXT: %[[SUM:.*]] = tfhe.combine(%arg0, %arg1)
// CHECK-NEXT: tfhe.combine(%[[SUM]]) weights [3]
func.func @a_shared_sum_is_computed_once(%a: !one, %b: !one) -> (!one, !one) {
  %0 = tfhe.combine(%a, %b) weights [2, 1] bias [0] : (!one, !one) -> !one
  %1 = tfhe.combine(%0) weights [3] bias [0] : (!one) -> !one
  return %0, %1 : !one, !one
}

// CHECK-LABEL: @a_map_reads_through_a_gather
// CHECK-NEXT: %[[ROW:.*]] = tfhe.map %arg0 starts [0, 2] columns [0, 2] weights [1, -1]
// CHECK-NEXT: return %[[ROW]]
func.func @a_map_reads_through_a_gather(%a: !tfhe.lwe<3>) -> !one {
  %0 = tfhe.map %a columns [2, 0] weights [1] : (!tfhe.lwe<3>) -> !tfhe.lwe<2>
  %1 = tfhe.map %0 starts [0, 2] columns [1, 0] weights [1, -1] : (!tfhe.lwe<2>) -> !one
  return %1 : !one
}

// CHECK-LABEL: @but_not_through_weights
// CHECK-COUNT-2: tfhe.map
func.func @but_not_through_weights(%a: !tfhe.lwe<3>) -> !one {
  %0 = tfhe.map %a columns [2, 0] weights [5] : (!tfhe.lwe<3>) -> !tfhe.lwe<2>
  %1 = tfhe.map %0 starts [0, 2] columns [1, 0] weights [1, -1] : (!tfhe.lwe<2>) -> !one
  return %1 : !one
}
