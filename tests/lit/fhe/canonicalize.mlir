// RUN: lutsmith-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @folds_constants
// CHECK-NEXT: fhe.constant dense<-14>
// CHECK-NEXT: return
func.func @folds_constants() -> !fhe.int<1> {
  %a = fhe.constant dense<[3, -4]> : tensor<2xsi8> -> !fhe.int<2>
  %0 = fhe.linear %a starts dense<[0, 2]> : tensor<2xsi8> columns dense<[0, 1]> : tensor<2xsi8> weights dense<[2, 5]> : tensor<2xsi8>
      : (!fhe.int<2>) -> !fhe.int<1>
  return %0 : !fhe.int<1>
}

// CHECK-LABEL: @gather_of_gather
// CHECK-NEXT: fhe.gather %arg0 indices dense<[2, 1]>
// CHECK-NEXT: return
func.func @gather_of_gather(%v: !fhe.int<3>) -> !fhe.int<2> {
  %0 = fhe.gather %v indices dense<[2, 0, 1]> : tensor<3xsi8> : (!fhe.int<3>) -> !fhe.int<3>
  %1 = fhe.gather %0 indices dense<[0, 2]> : tensor<2xsi8> : (!fhe.int<3>) -> !fhe.int<2>
  return %1 : !fhe.int<2>
}

// CHECK-LABEL: @gather_of_concat
// CHECK-NEXT: fhe.gather %arg1 indices dense<[1, 0]>
// CHECK-NEXT: return
func.func @gather_of_concat(%a: !fhe.int<2>, %b: !fhe.int<2>) -> !fhe.int<2> {
  %0 = fhe.concat %a, %b : (!fhe.int<2>, !fhe.int<2>) -> !fhe.int<4>
  %1 = fhe.gather %0 indices dense<[3, 2]> : tensor<2xsi8> : (!fhe.int<4>) -> !fhe.int<2>
  return %1 : !fhe.int<2>
}

// CHECK-LABEL: @readers_of_a_long_concat
// CHECK-NEXT: fhe.gather %arg1 indices dense<1>
// CHECK-NEXT: fhe.gather %arg0 indices dense<0>
func.func @readers_of_a_long_concat(%a: !fhe.int<2>, %b: !fhe.int<2>)
    -> (!fhe.int<1>, !fhe.int<1>) {
  %0 = fhe.concat %a, %a, %a, %a, %a, %a, %a, %a, %b
      : (!fhe.int<2>, !fhe.int<2>, !fhe.int<2>, !fhe.int<2>, !fhe.int<2>, !fhe.int<2>, !fhe.int<2>, !fhe.int<2>, !fhe.int<2>) -> !fhe.int<18>
  %1 = fhe.gather %0 indices dense<[17]> : tensor<1xsi8> : (!fhe.int<18>) -> !fhe.int<1>
  %2 = fhe.gather %0 indices dense<[2]> : tensor<1xsi8> : (!fhe.int<18>) -> !fhe.int<1>
  return %1, %2 : !fhe.int<1>, !fhe.int<1>
}

// CHECK-LABEL: @unread_input
// CHECK-NEXT: %[[C:.*]] = fhe.concat %arg0, %arg2 :
// CHECK-NEXT: fhe.gather %[[C]] indices dense<[1, 0]>
func.func @unread_input(%a: !fhe.int<1>, %b: !fhe.int<2>, %c: !fhe.int<1>) -> !fhe.int<2> {
  %0 = fhe.concat %a, %b, %c : (!fhe.int<1>, !fhe.int<2>, !fhe.int<1>) -> !fhe.int<4>
  %1 = fhe.gather %0 indices dense<[3, 0]> : tensor<2xsi8> : (!fhe.int<4>) -> !fhe.int<2>
  return %1 : !fhe.int<2>
}

// CHECK-LABEL: @linear_of_gather
// CHECK-NEXT: fhe.linear %arg0 {{.*}} columns dense<[2, 0]>
// CHECK-NEXT: return
func.func @linear_of_gather(%v: !fhe.int<3>) -> !fhe.int<1> {
  %0 = fhe.gather %v indices dense<[2, 0]> : tensor<2xsi8> : (!fhe.int<3>) -> !fhe.int<2>
  %1 = fhe.linear %0 starts dense<[0, 2]> : tensor<2xsi8> columns dense<[0, 1]> : tensor<2xsi8> weights dense<[2, 5]> : tensor<2xsi8>
      : (!fhe.int<2>) -> !fhe.int<1>
  return %1 : !fhe.int<1>
}

// CHECK-LABEL: @nested_concat
// CHECK-NEXT: fhe.concat %arg0, %arg1, %arg0
// CHECK-NEXT: return
func.func @nested_concat(%a: !fhe.int<1>, %b: !fhe.int<2>) -> !fhe.int<4> {
  %0 = fhe.concat %a, %b : (!fhe.int<1>, !fhe.int<2>) -> !fhe.int<3>
  %1 = fhe.concat %0, %a : (!fhe.int<3>, !fhe.int<1>) -> !fhe.int<4>
  return %1 : !fhe.int<4>
}

// CHECK-LABEL: @concat_of_gathers
// CHECK-NEXT: fhe.gather %arg0 indices dense<[2, 0]>
// CHECK-NEXT: return
func.func @concat_of_gathers(%v: !fhe.int<3>) -> !fhe.int<2> {
  %0 = fhe.gather %v indices dense<[2]> : tensor<1xsi8> : (!fhe.int<3>) -> !fhe.int<1>
  %1 = fhe.gather %v indices dense<[0]> : tensor<1xsi8> : (!fhe.int<3>) -> !fhe.int<1>
  %2 = fhe.concat %0, %1 : (!fhe.int<1>, !fhe.int<1>) -> !fhe.int<2>
  return %2 : !fhe.int<2>
}
