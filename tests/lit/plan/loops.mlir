// RUN: lutsmith-opt --options='{"prefer": ["ggsw-bootstrap"]}' %s --plan --schedule | FileCheck %s

!row = !fhe.int<4 x [0, 3]>
!one = !fhe.int<1 x [0, 3]>
!loop = !fhe.int<1 x [0, 1]>

// Lookups at one index may share a rotation, but not if they run in different loops.
// CHECK-LABEL: @two_loops_read_at_one_index
// CHECK: tfhe.carried {{.*}}loop = 0
// CHECK: tfhe.shared_bootstrap
// CHECK: tfhe.next_turn
// CHECK: tfhe.carried {{.*}}loop = 1
// CHECK: tfhe.shared_bootstrap
// CHECK: tfhe.next_turn
func.func @two_loops_read_at_one_index(%a: !row, %b: !row, %k: !one) -> (!row, !row) {
  %x = fhe.carried %a loop 0 slot 0 turns 9 [0, 3] : (!row) -> !row
  %0 = fhe.pick %x[%k] size 4 rows dense<0> : tensor<1xsi8> : (!row, !one) -> !one
  %1 = fhe.gather %x indices dense<[1, 2, 3]> : tensor<3xsi8> : (!row) -> !fhe.int<3 x [0, 3]>
  %2 = fhe.concat %1, %0 : (!fhe.int<3 x [0, 3]>, !one) -> !row
  %3 = fhe.loop %x, %2 : (!row, !row) -> !loop
  %4 = fhe.after_loop %3, %x : (!loop, !row) -> !row

  %y = fhe.carried %b loop 1 slot 0 turns 5 [0, 3] : (!row) -> !row
  %5 = fhe.pick %y[%k] size 4 rows dense<0> : tensor<1xsi8> : (!row, !one) -> !one
  %6 = fhe.gather %y indices dense<[1, 2, 3]> : tensor<3xsi8> : (!row) -> !fhe.int<3 x [0, 3]>
  %7 = fhe.concat %6, %5 : (!fhe.int<3 x [0, 3]>, !one) -> !row
  %8 = fhe.loop %y, %7 : (!row, !row) -> !loop
  %9 = fhe.after_loop %8, %y : (!loop, !row) -> !row
  return %4, %9 : !row, !row
}
