// RUN: lutsmith-opt %s --simplify | FileCheck %s

!bit = !fhe.int<1 x [0, 1]>
!byte = !fhe.int<1 x [0, 255]>
!wide = !fhe.int<1 x [0, 256]>
!int = !fhe.int<1>

// `x + y if c else x` is `x + (y if c else 0)`.
// CHECK-LABEL: @conditional_sum
// CHECK-NEXT: %[[ZERO:.*]] = fhe.constant dense<0>
// CHECK-NEXT: %[[CHANGE:.*]] = fhe.select %arg0, %arg2, %[[ZERO]]
// CHECK-NEXT: %[[SUM:.*]] = fhe.add %arg1, %[[CHANGE]]
// CHECK-NEXT: return %[[SUM]]
func.func @conditional_sum(%c: !bit, %x: !byte, %y: !byte) -> !int {
  %0 = fhe.add %y, %x : (!byte, !byte) -> !int
  %1 = fhe.select %c, %0, %x : (!bit, !int, !byte) -> !int
  return %1 : !int
}

// `x if c else (x - y) % 256` is `(x - (0 if c else y)) % 256`.
// CHECK-LABEL: @conditional_difference_that_wraps
// CHECK-NEXT: %[[ZERO:.*]] = fhe.constant dense<0>
// CHECK-NEXT: %[[CHANGE:.*]] = fhe.select %arg0, %[[ZERO]], %arg2
// CHECK-NEXT: %[[REST:.*]] = fhe.sub %arg1, %[[CHANGE]]
// CHECK-NEXT: %[[WRAPPED:.*]] = fhe.unpack %[[REST]] shift 0 width 8
// CHECK-NEXT: return %[[WRAPPED]]
func.func @conditional_difference_that_wraps(%c: !bit, %x: !byte, %y: !byte) -> !int {
  %0 = fhe.sub %x, %y : (!byte, !byte) -> !int
  %1 = fhe.unpack %0 shift 0 width 8 : (!int) -> !int
  %2 = fhe.select %c, %x, %1 : (!bit, !byte, !int) -> !int
  return %2 : !int
}

// (256 + 0) % 256 is not 256.
// CHECK-LABEL: @unchanged_value_beyond_the_modulus
// CHECK: fhe.select %arg0, %{{.*}}, %arg1
// CHECK-NEXT: return
func.func @unchanged_value_beyond_the_modulus(%c: !bit, %x: !wide, %y: !byte) -> !int {
  %0 = fhe.add %x, %y : (!wide, !byte) -> !int
  %1 = fhe.unpack %0 shift 0 width 8 : (!int) -> !int
  %2 = fhe.select %c, %1, %x : (!bit, !int, !wide) -> !int
  return %2 : !int
}

// 0 - x is not x.
// CHECK-LABEL: @unchanged_value_is_subtracted
// CHECK: fhe.select %arg0, %{{.*}}, %arg1
// CHECK-NEXT: return
func.func @unchanged_value_is_subtracted(%c: !bit, %x: !byte, %y: !byte) -> !int {
  %0 = fhe.sub %y, %x : (!byte, !byte) -> !int
  %1 = fhe.select %c, %0, %x : (!bit, !int, !byte) -> !int
  return %1 : !int
}
