// RUN: lutsmith-opt --options='{"output": "%t"}' %s --schedule --select-parameters --check-noise --emit-program --split-input-file --verify-diagnostics | FileCheck %s
// RUN: not lutsmith-opt --options='{"max_input_bytes": 9000}' %s --select-parameters --split-input-file 2>&1 | FileCheck %s --check-prefix=BUDGET

// A selector that the client encrypts needs no evaluation key.
// CHECK: tfhe.ring_key {glwe_dimension = {{[0-9]+}} : i64, polynomial_size = {{[0-9]+}} : i64, selectors = {gadget = {base_log = {{[0-9]+}} : i64, levels = 1 : i64}}}
// CHECK-NEXT: func.func @direct
// BUDGET: the arguments need {{1[0-9]+}} bytes, and the limit is 9000
// BUDGET: pass max_input_bytes={{1[0-9]+}} or more
tfhe.ring_key
func.func @direct(%s: !tfhe.ggsw<1>) -> !tfhe.lwe<1> attributes {
    fhe.structure = "0",
    tfhe.arguments = [#tfhe.port<user = {fhe.name = "x"}, low = "0", high = "1", limbs = [#tfhe.limb<shift = 0, width = 1, precision = 0>]>],
    tfhe.results = [#tfhe.port<user = {}, low = "0", high = "1", limbs = [#tfhe.limb<shift = 0, width = 0, precision = 1>]>]} {
  %0 = tfhe.network(%s) {views = [array<i32>], slots = 1 : i32, precision = 1 : i32, values = array<i16: 1, 0>,
      cmuxes = array<i32: 0, -1, 0, 0, 0, 1, -1, 0, 0, 1, 1>, readouts = array<i32: 0, 0, 0, 0, 0, 0>} : (!tfhe.ggsw<1>) -> !tfhe.lwe<1>
  return %0 : !tfhe.lwe<1>
}

// -----

// A lifted one needs the trace and the scheme switch, and fits the small budget.
// CHECK: tfhe.ring_key {{.*}} selectors = {gadget = {{.*}} scheme_switch = {{.*}} trace =
// CHECK-NEXT: func.func @lifted
// BUDGET-NOT: the selectors among the arguments need
tfhe.ring_key
func.func @lifted(%s: !tfhe.ggsw<1>) -> !tfhe.lwe<1> attributes {
    fhe.structure = "0",
    tfhe.arguments = [#tfhe.port<user = {fhe.name = "x"}, low = "0", high = "1", limbs = [#tfhe.limb<shift = 0, width = 1, precision = 1>]>],
    tfhe.results = [#tfhe.port<user = {}, low = "0", high = "1", limbs = [#tfhe.limb<shift = 0, width = 0, precision = 1>]>]} {
  %0 = tfhe.network(%s) {views = [array<i32>], slots = 1 : i32, precision = 1 : i32, values = array<i16: 1, 0>,
      cmuxes = array<i32: 0, -1, 0, 0, 0, 1, -1, 0, 0, 1, 1>, readouts = array<i32: 0, 0, 0, 0, 0, 0>} : (!tfhe.ggsw<1>) -> !tfhe.lwe<1>
  return %0 : !tfhe.lwe<1>
}

// -----

tfhe.ring_key
// expected-error @below {{has a selector as argument 0, whose limb needs width 1 and precision 0 to 2}}
func.func @two_bits(%s: !tfhe.ggsw<1>) attributes {
    tfhe.arguments = [#tfhe.port<user = {}, low = "0", high = "3", limbs = [#tfhe.limb<shift = 0, width = 2, precision = 0>]>]} {
  return
}

// -----

tfhe.ring_key {boundary = {digit_bits = 1, precision = 2}}
// expected-error @below {{is composable, so argument 0 cannot be a selector}}
func.func @composable(%s: !tfhe.ggsw<1>) attributes {
    tfhe.arguments = [#tfhe.port<user = {}, low = "0", high = "1", limbs = [#tfhe.limb<shift = 0, width = 1, precision = 1>]>]} {
  return
}
