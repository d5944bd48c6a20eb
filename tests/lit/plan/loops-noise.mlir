// RUN: lutsmith-opt --options='{"log2_p_fail": -30}' %s --check-noise --split-input-file --verify-diagnostics

!one = !tfhe.lwe<1>
tfhe.ring_key {glwe_dimension = 1, polynomial_size = 2048}

func.func @running_sum(%x: !one, %k: !one) {
  // expected-error @below {{gains noise with every turn}}
  %0 = tfhe.carried %x {loop = 0 : i32, turns = 9 : i32} : (!one) -> !one
  %1 = tfhe.combine(%0, %k) weights [1, 1] bias [0] : (!one, !one) -> !one
  %2 = tfhe.next_turn %0, %1 : (!one, !one) -> !one
  return
}

// -----

// So it does if the noise is a composable argument's.
!one = !tfhe.lwe<1>
tfhe.ring_key {glwe_dimension = 1, polynomial_size = 2048, boundary = {digit_bits = 1, precision = 2, variance = 1.0e-12}}

func.func @doubling(%x: !one) {
  // expected-error @below {{gains noise with every turn}}
  %0 = tfhe.carried %x {loop = 0 : i32, turns = 9 : i32} : (!one) -> !one
  %1 = tfhe.combine(%0) weights [2] bias [0] : (!one) -> !one
  %2 = tfhe.next_turn %0, %1 : (!one, !one) -> !one
  return
}

// -----

!one = !tfhe.lwe<1>
tfhe.ring_key {glwe_dimension = 1, polynomial_size = 2048}
tfhe.small_key @key {dimension = 800, key_switch = {base_log = 3, levels = 5},
                     rotation = {base_log = 23, levels = 1}}

func.func @a_rotation_ends_each_turn(%x: !one) {
  %0 = tfhe.carried %x {loop = 0 : i32, turns = 1000000 : i32} : (!one) -> !one
  %1 = tfhe.bootstrap %0 through @key precision 1 tables [1] taps [array<i64: 0, 0, 1>] : (!one) -> !one
  %2 = tfhe.next_turn %0, %1 : (!one, !one) -> !one
  return
}

// The first turn reads a fresh argument, and the second a rotation's noise times 2^20.
func.func @only_the_first_turn_is_quiet(%x: !one) {
  %0 = tfhe.carried %x {loop = 0 : i32, turns = 2 : i32} : (!one) -> !one
  // expected-error @below {{this fails with probability}}
  %1 = tfhe.bootstrap %0 through @key precision 1 tables [1] taps [array<i64: 0, 0, 1>] : (!one) -> !one
  %2 = tfhe.combine(%1) weights [1048576] bias [0] : (!one) -> !one
  %3 = tfhe.next_turn %0, %2 : (!one, !one) -> !one
  return
}

// -----

// The argument's deviation is 10^-6 of a turn, and a million times that is a whole turn.
!one = !tfhe.lwe<1>
tfhe.ring_key {glwe_dimension = 1, polynomial_size = 2048, boundary = {digit_bits = 1, precision = 2, variance = 1.0e-12}}
tfhe.small_key @key {dimension = 800, key_switch = {base_log = 3, levels = 5},
                     rotation = {base_log = 23, levels = 1}}

func.func @only_the_first_turn_is_noisy(%x: !one) {
  %0 = tfhe.combine(%x) weights [1000000] bias [0] : (!one) -> !one
  %1 = tfhe.carried %0 {loop = 0 : i32, turns = 9 : i32} : (!one) -> !one
  // expected-error @below {{this fails with probability}}
  %2 = tfhe.bootstrap %1 through @key precision 1 tables [1] taps [array<i64: 0, 0, 1>] : (!one) -> !one
  %3 = tfhe.next_turn %1, %2 : (!one, !one) -> !one
  return
}

// -----

// Two indices may be equal, so the sum of two entries may have four times the variance of one.
!one = !tfhe.lwe<1>
#port = #tfhe.port<user = {}, low = "0", high = "1",
                   limbs = [#tfhe.limb<shift = 0, width = 0, precision = 2>]>
tfhe.ring_key {glwe_dimension = 1, polynomial_size = 2048, boundary = {digit_bits = 1, precision = 2, variance = 1.0e-12}}

func.func @entries_of_a_composable_argument(%a: !tfhe.lwe<4>, %i: !tfhe.plain<2>) -> !one
    attributes {tfhe.results = [#port]} {
  %0 = tfhe.take %a at %i {precision = 2 : i32, low = 0 : i32, size = 4 : i32, rows = array<i32: 0>}
      : (!tfhe.lwe<4>, !tfhe.plain<2>) -> !tfhe.lwe<2>
  // expected-error @below {{has the variance 2^-37.9, and arguments may have 2^-39.9}}
  %1 = tfhe.map %0 starts [0, 2] columns [0, 1] weights [1] : (!tfhe.lwe<2>) -> !one
  return %1 : !one
}
