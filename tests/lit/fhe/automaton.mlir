// RUN: lutsmith-opt %s --split-input-file --verify-diagnostics --fhe-prepare | FileCheck %s

// The only weight is on the way into a state that is never left.
// CHECK-LABEL: @a_verdict_is_one_bit
// CHECK-SAME: -> !fhe.int<2 x [0, 1]>
// CHECK-NEXT: fhe.automaton %arg0 next_states dense<{{.*}}> : tensor<2x2xsi8> weights
func.func @a_verdict_is_one_bit(%w: !fhe.int<200 x [0, 1]>) -> !fhe.int<2> {
  %0 = fhe.automaton %w next_states dense<[[0, 1], [1, 1]]> : tensor<2x2xsi8>
      weights dense<[[0, 1], [0, 0]]> : tensor<2x2xsi8> : (!fhe.int<200 x [0, 1]>) -> !fhe.int<2>
  return %0 : !fhe.int<2>
}

// -----

// CHECK-LABEL: @only_reachable_symbols_count
// CHECK-SAME: -> !fhe.int<1 x [-10, 15]>
func.func @only_reachable_symbols_count(%w: !fhe.int<5 x [1, 2]>) -> !fhe.int<1> {
  %0 = fhe.automaton %w next_states dense<0> : tensor<1x3xsi8>
      weights dense<[[99, -2, 3]]> : tensor<1x3xsi8> : (!fhe.int<5 x [1, 2]>) -> !fhe.int<1>
  return %0 : !fhe.int<1>
}

// -----

// CHECK-LABEL: @constant_words_fold
// CHECK-NEXT: fhe.constant dense<[2, 0]>
func.func @constant_words_fold() -> !fhe.int<2> {
  %w = fhe.constant dense<[1, 1, 1, 1, 0, 1]> : tensor<6xsi8> -> !fhe.int<6>
  %0 = fhe.automaton %w next_states dense<[[0, 1], [0, 1]]> : tensor<2x2xsi8>
      weights dense<[[0, 0], [0, 1]]> : tensor<2x2xsi8> : (!fhe.int<6>) -> !fhe.int<2>
  return %0 : !fhe.int<2>
}

// -----

func.func @stray_symbol(%w: !fhe.int<4 x [0, 2]>) -> !fhe.int<1> {
  // expected-error @+2 {{it can be from 0 to 2, and the automaton takes symbols from 0 to 1}}
  // expected-note @below {{np.clip(word, 0, 1)}}
  %0 = fhe.automaton %w next_states dense<0> : tensor<1x2xsi8>
      weights dense<[[0, 1]]> : tensor<1x2xsi8> : (!fhe.int<4 x [0, 2]>) -> !fhe.int<1>
  return %0 : !fhe.int<1>
}

// -----

func.func @stray_state(%w: !fhe.int<4>) -> !fhe.int<1> {
  // expected-error @below {{needs next states in [0, 0], got 1}}
  %0 = fhe.automaton %w next_states dense<[[0, 1]]> : tensor<1x2xsi8>
      weights dense<0> : tensor<1x2xsi8> : (!fhe.int<4>) -> !fhe.int<1>
  return %0 : !fhe.int<1>
}

// -----

func.func @unlike_tables(%w: !fhe.int<4>) -> !fhe.int<1> {
  // expected-error @below {{needs two tables of one shape [states, symbols]}}
  %0 = fhe.automaton %w next_states dense<0> : tensor<1x2xsi8>
      weights dense<0> : tensor<2x1xsi8> : (!fhe.int<4>) -> !fhe.int<1>
  return %0 : !fhe.int<1>
}

// -----

func.func @ragged_words(%w: !fhe.int<5>) -> !fhe.int<2> {
  // expected-error @below {{cannot divide 5 symbols into 2 words}}
  %0 = fhe.automaton %w next_states dense<0> : tensor<1x2xsi8>
      weights dense<0> : tensor<1x2xsi8> : (!fhe.int<5>) -> !fhe.int<2>
  return %0 : !fhe.int<2>
}
