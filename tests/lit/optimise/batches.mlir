// A line that starts with EACH is written once for each turn, with the turn's number for #I.
// In other lines, #I is the number of turns. #J is #I + 1.
// DEFINE: %{unroll} = awk '{ each = sub(/^ *EACH/, ""); \
// DEFINE:   for (i = each ? 0 : turns; i < turns + !each; ++i) { \
// DEFINE:     line = $0; gsub(/#I/, i, line); gsub(/#J/, i + 1, line); print line } }'
// DEFINE: %{simplify} = lutsmith-opt --simplify --mlir-print-elementsattrs-with-hex-if-larger=-1

// RUN: %{unroll} turns=128 %s | %{simplify} | FileCheck %s
// RUN: %{unroll} turns=127 %s | %{simplify} | FileCheck %s --check-prefix=FEWER

!data = !fhe.int<256 x [0, 255]>
!byte = !fhe.int<1 x [0, 255]>
!int = !fhe.int<1>

// sum(x * k for x in data[:128]) is one product of tensors, and one row of ones.
// CHECK-LABEL: @sum_of_turns
// CHECK-NEXT: %[[X:.*]] = fhe.gather %arg0 indices dense<[0, 1, 2, {{.*}}, 126, 127]>
// CHECK-NEXT: %[[K:.*]] = fhe.gather %arg1 indices dense<0> : tensor<128x
// CHECK-NEXT: %[[ALL:.*]] = fhe.mul %[[X]], %[[K]] {{.*}} -> !fhe.int<128 x [0, 65025]>
// CHECK-NEXT: %[[SUM:.*]] = fhe.linear %[[ALL]] starts dense<[0, 128]> {{.*}} weights dense<1>
// CHECK-SAME: -> !fhe.int<1 x [0, 8323200]>
// CHECK-NEXT: return %[[SUM]]
// FEWER-LABEL: @sum_of_turns
// FEWER-COUNT-127: fhe.mul
// FEWER-LABEL: @list_of_turns
func.func @sum_of_turns(%data: !data, %k: !byte) -> !int {
  %s0 = fhe.constant dense<0> : tensor<1xsi8> -> !int
  EACH %x#I = fhe.gather %data indices dense<#I> : tensor<1xsi16> : (!data) -> !int
  EACH %p#I = fhe.mul %x#I, %k : (!int, !byte) -> !int
  EACH %s#J = fhe.add %s#I, %p#I : (!int, !int) -> !int
  return %s#I : !int
}

// [x * x for x in data[1:129]] + [k]
// CHECK-LABEL: @list_of_turns
// CHECK-NEXT: %[[X:.*]] = fhe.gather %arg0 indices dense<[1, 2, 3, {{.*}}, 127, 128]>
// CHECK-NEXT: %[[ALL:.*]] = fhe.mul %[[X]], %[[X]]
// CHECK-NEXT: fhe.concat %[[ALL]], %arg1 :
func.func @list_of_turns(%data: !data, %k: !byte) -> !fhe.int<#J> {
  EACH %x#I = fhe.gather %data indices dense<#J> : tensor<1xsi16> : (!data) -> !int
  EACH %p#I = fhe.mul %x#I, %x#I : (!int, !int) -> !int
  %all = fhe.concat
  EACH %p#I,
      %k : (
  EACH !int,
      !byte) -> !fhe.int<#J>
  return %all : !fhe.int<#J>
}

// Any other op halves the batch, seven times for 128 turns.
// CHECK-LABEL: @largest_of_turns
// CHECK: fhe.max {{.*}} -> !fhe.int<64 x
// CHECK-COUNT-6: fhe.max
// CHECK-NEXT: return
func.func @largest_of_turns(%data: !data) -> !int {
  %m0 = fhe.constant dense<0> : tensor<1xsi8> -> !int
  EACH %x#I = fhe.gather %data indices dense<#I> : tensor<1xsi16> : (!data) -> !int
  EACH %m#J = fhe.max %m#I, %x#I : (!int, !int) -> !int
  return %m#I : !int
}

// A batch would compute the first product a second time.
// CHECK-LABEL: @a_turn_is_read_elsewhere
// CHECK-COUNT-128: fhe.mul
// CHECK-NOT: fhe.mul
func.func @a_turn_is_read_elsewhere(%data: !data, %k: !byte) -> (!int, !int) {
  %s0 = fhe.constant dense<0> : tensor<1xsi8> -> !int
  EACH %x#I = fhe.gather %data indices dense<#I> : tensor<1xsi16> : (!data) -> !int
  EACH %p#I = fhe.mul %x#I, %k : (!int, !byte) -> !int
  EACH %s#J = fhe.add %s#I, %p#I : (!int, !int) -> !int
  return %s#I, %p0 : !int, !int
}

// 128 times 2^20 elements are more than the 2^26 that a tensor may hold.
// CHECK-LABEL: @turns_that_no_tensor_holds
// CHECK-COUNT-128: fhe.gather
!large = !fhe.int<1048576 x [0, 255]>
func.func @turns_that_no_tensor_holds(
  EACH %a#I: !large,
    %k: !byte) -> !int {
  %s0 = fhe.constant dense<0> : tensor<1xsi8> -> !int
  EACH %x#I = fhe.gather %a#I indices dense<5> : tensor<1xsi8> : (!large) -> !int
  EACH %s#J = fhe.add %s#I, %x#I : (!int, !int) -> !int
  return %s#I : !int
}
