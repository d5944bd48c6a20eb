// RUN: lutsmith-opt %s | lutsmith-opt | FileCheck %s

// CHECK-LABEL: @wide_range
// CHECK-SAME: !fhe.int<3 x [-18446744073709551617, 9223372036854775808]>
func.func @wide_range(%x: !fhe.int<3 x [-18446744073709551617, 9223372036854775808]>)
    -> !fhe.int<3 x [-18446744073709551617, 9223372036854775808]> {
  return %x : !fhe.int<3 x [-18446744073709551617, 9223372036854775808]>
}

// CHECK-LABEL: @bounds
// CHECK-NEXT: fhe.narrow %arg0 [?, -4]
// CHECK-NEXT: fhe.assume %0 [-36893488147419103232, 255]
func.func @bounds(%x: !fhe.int<1>) -> !fhe.int<1> {
  %0 = fhe.narrow %x [?, -4] : (!fhe.int<1>) -> !fhe.int<1>
  %1 = fhe.assume %0 [-36893488147419103232, 255] : (!fhe.int<1>) -> !fhe.int<1>
  return %1 : !fhe.int<1>
}

// CHECK-LABEL: @tables
// CHECK-NEXT: origins dense<-1> {{.*}} numbers dense<[1, 0]> {{.*}} undefined dense<3> {{.*}} because "odd"
// CHECK-NEXT: fhe.pick %arg1[%0] size 4 rows dense<[0, 1]>
func.func @tables(%i: !fhe.int<2>, %v: !fhe.int<8>) -> !fhe.int<2> {
  %0 = fhe.lookup %i tables dense<[[1, 2], [3, 4]]> : tensor<2x2xsi8> origins dense<-1> : tensor<1xsi8> numbers dense<[1, 0]> : tensor<2xsi8> undefined dense<[3]> : tensor<1xsi8> because "odd"
      : (!fhe.int<2>) -> !fhe.int<2>
  %1 = fhe.pick %v[%0] size 4 rows dense<[0, 1]> : tensor<2xsi8>
      : (!fhe.int<8>, !fhe.int<2>) -> !fhe.int<2>
  return %1 : !fhe.int<2>
}

// CHECK-LABEL: @fields
// CHECK-NEXT: fhe.unpack %arg0 shift 4 width 2
// CHECK-NEXT: fhe.pack %0, %arg0 shifts [0, 4]
// CHECK-NEXT: fhe.approximate_shift %1 by 8
func.func @fields(%x: !fhe.int<1>) -> !fhe.int<1> {
  %0 = fhe.unpack %x shift 4 width 2 : (!fhe.int<1>) -> !fhe.int<1>
  %1 = fhe.pack %0, %x shifts [0, 4] : (!fhe.int<1>, !fhe.int<1>) -> !fhe.int<1>
  %2 = fhe.approximate_shift %1 by 8 : (!fhe.int<1>) -> !fhe.int<1>
  return %2 : !fhe.int<1>
}
