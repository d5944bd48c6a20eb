// RUN: lutsmith-opt %s --simplify | FileCheck %s

// CHECK-LABEL: @constants
// CHECK-NEXT: fhe.constant dense<[1, -1]>
// CHECK-NEXT: return
func.func @constants() -> !fhe.int<2> {
  %a = fhe.constant dense<[-7, 7]> : tensor<2xsi8> -> !fhe.int<2>
  %b = fhe.constant dense<[2, -2]> : tensor<2xsi8> -> !fhe.int<2>
  %0 = fhe.mod %a, %b : (!fhe.int<2>, !fhe.int<2>) -> !fhe.int<2>
  return %0 : !fhe.int<2>
}

// CHECK-LABEL: @argument_with_one_value
// CHECK-NEXT: fhe.constant dense<25>
// CHECK-NEXT: return
func.func @argument_with_one_value(%x: !fhe.int<1 x [5, 5]>) -> !fhe.int<1> {
  %0 = fhe.mul %x, %x : (!fhe.int<1 x [5, 5]>, !fhe.int<1 x [5, 5]>) -> !fhe.int<1>
  return %0 : !fhe.int<1>
}

// CHECK-LABEL: @identities
// CHECK-NEXT: return %arg0
func.func @identities(%x: !fhe.int<1 x [0, 4294967295]>) -> !fhe.int<1> {
  %c = fhe.constant dense<1> : tensor<1xsi8> -> !fhe.int<1>
  %0 = fhe.mul %c, %x : (!fhe.int<1>, !fhe.int<1 x [0, 4294967295]>) -> !fhe.int<1>
  %1 = fhe.floordiv %0, %c : (!fhe.int<1>, !fhe.int<1>) -> !fhe.int<1>
  %2 = fhe.or %1, %x : (!fhe.int<1>, !fhe.int<1 x [0, 4294967295]>) -> !fhe.int<1>
  return %2 : !fhe.int<1>
}

// CHECK-LABEL: @common_subexpressions
// CHECK-NEXT: fhe.constant dense<0>
// CHECK-NEXT: return
func.func @common_subexpressions(%a: !fhe.int<1 x [0, 4294967295]>, %b: !fhe.int<1 x [0, 4294967295]>)
    -> !fhe.int<1> {
  %0 = fhe.mul %a, %b
      : (!fhe.int<1 x [0, 4294967295]>, !fhe.int<1 x [0, 4294967295]>) -> !fhe.int<1>
  %1 = fhe.mul %a, %b
      : (!fhe.int<1 x [0, 4294967295]>, !fhe.int<1 x [0, 4294967295]>) -> !fhe.int<1>
  %2 = fhe.sub %0, %1 : (!fhe.int<1>, !fhe.int<1>) -> !fhe.int<1>
  return %2 : !fhe.int<1>
}

// CHECK-LABEL: @decided_comparison
// CHECK-NEXT: fhe.constant dense<1>
// CHECK-NEXT: return
func.func @decided_comparison(%a: !fhe.int<1 x [0, 255]>, %b: !fhe.int<1 x [256, 999]>)
    -> !fhe.int<1> {
  %0 = fhe.less %a, %b : (!fhe.int<1 x [0, 255]>, !fhe.int<1 x [256, 999]>) -> !fhe.int<1>
  return %0 : !fhe.int<1>
}

// CHECK-LABEL: @decided_minimum
// CHECK-NEXT: return %arg0
func.func @decided_minimum(%a: !fhe.int<1 x [0, 255]>, %b: !fhe.int<1 x [255, 999]>)
    -> !fhe.int<1> {
  %0 = fhe.min %b, %a : (!fhe.int<1 x [255, 999]>, !fhe.int<1 x [0, 255]>) -> !fhe.int<1>
  return %0 : !fhe.int<1>
}

// CHECK-LABEL: @decided_modulus
// CHECK-NEXT: return %arg0
func.func @decided_modulus(%a: !fhe.int<1 x [0, 255]>, %b: !fhe.int<1 x [256, 999]>)
    -> !fhe.int<1> {
  %0 = fhe.mod %a, %b : (!fhe.int<1 x [0, 255]>, !fhe.int<1 x [256, 999]>) -> !fhe.int<1>
  return %0 : !fhe.int<1>
}

// CHECK-LABEL: @truth_of_a_condition
// CHECK-NEXT: return %arg0
func.func @truth_of_a_condition(%x: !fhe.int<1 x [0, 1]>) -> !fhe.int<1> {
  %zero = fhe.constant dense<0> : tensor<1xsi8> -> !fhe.int<1>
  %one = fhe.constant dense<1> : tensor<1xsi8> -> !fhe.int<1>
  %0 = fhe.equal %x, %zero : (!fhe.int<1 x [0, 1]>, !fhe.int<1>) -> !fhe.int<1>
  %1 = fhe.sub %one, %0 : (!fhe.int<1>, !fhe.int<1>) -> !fhe.int<1>
  return %1 : !fhe.int<1>
}

