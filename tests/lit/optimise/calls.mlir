// RUN: lutsmith-opt --options='{"prefer": ["subroutine"]}' %s --fhe-prepare --roll-calls | FileCheck %s
// RUN: lutsmith-opt %s --fhe-prepare --roll-calls | FileCheck %s --check-prefix=SHORT

// SHORT-NOT: fhe.call

// Three turns of x = (x * k + c ^ k) >> 1 & 15, each with a constant of its own. The routine
// reads k directly, and its parameters have the ranges of all its arguments.
// CHECK-LABEL: @rounds
// CHECK-DAG: %[[X:.*]] = fhe.parameter routine 0 slot 0 [0, 15]
// CHECK-DAG: %[[C:.*]] = fhe.parameter routine 0 slot 1 clear [2, 5]
// CHECK: fhe.mul %[[X]], %arg1
// CHECK: %[[F:.*]] = fhe.routine %[[X]], %[[C]], %{{.*}} parameters 2
// CHECK-COUNT-3: fhe.call %[[F]]
// CHECK-NOT: fhe.mul
!n = !fhe.int<1>
!x = !fhe.int<1 x [0, 15]>
#line = loc("rounds.py":3:0)
func.func @rounds(%x: !x, %k: !x) -> !n {
  %c0 = fhe.constant dense<2> : tensor<1xsi8> -> !n
  %c1 = fhe.constant dense<5> : tensor<1xsi8> -> !n
  %c2 = fhe.constant dense<3> : tensor<1xsi8> -> !n
  %0 = fhe.mul %x, %k : (!x, !x) -> !n loc(#line)
  %1 = fhe.add %0, %c0 : (!n, !n) -> !n loc(#line)
  %2 = fhe.xor %1, %k : (!n, !x) -> !n loc(#line)
  %3 = fhe.unpack %2 shift 1 width 4 : (!n) -> !n loc(#line)
  %4 = fhe.mul %3, %k : (!n, !x) -> !n loc(#line)
  %5 = fhe.add %4, %c1 : (!n, !n) -> !n loc(#line)
  %6 = fhe.xor %5, %k : (!n, !x) -> !n loc(#line)
  %7 = fhe.unpack %6 shift 1 width 4 : (!n) -> !n loc(#line)
  %8 = fhe.mul %7, %k : (!n, !x) -> !n loc(#line)
  %9 = fhe.add %8, %c2 : (!n, !n) -> !n loc(#line)
  %10 = fhe.xor %9, %k : (!n, !x) -> !n loc(#line)
  %11 = fhe.unpack %10 shift 1 width 4 : (!n) -> !n loc(#line)
  return %11 : !n
}
