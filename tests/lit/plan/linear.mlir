// RUN: lutsmith-opt %s --plan --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-NOT: tfhe.small_key
// CHECK-LABEL: @a_sum_needs_no_bootstrap
// CHECK-NOT: tfhe.bootstrap
// CHECK: tfhe.combine
// CHECK-NOT: tfhe.bootstrap
// CHECK: return
func.func @a_sum_needs_no_bootstrap(%a: !fhe.int<1 x [0, 255]>, %b: !fhe.int<1 x [-8, 7]>)
    -> !fhe.int<1 x [-8, 262]> {
  %0 = fhe.add %a, %b : (!fhe.int<1 x [0, 255]>, !fhe.int<1 x [-8, 7]>) -> !fhe.int<1 x [-8, 262]>
  return %0 : !fhe.int<1 x [-8, 262]>
}

// -----

func.func @unprepared(%a: !fhe.int<1 x [0, 3]>) -> !fhe.int<1> {
  // expected-error @below {{has no range; run --fhe-prepare}}
  %0 = fhe.add %a, %a : (!fhe.int<1 x [0, 3]>, !fhe.int<1 x [0, 3]>) -> !fhe.int<1>
  return %0 : !fhe.int<1>
}
