// RUN: lutsmith-opt --options='{"log2_p_fail": -25}' %s --check-noise --split-input-file --verify-diagnostics

// There is room for twice the variance that a CMux adds, and not for four times.
!one = !tfhe.lwe<1>
!bit = !tfhe.ggsw<1>
#port = #tfhe.port<user = {}, low = "0", high = "1",
                   limbs = [#tfhe.limb<shift = 0, width = 0, precision = 6>]>
tfhe.ring_key {glwe_dimension = 1, polynomial_size = 2048, trace = {base_log = 10, levels = 4},
               selectors = {gadget = {base_log = 4, levels = 4}, scheme_switch = {base_log = 19, levels = 2}}}
tfhe.small_key @key {dimension = 800, key_switch = {base_log = 3, levels = 5},
                     rotation = {base_log = 15, levels = 2}}

// (x + d if c else x) + (y + e if c else y)
func.func @other_differences(%c: !one, %x: !one, %y: !one, %d: !one, %e: !one) -> !one
    attributes {tfhe.results = [#port]} {
  %s = tfhe.circuit_bootstrap %c through @key precision 1 taps [array<i64: 0, 0, -1>] : (!one) -> !bit
  %u = tfhe.combine(%x, %d) weights [1, 1] bias [0] : (!one, !one) -> !one
  %v = tfhe.combine(%y, %e) weights [1, 1] bias [0] : (!one, !one) -> !one
  %0 = tfhe.network(%s) leaves (%x, %u) {views = [array<i32>, array<i32>, array<i32>],
      slots = 1 : i32, precision = 1 : i32, values = array<i16>,
      cmuxes = array<i32: 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0>, readouts = array<i32: 2, 0, 0, 0, 0, 0>}
      : (!bit, !one, !one) -> !one
  %1 = tfhe.network(%s) leaves (%y, %v) {views = [array<i32>, array<i32>, array<i32>],
      slots = 1 : i32, precision = 1 : i32, values = array<i16>,
      cmuxes = array<i32: 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0>, readouts = array<i32: 2, 0, 0, 0, 0, 0>}
      : (!bit, !one, !one) -> !one
  %2 = tfhe.combine(%0, %1) weights [1, 1] bias [0] : (!one, !one) -> !one
  return %2 : !one
}

// (x + d if c else x) + (y + d if c else y): both CMuxes multiply d, and gain the same noise.
func.func @one_difference(%c: !one, %x: !one, %y: !one, %d: !one) -> !one
    attributes {tfhe.results = [#port]} {
  %s = tfhe.circuit_bootstrap %c through @key precision 1 taps [array<i64: 0, 0, -1>] : (!one) -> !bit
  %u = tfhe.combine(%x, %d) weights [1, 1] bias [0] : (!one, !one) -> !one
  %v = tfhe.combine(%y, %d) weights [1, 1] bias [0] : (!one, !one) -> !one
  %0 = tfhe.network(%s) leaves (%x, %u) {views = [array<i32>, array<i32>, array<i32>],
      slots = 1 : i32, precision = 1 : i32, values = array<i16>,
      cmuxes = array<i32: 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0>, readouts = array<i32: 2, 0, 0, 0, 0, 0>}
      : (!bit, !one, !one) -> !one
  %1 = tfhe.network(%s) leaves (%y, %v) {views = [array<i32>, array<i32>, array<i32>],
      slots = 1 : i32, precision = 1 : i32, values = array<i16>,
      cmuxes = array<i32: 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0>, readouts = array<i32: 2, 0, 0, 0, 0, 0>}
      : (!bit, !one, !one) -> !one
  // expected-error @below {{this fails with probability}}
  %2 = tfhe.combine(%0, %1) weights [1, 1] bias [0] : (!one, !one) -> !one
  return %2 : !one
}

// -----

!one = !tfhe.lwe<1>
!bit = !tfhe.ggsw<1>
#port = #tfhe.port<user = {}, low = "0", high = "1",
                   limbs = [#tfhe.limb<shift = 0, width = 0, precision = 6>]>
tfhe.ring_key {glwe_dimension = 1, polynomial_size = 2048, trace = {base_log = 10, levels = 4},
               selectors = {gadget = {base_log = 4, levels = 4}, scheme_switch = {base_log = 19, levels = 2}}}
tfhe.small_key @key {dimension = 800, key_switch = {base_log = 3, levels = 5},
                     rotation = {base_log = 15, levels = 2}}

// The first function again, where d and e are entries of one array at clear indices.
func.func @differences_that_may_be_equal(%c: !one, %x: !one, %y: !one, %all: !tfhe.lwe<2>,
    %i: !tfhe.plain<1>, %j: !tfhe.plain<1>) -> !one
    attributes {tfhe.results = [#port]} {
  %s = tfhe.circuit_bootstrap %c through @key precision 1 taps [array<i64: 0, 0, -1>] : (!one) -> !bit
  %d = tfhe.take %all at %i {precision = 1 : i32, low = 0 : i32, size = 2 : i32, rows = array<i32: 0>}
      : (!tfhe.lwe<2>, !tfhe.plain<1>) -> !one
  %e = tfhe.take %all at %j {precision = 1 : i32, low = 0 : i32, size = 2 : i32, rows = array<i32: 0>}
      : (!tfhe.lwe<2>, !tfhe.plain<1>) -> !one
  %u = tfhe.combine(%x, %d) weights [1, 1] bias [0] : (!one, !one) -> !one
  %v = tfhe.combine(%y, %e) weights [1, 1] bias [0] : (!one, !one) -> !one
  %0 = tfhe.network(%s) leaves (%x, %u) {views = [array<i32>, array<i32>, array<i32>],
      slots = 1 : i32, precision = 1 : i32, values = array<i16>,
      cmuxes = array<i32: 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0>, readouts = array<i32: 2, 0, 0, 0, 0, 0>}
      : (!bit, !one, !one) -> !one
  %1 = tfhe.network(%s) leaves (%y, %v) {views = [array<i32>, array<i32>, array<i32>],
      slots = 1 : i32, precision = 1 : i32, values = array<i16>,
      cmuxes = array<i32: 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0>, readouts = array<i32: 2, 0, 0, 0, 0, 0>}
      : (!bit, !one, !one) -> !one
  // expected-error @below {{this fails with probability}}
  %2 = tfhe.combine(%0, %1) weights [1, 1] bias [0] : (!one, !one) -> !one
  return %2 : !one
}
