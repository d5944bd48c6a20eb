// RUN: lutsmith-opt %s --split-input-file --verify-diagnostics --fhe-prepare | FileCheck %s

// The first tree gives -10 to 30, and the second is its leaf 5.
// CHECK-LABEL: @the_extreme_leaves_add_up
// CHECK-SAME: -> !fhe.int<1 x [-5, 35]>
// CHECK-NEXT: fhe.forest %arg0 nodes dense<{{.*}}> : tensor<2x4xsi8> roots
func.func @the_extreme_leaves_add_up(%x: !fhe.int<2 x [0, 7]>) -> !fhe.int<1> {
  %0 = fhe.forest %x nodes dense<[[0, 3, -1, 1], [1, 5, -2, -3]]> : tensor<2x4xsi8>
      roots dense<[0, -4]> : tensor<2xsi8> leaves dense<[[20], [-10], [30], [5], [99]]> : tensor<5x1xsi8>
      : (!fhe.int<2 x [0, 7]>) -> !fhe.int<1>
  return %0 : !fhe.int<1>
}

// -----

// A feature that equals the threshold is not below it.
// CHECK-LABEL: @constant_rows_fold
// CHECK-NEXT: fhe.constant dense<[30, 3]>
func.func @constant_rows_fold() -> !fhe.int<2> {
  %x = fhe.constant dense<[3, 4]> : tensor<2xsi8> -> !fhe.int<2>
  %0 = fhe.forest %x nodes dense<[[0, 3, -1, 1], [1, 5, -2, -3]]> : tensor<2x4xsi8>
      roots dense<[0, -1]> : tensor<2xsi8> leaves dense<[[10, 1], [20, 2], [40, 4]]> : tensor<3x2xsi8>
      : (!fhe.int<2>) -> !fhe.int<2>
  return %0 : !fhe.int<2>
}

// -----

func.func @cycle(%x: !fhe.int<2>) -> !fhe.int<1> {
  // expected-error @below {{needs each child after its parent, but node 0 leads to node 0}}
  %0 = fhe.forest %x nodes dense<[[0, 3, -1, 0]]> : tensor<1x4xsi8> roots dense<0> : tensor<1xsi8>
      leaves dense<1> : tensor<1x1xsi8> : (!fhe.int<2>) -> !fhe.int<1>
  return %0 : !fhe.int<1>
}

// -----

func.func @stray_feature(%x: !fhe.int<2>) -> !fhe.int<1> {
  // expected-error @below {{needs features in [0, 1], got 2}}
  %0 = fhe.forest %x nodes dense<[[2, 3, -1, -1]]> : tensor<1x4xsi8> roots dense<0> : tensor<1xsi8>
      leaves dense<1> : tensor<1x1xsi8> : (!fhe.int<2>) -> !fhe.int<1>
  return %0 : !fhe.int<1>
}

// -----

func.func @stray_leaf(%x: !fhe.int<2>) -> !fhe.int<1> {
  // expected-error @below {{needs children in [-1, 0], got -2}}
  %0 = fhe.forest %x nodes dense<[[0, 3, -1, -2]]> : tensor<1x4xsi8> roots dense<0> : tensor<1xsi8>
      leaves dense<1> : tensor<1x1xsi8> : (!fhe.int<2>) -> !fhe.int<1>
  return %0 : !fhe.int<1>
}

// -----

func.func @stray_root(%x: !fhe.int<2>) -> !fhe.int<1> {
  // expected-error @below {{needs roots in [-1, 0], got 1}}
  %0 = fhe.forest %x nodes dense<[[0, 3, -1, -1]]> : tensor<1x4xsi8> roots dense<1> : tensor<1xsi8>
      leaves dense<1> : tensor<1x1xsi8> : (!fhe.int<2>) -> !fhe.int<1>
  return %0 : !fhe.int<1>
}

// -----

func.func @unlike_outputs(%x: !fhe.int<2>) -> !fhe.int<2> {
  // expected-error @below {{needs leaves of the shape [leaves, 2]}}
  %0 = fhe.forest %x nodes dense<[[0, 3, -1, -1]]> : tensor<1x4xsi8> roots dense<0> : tensor<1xsi8>
      leaves dense<1> : tensor<1x1xsi8> : (!fhe.int<2>) -> !fhe.int<2>
  return %0 : !fhe.int<2>
}
