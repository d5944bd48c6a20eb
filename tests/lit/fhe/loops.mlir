// RUN: lutsmith-opt %s --split-input-file --verify-diagnostics --simplify | FileCheck %s

!byte = !fhe.int<1 x [0, 255]>
!int = !fhe.int<1>

// for _ in range(1000): x = (x + k) % 256
// CHECK-LABEL: @running_sum
// CHECK-NEXT: %[[X:.*]] = fhe.carried %arg0 loop 0 slot 0 turns 1000 [0, 255]
// CHECK-NEXT: %[[SUM:.*]] = fhe.add %[[X]], %arg1 {{.*}} -> !fhe.int<1 x [0, 510]>
// CHECK-NEXT: %[[NEXT:.*]] = fhe.unpack %[[SUM]] shift 0 width 8
// CHECK-NEXT: %[[LOOP:.*]] = fhe.loop %[[X]], %[[NEXT]]
// CHECK-NEXT: fhe.after_loop %[[LOOP]], %[[X]] {{.*}} -> !fhe.int<1 x [0, 255]>
func.func @running_sum(%x: !byte, %k: !byte) -> !int {
  %0 = fhe.carried %x loop 0 slot 0 turns 1000 [0, 255] : (!byte) -> !int
  %1 = fhe.add %0, %k : (!int, !byte) -> !int
  %2 = fhe.unpack %1 shift 0 width 8 : (!int) -> !int
  %3 = fhe.loop %0, %2 : (!int, !int) -> !int
  %4 = fhe.after_loop %3, %0 : (!int, !int) -> !int
  return %4 : !int
}

// Two values that start as one constant are neither folded nor merged.
// CHECK-LABEL: @equal_starts
// CHECK: %[[A:.*]] = fhe.carried %[[ZERO:.*]] loop 0 slot 0 turns 9 [0, 255]
// CHECK-NEXT: %[[B:.*]] = fhe.carried %[[ZERO]] loop 0 slot 1 turns 9 [0, 255]
// CHECK-NEXT: fhe.loop %[[A]], %[[B]], %arg0, %[[A]]
func.func @equal_starts(%k: !byte) -> !int {
  %zero = fhe.constant dense<0> : tensor<1xsi8> -> !int
  %a = fhe.carried %zero loop 0 slot 0 turns 9 [0, 255] : (!int) -> !int
  %b = fhe.carried %zero loop 0 slot 1 turns 9 [0, 255] : (!int) -> !int
  %0 = fhe.loop %a, %b, %k, %a : (!int, !int, !byte, !int) -> !int
  %1 = fhe.after_loop %0, %b : (!int, !int) -> !int
  return %1 : !int
}

// CHECK-LABEL: @only_one_value
// CHECK-NEXT: fhe.constant dense<5>
// CHECK-NEXT: return
func.func @only_one_value(%x: !fhe.int<1 x [5, 5]>) -> !int {
  %0 = fhe.carried %x loop 0 slot 0 turns 9 [5, 5] : (!fhe.int<1 x [5, 5]>) -> !int
  %1 = fhe.loop %0, %0 : (!int, !int) -> !int
  %2 = fhe.after_loop %1, %0 : (!int, !int) -> !int
  return %2 : !int
}

// -----

func.func @no_turn(%x: !fhe.int<1>) {
  // expected-error @below {{needs a turn}}
  %0 = fhe.carried %x loop 0 slot 0 turns 0 [0, 1] : (!fhe.int<1>) -> !fhe.int<1>
  return
}

// -----

func.func @no_next_value(%x: !fhe.int<1>) {
  %0 = fhe.carried %x loop 0 slot 0 turns 9 [0, 1] : (!fhe.int<1>) -> !fhe.int<1>
  // expected-error @below {{needs a next value for each carried one}}
  %1 = fhe.loop %0, %0, %0 : (!fhe.int<1>, !fhe.int<1>, !fhe.int<1>) -> !fhe.int<1>
  return
}

// -----

func.func @not_carried(%x: !fhe.int<1>) {
  // expected-error @below {{must pair each fhe.carried with as many elements}}
  %0 = fhe.loop %x, %x : (!fhe.int<1>, !fhe.int<1>) -> !fhe.int<1>
  return
}

// -----

func.func @next_value_of_another_size(%x: !fhe.int<1>, %y: !fhe.int<2>) {
  %0 = fhe.carried %x loop 0 slot 0 turns 9 [0, 1] : (!fhe.int<1>) -> !fhe.int<1>
  // expected-error @below {{must pair each fhe.carried with as many elements}}
  %1 = fhe.loop %0, %y : (!fhe.int<1>, !fhe.int<2>) -> !fhe.int<1>
  return
}

// -----

func.func @loop_read_as_a_number(%x: !fhe.int<1>) -> !fhe.int<1> {
  %0 = fhe.carried %x loop 0 slot 0 turns 9 [0, 1] : (!fhe.int<1>) -> !fhe.int<1>
  // expected-error @below {{can be read only by fhe.after_loop}}
  %1 = fhe.loop %0, %x : (!fhe.int<1>, !fhe.int<1>) -> !fhe.int<1>
  return %1 : !fhe.int<1>
}

// -----

func.func @after_loop_of_a_next_value(%x: !fhe.int<1>) {
  %0 = fhe.carried %x loop 0 slot 0 turns 9 [0, 1] : (!fhe.int<1>) -> !fhe.int<1>
  %1 = fhe.loop %0, %x : (!fhe.int<1>, !fhe.int<1>) -> !fhe.int<1>
  // expected-error @below {{needs an fhe.loop, and one of its carried values}}
  %2 = fhe.after_loop %1, %x : (!fhe.int<1>, !fhe.int<1>) -> !fhe.int<1>
  return
}
