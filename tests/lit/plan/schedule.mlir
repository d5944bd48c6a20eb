// RUN: lutsmith-opt %s --schedule | FileCheck %s

!one = !tfhe.lwe<1>
tfhe.small_key @key

// The rotation of %b joins the first step of rotations, though
// it is written last and follows a sum.
// CHECK-LABEL: @rotations_batch_by_level
// CHECK-NEXT: %[[SUM:.*]] = tfhe.combine(%arg1) {{.*}}step = 0
// CHECK-NEXT: %[[FIRST:.*]] = tfhe.bootstrap %arg0 {{.*}}step = 1
// CHECK-NEXT: tfhe.bootstrap %[[SUM]] {{.*}}step = 1
// CHECK-NEXT: %[[DOUBLE:.*]] = tfhe.combine(%[[FIRST]]) {{.*}}step = 2
// CHECK-NEXT: tfhe.bootstrap %[[DOUBLE]] {{.*}}step = 3
func.func @rotations_batch_by_level(%a: !one, %b: !one) -> (!one, !one) {
  %0 = tfhe.bootstrap %a through @key precision 1 tables [1] taps [array<i64: 0, 0, 1>] : (!one) -> !one
  %1 = tfhe.combine(%0) weights [2] bias [0] : (!one) -> !one
  %2 = tfhe.bootstrap %1 through @key precision 1 tables [1] taps [array<i64: 0, 0, 1>] : (!one) -> !one
  %3 = tfhe.combine(%b) weights [3] bias [0] : (!one) -> !one
  %4 = tfhe.bootstrap %3 through @key precision 1 tables [1] taps [array<i64: 0, 0, 1>] : (!one) -> !one
  return %2, %4 : !one, !one
}

// CHECK-LABEL: @a_plain_lookup_is_no_rotation
// CHECK-NEXT: tfhe.bootstrap %arg1 {{.*}}step = 0
// CHECK-NEXT: tfhe.bootstrap %arg0 {{.*}}step = 1
func.func @a_plain_lookup_is_no_rotation(%a: !one, %p: !tfhe.plain<1>) -> (!one, !tfhe.plain<1>) {
  %0 = tfhe.bootstrap %a through @key precision 1 tables [1] taps [array<i64: 0, 0, 1>] : (!one) -> !one
  %1 = tfhe.bootstrap %p precision 1 tables [1] taps [array<i64: 0, 0, 1>]
      : (!tfhe.plain<1>) -> !tfhe.plain<1>
  return %0, %1 : !one, !tfhe.plain<1>
}
