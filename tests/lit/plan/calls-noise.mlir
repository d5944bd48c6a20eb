// RUN: lutsmith-opt --options='{"log2_p_fail": -30}' %s --check-noise --split-input-file --verify-diagnostics

!one = !tfhe.lwe<1>
tfhe.ring_key {glwe_dimension = 1, polynomial_size = 2048}

func.func @running_sum(%x: !one, %k: !one) {
  %0 = tfhe.parameter {routine = 0 : i32, slot = 0 : i32} : () -> !one
  %1 = tfhe.combine(%0, %k) weights [1, 1] bias [0] : (!one, !one) -> !one
  // expected-error @below {{gains noise with every call}}
  %2 = tfhe.yield %1 {routine = 0 : i32, slot = 0 : i32} : (!one) -> !one
  %3 = tfhe.call(%x) {routine = 0 : i32} : (!one) -> !one
  %4 = tfhe.call(%3) {routine = 0 : i32} : (!one) -> !one
  return
}

// -----

!one = !tfhe.lwe<1>
tfhe.ring_key {glwe_dimension = 1, polynomial_size = 2048}
tfhe.small_key @key {dimension = 800, key_switch = {base_log = 3, levels = 5},
                     rotation = {base_log = 23, levels = 1}}

func.func @all_calls_are_quiet(%x: !one) {
  %0 = tfhe.parameter {routine = 0 : i32, slot = 0 : i32} : () -> !one
  %1 = tfhe.bootstrap %0 through @key precision 1 tables [1] taps [array<i64: 0, 0, 1>] : (!one) -> !one
  %2 = tfhe.yield %1 {routine = 0 : i32, slot = 0 : i32} : (!one) -> !one
  %3 = tfhe.call(%x) {routine = 0 : i32} : (!one) -> !one
  %4 = tfhe.call(%3) {routine = 0 : i32} : (!one) -> !one
  return
}

// The second call reads a rotation's noise times 2^20.
func.func @only_the_first_call_is_quiet(%x: !one) {
  %0 = tfhe.parameter {routine = 0 : i32, slot = 0 : i32} : () -> !one
  // expected-error @below {{this fails with probability}}
  %1 = tfhe.bootstrap %0 through @key precision 1 tables [1] taps [array<i64: 0, 0, 1>] : (!one) -> !one
  %2 = tfhe.yield %1 {routine = 0 : i32, slot = 0 : i32} : (!one) -> !one
  %3 = tfhe.call(%x) {routine = 0 : i32} : (!one) -> !one
  %4 = tfhe.combine(%3) weights [1048576] bias [0] : (!one) -> !one
  %5 = tfhe.call(%4) {routine = 0 : i32} : (!one) -> !one
  return
}

// -----

!one = !tfhe.lwe<1>
tfhe.ring_key {glwe_dimension = 1, polynomial_size = 2048}

func.func @no_such_routine(%x: !one) {
  // expected-error @below {{needs a routine that has its types}}
  %0 = tfhe.call(%x) {routine = 0 : i32} : (!one) -> !one
  return
}