// CHECK-LABEL: @select_of_the_larger
// CHECK-NEXT: fhe.max %arg0, %arg1
// CHECK-NEXT: return
func.func @select_of_the_larger(%a: !fhe.int<1 x [0, 4294967295]>, %b: !fhe.int<1 x [0, 4294967295]>)
    -> !fhe.int<1> {
  %0 = fhe.less %b, %a
      : (!fhe.int<1 x [0, 4294967295]>, !fhe.int<1 x [0, 4294967295]>) -> !fhe.int<1>
  %1 = fhe.select %0, %a, %b
      : (!fhe.int<1>, !fhe.int<1 x [0, 4294967295]>, !fhe.int<1 x [0, 4294967295]>) -> !fhe.int<1>
  return %1 : !fhe.int<1>
}

// CHECK-LABEL: @select_of_a_nearby_constant
// CHECK-NEXT: %[[C:.*]] = fhe.constant dense<5>
// CHECK-NEXT: fhe.min %arg0, %[[C]]
func.func @select_of_a_nearby_constant(%x: !fhe.int<1 x [0, 4294967295]>) -> !fhe.int<1> {
  %five = fhe.constant dense<5> : tensor<1xsi8> -> !fhe.int<1>
  %six = fhe.constant dense<6> : tensor<1xsi8> -> !fhe.int<1>
  %0 = fhe.less %x, %six : (!fhe.int<1 x [0, 4294967295]>, !fhe.int<1>) -> !fhe.int<1>
  %1 = fhe.select %0, %x, %five
      : (!fhe.int<1>, !fhe.int<1 x [0, 4294967295]>, !fhe.int<1>) -> !fhe.int<1>
  return %1 : !fhe.int<1>
}

// CHECK-LABEL: @select_of_conditions
// CHECK-NEXT: fhe.and %arg0, %arg1
// CHECK-NEXT: return
func.func @select_of_conditions(%a: !fhe.int<1 x [0, 1]>, %b: !fhe.int<1 x [0, 1]>)
    -> !fhe.int<1> {
  %c = fhe.constant dense<0> : tensor<1xsi8> -> !fhe.int<1>
  %0 = fhe.select %a, %b, %c
      : (!fhe.int<1 x [0, 1]>, !fhe.int<1 x [0, 1]>, !fhe.int<1>) -> !fhe.int<1>
  return %0 : !fhe.int<1>
}

// CHECK-LABEL: @needless_assumption
// CHECK-NEXT: return %arg0
func.func @needless_assumption(%x: !fhe.int<1 x [0, 3]>) -> !fhe.int<1> {
  %0 = fhe.assume %x [0, 9] : (!fhe.int<1 x [0, 3]>) -> !fhe.int<1>
  return %0 : !fhe.int<1>
}

// CHECK-LABEL: @chain_is_balanced
// CHECK-NEXT: %[[L:.*]] = fhe.max %arg0, %arg1
// CHECK-NEXT: %[[R:.*]] = fhe.max %arg2, %arg3
// CHECK-NEXT: fhe.max %[[L]], %[[R]]
func.func @chain_is_balanced(%a: !fhe.int<1 x [0, 9]>, %b: !fhe.int<1 x [0, 9]>, %c: !fhe.int<1 x [0, 9]>, %d: !fhe.int<1 x [0, 9]>)
    -> !fhe.int<1> {
  %0 = fhe.max %a, %b : (!fhe.int<1 x [0, 9]>, !fhe.int<1 x [0, 9]>) -> !fhe.int<1>
  %1 = fhe.max %0, %c : (!fhe.int<1>, !fhe.int<1 x [0, 9]>) -> !fhe.int<1>
  %2 = fhe.max %1, %d : (!fhe.int<1>, !fhe.int<1 x [0, 9]>) -> !fhe.int<1>
  return %2 : !fhe.int<1>
}

// CHECK-LABEL: @preference_is_kept
// CHECK-NEXT: fhe.unpack %arg0 shift 3 {fhe.prefer = "pbs"}
func.func @preference_is_kept(%x: !fhe.int<1 x [0, 4294967295]>) -> !fhe.int<1> {
  %c = fhe.constant dense<3> : tensor<1xsi8> -> !fhe.int<1>
  %0 = fhe.shr %x, %c {fhe.prefer = "pbs"}
      : (!fhe.int<1 x [0, 4294967295]>, !fhe.int<1>) -> !fhe.int<1>
  return %0 : !fhe.int<1>
}

// (2 * x) * x is a square, doubled.
// CHECK-LABEL: @shift_after_product
// CHECK-DAG: %[[SQUARE:.*]] = fhe.mul %arg0, %arg0
// CHECK-DAG: %[[TWO:.*]] = fhe.constant dense<2>
// CHECK-NEXT: %[[RESULT:.*]] = fhe.mul %[[SQUARE]], %[[TWO]]
// CHECK-NEXT: return %[[RESULT]]
func.func @shift_after_product(%x: !fhe.int<1 x [0, 65535]>) -> !fhe.int<1> {
  %two = fhe.constant dense<2> : tensor<1xsi8> -> !fhe.int<1>
  %0 = fhe.mul %two, %x : (!fhe.int<1>, !fhe.int<1 x [0, 65535]>) -> !fhe.int<1>
  %1 = fhe.mul %0, %x : (!fhe.int<1>, !fhe.int<1 x [0, 65535]>) -> !fhe.int<1>
  return %1 : !fhe.int<1>
}
