// RUN: lutsmith-opt %s --fhe-prepare | FileCheck %s

// CHECK-LABEL: @resource
// CHECK-NEXT: fhe.constant dense<[516, -4]>
func.func @resource() -> !fhe.int<2> {
  %0 = fhe.constant dense_resource<pair> : tensor<2xsi16> -> !fhe.int<2>
  %1 = fhe.add %0, %0 : (!fhe.int<2>, !fhe.int<2>) -> !fhe.int<2>
  return %1 : !fhe.int<2>
}

// CHECK-LABEL: @odd_width
// CHECK-NEXT: fhe.constant dense<-36893488147419103230>
func.func @odd_width() -> !fhe.int<1> {
  %0 = fhe.constant dense_resource<wide> : tensor<1xsi70> -> !fhe.int<1>
  %1 = fhe.add %0, %0 : (!fhe.int<1>, !fhe.int<1>) -> !fhe.int<1>
  return %1 : !fhe.int<1>
}

{-#
  dialect_resources: {
    builtin: {
      pair: "0x020000000201FEFF",
      wide: "0x0100000001000000000000003F"
    }
  }
#-}
