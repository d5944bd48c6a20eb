// RUN: lutsmith-opt %s --split-input-file --verify-diagnostics --canonicalize --schedule | FileCheck %s

!one = !tfhe.lwe<1>
tfhe.small_key @key

// What is the same in every turn comes before the loop, wherever it is written. A value that only
// the next turn reads is kept.
// CHECK-LABEL: @order_of_a_loop
// CHECK-NEXT: %[[K:.*]] = tfhe.bootstrap %arg1 {{.*}}step = 0
// CHECK-NEXT: %[[X:.*]] = tfhe.carried %arg0 {{.*}}step = 1
// CHECK-NEXT: %[[Y:.*]] = tfhe.carried %arg0 {{.*}}step = 1
// CHECK-NEXT: %[[SUM:.*]] = tfhe.combine(%[[Y]], %[[K]]) {{.*}}step = 2
// CHECK-NEXT: %[[NEXT:.*]] = tfhe.bootstrap %[[SUM]] {{.*}}step = 3
// CHECK-NEXT: %[[LAST:.*]] = tfhe.next_turn %[[X]], %[[NEXT]] {{.*}}step = 4
// CHECK-NEXT: tfhe.next_turn %[[Y]], %[[K]] {{.*}}step = 4
// CHECK-NEXT: tfhe.combine(%[[LAST]]) {{.*}}step = 5
func.func @order_of_a_loop(%a: !one, %b: !one) -> !one {
  %x = tfhe.carried %a {loop = 0 : i32, turns = 9 : i32} : (!one) -> !one
  %y = tfhe.carried %a {loop = 0 : i32, turns = 9 : i32} : (!one) -> !one
  %k = tfhe.bootstrap %b through @key precision 1 tables [1] taps [array<i64: 0, 0, 1>] : (!one) -> !one
  %0 = tfhe.combine(%y, %k) weights [1, 1] bias [0] : (!one, !one) -> !one
  %1 = tfhe.bootstrap %0 through @key precision 1 tables [1] taps [array<i64: 0, 0, 1>] : (!one) -> !one
  %2 = tfhe.next_turn %x, %1 : (!one, !one) -> !one
  %3 = tfhe.combine(%2) weights [2] bias [0] : (!one) -> !one
  %4 = tfhe.next_turn %y, %k : (!one, !one) -> !one
  return %3 : !one
}

// -----

func.func @no_turn(%a: !tfhe.lwe<1>) {
  // expected-error @below {{needs a turn}}
  %0 = tfhe.carried %a {loop = 0 : i32, turns = 0 : i32} : (!tfhe.lwe<1>) -> !tfhe.lwe<1>
  %1 = tfhe.next_turn %0, %a : (!tfhe.lwe<1>, !tfhe.lwe<1>) -> !tfhe.lwe<1>
  return
}

// -----

func.func @nothing_is_handed_on(%a: !tfhe.lwe<1>) {
  // expected-error @below {{needs a tfhe.next_turn}}
  %0 = tfhe.carried %a {loop = 0 : i32, turns = 9 : i32} : (!tfhe.lwe<1>) -> !tfhe.lwe<1>
  return
}

// -----

func.func @nothing_is_carried(%a: !tfhe.lwe<1>) {
  // expected-error @below {{needs a tfhe.carried of its own, and of its type}}
  %0 = tfhe.next_turn %a, %a : (!tfhe.lwe<1>, !tfhe.lwe<1>) -> !tfhe.lwe<1>
  return
}

// -----

func.func @lanes_change(%a: !tfhe.lwe<1>, %b: !tfhe.lwe<2>) {
  %0 = tfhe.carried %a {loop = 0 : i32, turns = 9 : i32} : (!tfhe.lwe<1>) -> !tfhe.lwe<1>
  // expected-error @below {{needs 1 lanes, got 2}}
  %1 = tfhe.next_turn %0, %b : (!tfhe.lwe<1>, !tfhe.lwe<2>) -> !tfhe.lwe<1>
  return
}

// -----

func.func @a_counter_stays_plain(%i: !tfhe.plain<1>, %a: !tfhe.lwe<1>) {
  %0 = tfhe.carried %i {loop = 0 : i32, turns = 9 : i32} : (!tfhe.plain<1>) -> !tfhe.plain<1>
  // expected-error @below {{cannot make a plain value of a ciphertext}}
  %1 = tfhe.next_turn %0, %a : (!tfhe.plain<1>, !tfhe.lwe<1>) -> !tfhe.plain<1>
  return
}

// -----

// Eight lanes hold two whole rows of three.
func.func @take_beyond_the_rows(%a: !tfhe.lwe<8>, %i: !tfhe.plain<1>) {
  // expected-error @below {{has row 2, outside [0, 2)}}
  %0 = tfhe.take %a at %i {precision = 2 : i32, low = 0 : i32, size = 3 : i32, rows = array<i32: 2>}
      : (!tfhe.lwe<8>, !tfhe.plain<1>) -> !tfhe.lwe<1>
  return
}

// -----

func.func @a_row_for_all_lanes_or_for_each(%a: !tfhe.lwe<8>, %i: !tfhe.plain<3>) {
  // expected-error @below {{needs 3 rows, got 2}}
  %0 = tfhe.take %a at %i {precision = 2 : i32, low = 0 : i32, size = 4 : i32, rows = array<i32: 0, 1>}
      : (!tfhe.lwe<8>, !tfhe.plain<3>) -> !tfhe.lwe<3>
  return
}
