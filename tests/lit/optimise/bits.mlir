// RUN: lutsmith-opt %s --simplify | FileCheck %s

// CHECK-LABEL: @shift_and_mask
// CHECK-NEXT: fhe.unpack %arg0 shift 4 width 3
// CHECK-NEXT: return
func.func @shift_and_mask(%x: !fhe.int<1 x [-2147483648, 2147483647]>) -> !fhe.int<1> {
  %n = fhe.constant dense<4> : tensor<1xsi8> -> !fhe.int<1>
  %m = fhe.constant dense<7> : tensor<1xsi8> -> !fhe.int<1>
  %0 = fhe.shr %x, %n : (!fhe.int<1 x [-2147483648, 2147483647]>, !fhe.int<1>) -> !fhe.int<1>
  %1 = fhe.and %0, %m : (!fhe.int<1>, !fhe.int<1>) -> !fhe.int<1>
  return %1 : !fhe.int<1>
}

// CHECK-LABEL: @division_and_modulus
// CHECK-NEXT: fhe.unpack %arg0 shift 3 :
// CHECK-NEXT: fhe.unpack %arg0 shift 0 width 3
func.func @division_and_modulus(%x: !fhe.int<1 x [-2147483648, 2147483647]>)
    -> (!fhe.int<1>, !fhe.int<1>) {
  %c = fhe.constant dense<8> : tensor<1xsi8> -> !fhe.int<1>
  %0 = fhe.floordiv %x, %c : (!fhe.int<1 x [-2147483648, 2147483647]>, !fhe.int<1>) -> !fhe.int<1>
  %1 = fhe.mod %x, %c : (!fhe.int<1 x [-2147483648, 2147483647]>, !fhe.int<1>) -> !fhe.int<1>
  return %0, %1 : !fhe.int<1>, !fhe.int<1>
}

// CHECK-LABEL: @mask_that_spares_every_bit
// CHECK-NEXT: return %arg0
func.func @mask_that_spares_every_bit(%x: !fhe.int<1 x [0, 15]>) -> !fhe.int<1> {
  %m = fhe.constant dense<47> : tensor<1xsi8> -> !fhe.int<1>
  %0 = fhe.and %x, %m : (!fhe.int<1 x [0, 15]>, !fhe.int<1>) -> !fhe.int<1>
  return %0 : !fhe.int<1>
}

// CHECK-LABEL: @left_shift
// CHECK-NEXT: %[[C:.*]] = fhe.constant dense<16>
// CHECK-NEXT: fhe.mul %arg0, %[[C]]
func.func @left_shift(%x: !fhe.int<1 x [-2147483648, 2147483647]>) -> !fhe.int<1> {
  %n = fhe.constant dense<4> : tensor<1xsi8> -> !fhe.int<1>
  %0 = fhe.shl %x, %n : (!fhe.int<1 x [-2147483648, 2147483647]>, !fhe.int<1>) -> !fhe.int<1>
  return %0 : !fhe.int<1>
}

// CHECK-LABEL: @disjoint_fields
// CHECK-NEXT: fhe.pack %arg1, %arg0 shifts [0, 8]
// CHECK-NEXT: return
func.func @disjoint_fields(%high: !fhe.int<1 x [-8, 7]>, %low: !fhe.int<1 x [0, 255]>)
    -> !fhe.int<1> {
  %n = fhe.constant dense<8> : tensor<1xsi8> -> !fhe.int<1>
  %0 = fhe.shl %high, %n : (!fhe.int<1 x [-8, 7]>, !fhe.int<1>) -> !fhe.int<1>
  %1 = fhe.or %0, %low : (!fhe.int<1>, !fhe.int<1 x [0, 255]>) -> !fhe.int<1>
  return %1 : !fhe.int<1>
}

// CHECK-LABEL: @overlapping_fields
// CHECK: fhe.or
func.func @overlapping_fields(%high: !fhe.int<1 x [-8, 7]>, %low: !fhe.int<1 x [0, 255]>)
    -> !fhe.int<1> {
  %n = fhe.constant dense<7> : tensor<1xsi8> -> !fhe.int<1>
  %0 = fhe.shl %high, %n : (!fhe.int<1 x [-8, 7]>, !fhe.int<1>) -> !fhe.int<1>
  %1 = fhe.or %0, %low : (!fhe.int<1>, !fhe.int<1 x [0, 255]>) -> !fhe.int<1>
  return %1 : !fhe.int<1>
}

// CHECK-LABEL: @shifts_of_one_value
// CHECK-NEXT: %[[A:.*]] = fhe.unpack %arg0 shift 3 :
// CHECK-NEXT: %[[B:.*]] = fhe.unpack %arg0 shift 1 :
// CHECK-NEXT: %[[ALL:.*]] = fhe.concat %[[A]], %arg0, %[[B]]
// CHECK-NEXT: return %[[ALL]]
func.func @shifts_of_one_value(%x: !fhe.int<1 x [0, 255]>) -> !fhe.int<3> {
  %n = fhe.constant dense<[3, 0, 1]> : tensor<3xsi8> -> !fhe.int<3>
  %0 = fhe.gather %x indices dense<0> : tensor<3xsi8> : (!fhe.int<1 x [0, 255]>) -> !fhe.int<3>
  %1 = fhe.shr %0, %n : (!fhe.int<3>, !fhe.int<3>) -> !fhe.int<3>
  return %1 : !fhe.int<3>
}
