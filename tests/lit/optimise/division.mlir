// RUN: lutsmith-opt %s --simplify | FileCheck %s

!wide = !fhe.int<1 x [0, 1361129467683753853853498429727072845823]>
!narrow = !fhe.int<1 x [0, 18446744073709551615]>

// Of 130 bits: one short division finds the reciprocal, and the rest is products.
// CHECK-LABEL: @wide
// CHECK: fhe.floordiv {{.*}} -> !fhe.int<1 x [68719476736, 137438953468]>
// CHECK-NOT: fhe.floordiv
// CHECK: return
func.func @wide(%a: !wide, %b: !wide) -> !fhe.int<1> {
  %0 = fhe.floordiv %a, %b : (!wide, !wide) -> !fhe.int<1>
  return %0 : !fhe.int<1>
}

// CHECK-LABEL: @narrow_divisor
// CHECK-NEXT: fhe.floordiv %arg0, %arg1
func.func @narrow_divisor(%a: !wide, %b: !narrow) -> !fhe.int<1> {
  %0 = fhe.floordiv %a, %b : (!wide, !narrow) -> !fhe.int<1>
  return %0 : !fhe.int<1>
}
