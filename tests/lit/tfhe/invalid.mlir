// RUN: lutsmith-opt %s --split-input-file --verify-diagnostics

func.func @a_weight_for_each_input(%a: !tfhe.lwe<2>) {
  // expected-error @below {{needs 2 weights, got 1}}
  %0 = tfhe.combine(%a, %a) weights [1] bias [0] : (!tfhe.lwe<2>, !tfhe.lwe<2>) -> !tfhe.lwe<2>
  return
}

// -----

func.func @a_bias_for_all_lanes_or_for_each(%a: !tfhe.lwe<3>) {
  // expected-error @below {{needs 3 biases, got 2}}
  %0 = tfhe.combine(%a) weights [1] bias [0, 1] : (!tfhe.lwe<3>) -> !tfhe.lwe<3>
  return
}

// -----

func.func @lanes_differ(%a: !tfhe.lwe<2>, %w: !tfhe.plain<3>) {
  // expected-error @below {{needs 2 lanes, got 3}}
  %0 = tfhe.scale %a by %w {precision = 2 : i32, low = 0, high = 3}
      : (!tfhe.lwe<2>, !tfhe.plain<3>) -> !tfhe.lwe<2>
  return
}

// -----

func.func @no_op_decrypts(%a: !tfhe.lwe<1>) {
  // expected-error @below {{cannot make a plain value of a ciphertext}}
  %0 = tfhe.combine(%a) weights [1] bias [0] : (!tfhe.lwe<1>) -> !tfhe.plain<1>
  return
}

// -----

func.func @column_past_the_inputs(%a: !tfhe.lwe<2>) {
  // expected-error @below {{has column 4, outside [0, 4)}}
  %0 = tfhe.map %a, %a columns [4] weights [1] : (!tfhe.lwe<2>, !tfhe.lwe<2>) -> !tfhe.lwe<1>
  return
}

// -----

func.func @rows_must_cover_the_entries(%a: !tfhe.lwe<2>) {
  // expected-error @below {{needs row starts that rise from 0 to 2}}
  %0 = tfhe.map %a starts [0, 1] columns [0, 1] weights [1] : (!tfhe.lwe<2>) -> !tfhe.lwe<1>
  return
}

// -----

func.func @no_key(%a: !tfhe.lwe<1>) {
  // expected-error @below {{needs a key for a ciphertext}}
  %0 = tfhe.bootstrap %a precision 1 tables [1] taps [array<i64: 0, 0, 1>]
      : (!tfhe.lwe<1>) -> !tfhe.lwe<1>
  return
}

// -----

func.func @undeclared_key(%a: !tfhe.lwe<1>) {
  // expected-error @below {{uses @key, which is no small key}}
  %0 = tfhe.circuit_bootstrap %a through @key precision 1 taps [array<i64: 0, 0, -1>]
      : (!tfhe.lwe<1>) -> !tfhe.ggsw<1>
  return
}

// -----

func.func @short_table(%a: !tfhe.plain<1>) {
  // expected-error @below {{needs 4 entries, got 3}}
  %0 = tfhe.bootstrap %a precision 3 tables [0, 1, 2] taps [array<i64: 0, 0, 1>]
      : (!tfhe.plain<1>) -> !tfhe.plain<1>
  return
}

// -----

func.func @no_table(%a: !tfhe.plain<1>) {
  // expected-error @below {{needs either clear tables or an encrypted one}}
  %0 = tfhe.bootstrap %a precision 1 taps [array<i64: 0, 0, 1>]
      : (!tfhe.plain<1>) -> !tfhe.plain<1>
  return
}

// -----

func.func @lane_without_its_table(%a: !tfhe.plain<2>) {
  // expected-error @below {{has table 2, outside [0, 2)}}
  %0 = tfhe.bootstrap %a precision 1 tables [0, 1] taps [array<i64: 0, 0, 1>]
      {table_of_lane = array<i32: 1, 2>} : (!tfhe.plain<2>) -> !tfhe.plain<2>
  return
}

// -----

func.func @tap_past_the_slots(%a: !tfhe.plain<1>) {
  // expected-error @below {{has no slot 1 in box 0 to tap}}
  %0 = tfhe.bootstrap %a precision 1 tables [1] taps [array<i64: 0, 1, 1>]
      : (!tfhe.plain<1>) -> !tfhe.plain<1>
  return
}

// -----

func.func @overfull_polynomial(%a: !tfhe.lwe<1>) {
  // expected-error @below {{has more entries than fit}}
  %0 = tfhe.pack %a, %a, %a count_log 1
      : (!tfhe.lwe<1>, !tfhe.lwe<1>, !tfhe.lwe<1>) -> !tfhe.glwe<1>
  return
}

// -----

func.func @cmux_reads_itself(%s: !tfhe.ggsw<1>) {
  // expected-error @below {{has edge to node}}
  %0 = tfhe.network(%s) {views = [array<i32>], slots = 1 : i32, precision = 1 : i32,
      values = array<i16: 0, 1>, cmuxes = array<i32: 0, 0, 0, 0, 0, 0, -1, 0, 0, 1, 1>,
      readouts = array<i32: 0, 0, 0, 0, 0, 0>} : (!tfhe.ggsw<1>) -> !tfhe.lwe<1>
  return
}

// -----

func.func @cmux_without_its_selector(%s: !tfhe.ggsw<1>) {
  // expected-error @below {{has selector 1, outside [0, 1)}}
  %0 = tfhe.network(%s) {views = [array<i32>], slots = 1 : i32, precision = 1 : i32,
      values = array<i16: 0, 1>, cmuxes = array<i32: 1, -1, 0, 0, 0, 1, -1, 0, 0, 1, 1>,
      readouts = array<i32: 0, 0, 0, 0, 0, 0>} : (!tfhe.ggsw<1>) -> !tfhe.lwe<1>
  return
}

// -----

func.func @three_slots(%s: !tfhe.ggsw<1>) {
  // expected-error @below {{needs a power of two of slots}}
  %0 = tfhe.network(%s) {views = [array<i32>], slots = 3 : i32, precision = 1 : i32,
      values = array<i16: 0, 1>, cmuxes = array<i32: 0, -1, 0, 0, 0, 1, -1, 0, 0, 1, 1>,
      readouts = array<i32: 0, 0, 0, 0, 0, 0>} : (!tfhe.ggsw<1>) -> !tfhe.lwe<1>
  return
}

// -----

func.func @plain_index_of_an_encrypted_table(%i: !tfhe.plain<1>, %t: !tfhe.glwe<1>) {
  // expected-error @below {{needs a ciphertext to read an encrypted table}}
  %0 = tfhe.bootstrap %i table %t precision 2 taps [array<i64: 0, 0, 1>]
      : (!tfhe.plain<1>, !tfhe.glwe<1>) -> !tfhe.lwe<1>
  return
}
