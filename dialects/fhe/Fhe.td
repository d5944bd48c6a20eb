#ifndef LUTSMITH_DIALECTS_FHE
#define LUTSMITH_DIALECTS_FHE

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Fhe_Dialect : Dialect {
  let name = "fhe";
  let cppNamespace = "::lutsmith::fhe";
  let summary = "What a program computes, on tensors of unbounded integers";
  let description = [{
    Values are flat tensors, and arithmetic is Python's. Both sides of a branch
    run, so every op is total. Nothing here says how a value is encrypted.

    ```mlir
    func.func @scale(
        %x: !fhe.int<6 x [0, 255]>
            {fhe.name = "x", fhe.shape = array<i64: 2, 3>, fhe.kind = "integer"},
        %w: !fhe.int<6 x [-8, 7]> {fhe.name = "w", fhe.clear})
        -> (!fhe.int<6> {fhe.declared = !fhe.int<6 x [-2048, 2047]>}) {
      %0 = fhe.mul %x, %w
          : (!fhe.int<6 x [0, 255]>, !fhe.int<6 x [-8, 7]>) -> !fhe.int<6>
      return %0 : !fhe.int<6>
    }
    ```

    These attributes are all optional:

    | Attribute | On | Meaning |
    |---|---|---|
    | `fhe.name` | argument | its name in Python |
    | `fhe.clear` | argument | the server's own value, not encrypted |
    | `fhe.state` | argument, result | it is a field that the server keeps, so it is never validated, sanitised or blanked |
    | `fhe.inferred` | argument | its type was chosen to fit samples |
    | `fhe.shape` | argument, result | the shape that the user sees |
    | `fhe.kind` | argument, result | `"integer"`, `"boolean"` or `"fixed"` |
    | `fhe.fraction_bits` | argument, result | the scale of a fixed kind |
    | `fhe.encoding`, `fhe.field` | argument, result | what its numbers stand for (see program.fbs) |
    | `fhe.declared` | result | the return annotation, proven or refused |
    | `fhe.status` | the last result | it is 0, or which of these exceptions was raised, from 1; each is a built-in class, its own class, a message and a place |
    | `fhe.inherited_status` | the last argument | `--plan` adds it under a public key, for the other arguments' status |
    | `fhe.exceptions` | module | `--plan` lists those of all functions here, and renumbers their statuses |
    | `fhe.method` | function | it is a method of a class, so it inherits no status |
    | `fhe.merges_statuses` | function | `--plan` adds this function, for the runtime (see program.fbs) |
    | `fhe.structure` | function | how the results nest (see program.fbs) |
    | `fhe.prefer` | any op | the strategy that the user asks for |
  }];
  let useDefaultTypePrinterParser = 1;
  let hasCanonicalizer = 1;
  let hasConstantMaterializer = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
}

def Fhe_Int : TypeDef<Fhe_Dialect, "Int"> {
  let mnemonic = "int";
  let summary = "a flat tensor of integers";
  let description = [{
    `!fhe.int<12>` has 12 elements; a scalar has one, and none is empty. In
    `!fhe.int<12 x [-8, 7]>` all lie in the range, whose ends may be of any
    width. Arguments declare a range, and `--prove-ranges` fills in the others.
  }];
  let parameters = (ins "int64_t":$count,
      TypeParameter<"std::optional<::lutsmith::Range>", "",
                    "const std::optional<::lutsmith::Range> &">:$range);
  let assemblyFormat = "`<` $count `` custom<Range>($range) `>`";
  let genVerifyDecl = 1;
}

// `dense<[1, -2]> : tensor<2xsi8>`, as a list, a splat or hexadecimal bytes, or
// `dense_resource<name> : tensor<2xsi8>`. Any signed type from si2 up will do.
def Fhe_Integers : Attr<CPred<"::lutsmith::fhe::holdsIntegers($_self)">,
                        "dense signed integers, such as tensor<4xsi8>"> {
  let storageType = "::mlir::ElementsAttr";
  let returnType = "::lutsmith::Integers";
  let convertFromStorage = "::lutsmith::fhe::view($_self)";
}

def Fhe_Bound : Attr<CPred<"::llvm::isa<::mlir::IntegerAttr>($_self)">,
                     "an integer of any width"> {
  let storageType = "::mlir::IntegerAttr";
  let returnType = "::lutsmith::Integer";
  let convertFromStorage = "::lutsmith::Integer($_self.getValue())";
}

def Fhe_BinaryInterface : OpInterface<"BinaryOp"> {
  let cppNamespace = "::lutsmith::fhe";
  let description = "An elementwise op whose meaning is an `Operator`.";
  let methods = [
    InterfaceMethod<"", "::lutsmith::Operator", "getOperator">,
    InterfaceMethod<"", "::mlir::Value", "getLhs">,
    InterfaceMethod<"", "::mlir::Value", "getRhs">,
  ];
}

def Fhe_Elementwise : PredOpTrait<
    "operands and result have the same number of elements",
    CPred<"::lutsmith::fhe::hasOneCount(&$_op)">>;

// `syntax` is what stands between the op's name and its types.
class Fhe_Op<string mnemonic, string syntax, list<Trait> traits = []>
    : Op<Fhe_Dialect, mnemonic, !listconcat([Pure], traits)> {
  let results = (outs Fhe_Int:$result);
  let hasVerifier = 1;
  let assemblyFormat =
      syntax # " attr-dict `:` functional-type(operands, results)";
}

def Fhe_ConstantOp : Fhe_Op<"constant", "", [ConstantLike]> {
  let summary = "Public integers";
  let description = [{
    ```mlir
    %0 = fhe.constant dense<[3, -1]> : tensor<2xsi8> -> !fhe.int<2>
    ```
  }];
  let arguments = (ins Fhe_Integers:$value);
  let assemblyFormat = "$value attr-dict `->` qualified(type($result))";
  let hasFolder = 1;
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

class Fhe_Binary<string mnemonic, string operator, string meaning,
                 list<Trait> traits = []>
    : Fhe_Op<mnemonic, "$lhs `,` $rhs",
             !listconcat([Fhe_Elementwise, Fhe_BinaryInterface], traits)> {
  let summary = meaning;
  let description = "```mlir\n%0 = fhe." # mnemonic #
      " %a, %b : (!fhe.int<4>, !fhe.int<4>) -> !fhe.int<4>\n```";
  let arguments = (ins Fhe_Int:$lhs, Fhe_Int:$rhs);
  let hasVerifier = 0;
  let extraClassDeclaration =
      "Operator getOperator() { return Operator::" # operator # "; }";
}

def Fhe_AddOp : Fhe_Binary<"add", "Add", "a + b", [Commutative]>;
def Fhe_SubOp : Fhe_Binary<"sub", "Sub", "a - b">;
def Fhe_MulOp : Fhe_Binary<"mul", "Mul", "a * b", [Commutative]>;
def Fhe_FloorDivOp : Fhe_Binary<"floordiv", "FloorDiv", "a // b; 0 if b is 0">;
def Fhe_ModOp : Fhe_Binary<"mod", "Mod", "a % b; a if b is 0">;
def Fhe_ShlOp : Fhe_Binary<"shl", "Shl", "a << max(b, 0)">;
def Fhe_ShrOp : Fhe_Binary<"shr", "Shr", "a >> max(b, 0)">;
def Fhe_AndOp : Fhe_Binary<"and", "And", "a & b", [Commutative]>;
def Fhe_OrOp : Fhe_Binary<"or", "Or", "a | b", [Commutative]>;
def Fhe_XorOp : Fhe_Binary<"xor", "Xor", "a ^ b", [Commutative]>;
def Fhe_MinOp : Fhe_Binary<"min", "Min", "The smaller operand", [Commutative]>;
def Fhe_MaxOp : Fhe_Binary<"max", "Max", "The larger operand", [Commutative]>;
def Fhe_LessOp : Fhe_Binary<"less", "Less", "1 if a < b, else 0">;
def Fhe_EqualOp
    : Fhe_Binary<"equal", "Equal", "1 if a == b, else 0", [Commutative]>;

def Fhe_SelectOp : Fhe_Op<"select", "$condition `,` $ifTrue `,` $ifFalse",
                          [Fhe_Elementwise]> {
  let summary = "One of two values, by a condition in [0, 1]";
  let description = [{
    ```mlir
    %0 = fhe.select %c, %a, %b
        : (!fhe.int<4>, !fhe.int<4>, !fhe.int<4>) -> !fhe.int<4>
    ```
  }];
  let arguments = (ins Fhe_Int:$condition, Fhe_Int:$ifTrue, Fhe_Int:$ifFalse);
  let hasVerifier = 0;
}

def Fhe_LinearOp : Fhe_Op<"linear",
    "$input `starts` $starts `columns` $columns `weights` $weights"> {
  let summary = "The product with a public sparse matrix";
  let description = [{
    Element `r` is the sum of `weights[k] * input[columns[k]]` for `k` from
    `starts[r]` up to `starts[r + 1]`. Weights fit 64 bits. A row may be empty,
    and may name a column twice.

    ```mlir
    // [x[0] - x[2], 5 * x[1]]
    %0 = fhe.linear %x starts dense<[0, 2, 3]> : tensor<3xsi32>
        columns dense<[0, 2, 1]> : tensor<3xsi32>
        weights dense<[1, -1, 5]> : tensor<3xsi8> : (!fhe.int<3>) -> !fhe.int<2>
    ```
  }];
  let arguments = (ins Fhe_Int:$input, Fhe_Integers:$starts,
                       Fhe_Integers:$columns, Fhe_Integers:$weights);
}

def Fhe_UnpackOp : Fhe_Op<"unpack", "$input `shift` $shift (`width` $width^)?",
                          [Fhe_Elementwise]> {
  let summary = "A field of bits";
  let description = [{
    `(input >> shift) mod 2^width`, or `input >> shift` if there is no width.

    ```mlir
    %0 = fhe.unpack %x shift 4 width 2 : (!fhe.int<1>) -> !fhe.int<1>
    ```
  }];
  let arguments = (ins Fhe_Int:$input, I64Attr:$shift,
                       OptionalAttr<I64Attr>:$width);
}

def Fhe_PackOp : Fhe_Op<"pack", "$inputs `shifts` $shifts", [Fhe_Elementwise]> {
  let summary = "The sum of each input shifted left";
  let description = [{
    ```mlir
    // low + 16 * high
    %0 = fhe.pack %low, %high shifts [0, 4]
        : (!fhe.int<1>, !fhe.int<1>) -> !fhe.int<1>
    ```
  }];
  let arguments = (ins Variadic<Fhe_Int>:$inputs, DenseI64ArrayAttr:$shifts);
}

def Fhe_ApproximateShiftOp
    : Fhe_Op<"approximate_shift", "$input `by` $shift", [Fhe_Elementwise]> {
  let summary = "input >> shift, to within 1";
  let description = [{
    The only inexact op. Its range allows for an error of 1 either way, and it
    is never folded into a table or enumerated through.

    ```mlir
    %0 = fhe.approximate_shift %x by 8 : (!fhe.int<4>) -> !fhe.int<4>
    ```
  }];
  let arguments = (ins Fhe_Int:$input, I64Attr:$shift);
}

//===----------------------------------------------------------------------===//
// Tables and shapes
//===----------------------------------------------------------------------===//

def Fhe_LookupOp : Fhe_Op<"lookup", [{
    $indices `tables` $tables (`origins` $origins^)? (`numbers` $numbers^)?
    (`undefined` $undefined^ `because` $reason)?}], [Fhe_Elementwise]> {
  let summary = "Reads public tables at encrypted indices";
  let description = [{
    `tables` has the shape [tables, size0, size1, ...], with one size for each
    index. Element `e` of the result is
    `tables[numbers[e]][index0[e] - origins[0]][index1[e] - origins[1]]...`,
    where each index clamps to its axis. Origins and numbers default to 0.

    `undefined` lists, in rising order, the flat positions in `tables` at which
    a tabulated function raised, and `reason` says what it raised.
    `--prove-ranges` refuses indices that can reach one.

    ```mlir
    %0 = fhe.lookup %i tables dense<[[7, 1, 4]]> : tensor<1x3xsi8>
        : (!fhe.int<2>) -> !fhe.int<2>
    %1 = fhe.lookup %j tables dense<[[-6, 0, 6], [-9, 0, 9]]> : tensor<2x3xsi8>
        origins dense<-1> : tensor<1xsi8> numbers dense<[1, 0]> : tensor<2xsi8>
        undefined dense<[1, 4]> : tensor<2xsi8> because "ZeroDivisionError"
        : (!fhe.int<2>) -> !fhe.int<2>
    ```
  }];
  let arguments = (ins Variadic<Fhe_Int>:$indices, Fhe_Integers:$tables,
                       OptionalAttr<Fhe_Integers>:$origins,
                       OptionalAttr<Fhe_Integers>:$numbers,
                       OptionalAttr<Fhe_Integers>:$undefined,
                       OptionalAttr<StrAttr>:$reason);
  let extraClassDeclaration = [{
    int64_t getTableCount();
    /// The size of each axis of one table.
    llvm::ArrayRef<int64_t> getSizes();
    /// The indices that have an entry on `axis`.
    Range getDomain(unsigned axis);
  }];
}

def Fhe_PickOp : Fhe_Op<"pick",
    "$entries `[` $index `]` `size` $size (`rows` $rows^)?"> {
  let summary = "Reads a private table at an encrypted index";
  let description = [{
    `entries` holds rows of `size` elements. Element `e` of the result is
    `entries[rows[e] * size + index[e]]`, where the index clamps to
    [0, size - 1]. Rows default to 0.

    ```mlir
    %0 = fhe.pick %v[%i] size 4 rows dense<[0, 1]> : tensor<2xsi8>
        : (!fhe.int<8>, !fhe.int<2>) -> !fhe.int<2>
    ```
  }];
  let arguments = (ins Fhe_Int:$entries, Fhe_Int:$index, I64Attr:$size,
                       OptionalAttr<Fhe_Integers>:$rows);
}

def Fhe_AutomatonOp
    : Fhe_Op<"automaton", "$word `next_states` $next_states `weights` $weights"> {
  let summary = "Runs a public weighted automaton on encrypted words";
  let description = [{
    `word` holds one row of symbols for each element of the result. Both tables
    have the shape [states, symbols]. From state 0, each symbol adds
    `weights[state][symbol]` to the result, and leads to the state
    `next_states[state][symbol]`. Symbols clamp to [0, symbols - 1].

    ```mlir
    // How often 1 follows 1, in each of two words of four bits.
    %0 = fhe.automaton %w next_states dense<[[0, 1], [0, 1]]> : tensor<2x2xsi8>
        weights dense<[[0, 0], [0, 1]]> : tensor<2x2xsi8>
        : (!fhe.int<8>) -> !fhe.int<2>
    ```
  }];
  let arguments = (ins Fhe_Int:$word, Fhe_Integers:$next_states,
                       Fhe_Integers:$weights);
  let extraClassDeclaration = [{
    int64_t getStateCount();
    int64_t getSymbolCount();
    /// The number of symbols in one word.
    int64_t getLength();
  }];
}

def Fhe_ForestOp
    : Fhe_Op<"forest", "$features `nodes` $nodes `roots` $roots `leaves` $leaves"> {
  let summary = "Sums public decision trees over one encrypted row";
  let description = [{
    Each row of `nodes` is (feature, threshold, the child if
    `features[feature] < threshold`, the other child). A child `c >= 0` is a
    later node, and `c < 0` is row `~c` of `leaves`, whose shape is
    [leaves, outputs]. `roots` has one child for each tree. The result is the
    sum of the rows that the trees reach.

    ```mlir
    // (10 if x[0] < 3 else 20 if x[1] < 5 else 30) + 10
    %0 = fhe.forest %x
        nodes dense<[[0, 3, -1, 1], [1, 5, -2, -3]]> : tensor<2x4xsi8>
        roots dense<[0, -1]> : tensor<2xsi8>
        leaves dense<[[10], [20], [30]]> : tensor<3x1xsi8>
        : (!fhe.int<2>) -> !fhe.int<1>
    ```
  }];
  let arguments = (ins Fhe_Int:$features, Fhe_Integers:$nodes,
                       Fhe_Integers:$roots, Fhe_Integers:$leaves);
  let extraClassDeclaration = [{
    struct Node {
      int64_t feature;
      Integer threshold;
      int64_t below, other;
    };
    static Node nodeAt(const Integers &nodes, int64_t row);
  }];
}

def Fhe_GatherOp : Fhe_Op<"gather", "$input `indices` $indices"> {
  let summary = "Element e is input[indices[e]]";
  let description = [{
    Slices, transposes and broadcasts are all gathers.

    ```mlir
    %0 = fhe.gather %x indices dense<[2, 0]> : tensor<2xsi32>
        : (!fhe.int<3>) -> !fhe.int<2>
    ```
  }];
  let arguments = (ins Fhe_Int:$input, Fhe_Integers:$indices);
}

def Fhe_ConcatOp : Fhe_Op<"concat", "$inputs"> {
  let summary = "The inputs, one after another";
  let description = [{
    ```mlir
    %0 = fhe.concat %a, %b : (!fhe.int<3>, !fhe.int<1>) -> !fhe.int<4>
    ```
  }];
  let arguments = (ins Variadic<Fhe_Int>:$inputs);
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

def Fhe_CarriedOp : Fhe_Op<"carried", [{
    $initial `loop` $loop `slot` $slot `turns` $turns (`clear` $clear^)?
    ` ` `[` custom<Bound>($low) `,` custom<Bound>($high) `]`}],
    [Fhe_Elementwise]> {
  let summary = "A value at the start of each turn of a loop";
  let description = [{
    It is `initial` in the first turn, and then the value that `fhe.loop` pairs
    it with. Its range is a fact in every turn, and after the last. `clear` says
    that the server knows it, and `slot` tells a loop's values apart.

    A loop has no region: its body is the ops that depend on its carried values,
    other than through `fhe.loop`. So every rewrite applies inside it, and what
    is the same in all turns is computed once. Loops do not nest, and run in the
    order of their numbers.

    ```mlir
    // for _ in range(1000): x = (x + k) % 256
    %0 = fhe.carried %x loop 0 slot 0 turns 1000 [0, 255]
        : (!fhe.int<1>) -> !fhe.int<1>
    %1 = fhe.add %0, %k : (!fhe.int<1>, !fhe.int<1>) -> !fhe.int<1>
    %2 = fhe.unpack %1 shift 0 width 8 : (!fhe.int<1>) -> !fhe.int<1>
    %3 = fhe.loop %0, %2 : (!fhe.int<1>, !fhe.int<1>) -> !fhe.int<1>
    %4 = fhe.after_loop %3, %0 : (!fhe.int<1>, !fhe.int<1>) -> !fhe.int<1>
    ```
  }];
  let arguments = (ins Fhe_Int:$initial, I32Attr:$loop, I32Attr:$slot,
                       I32Attr:$turns, UnitAttr:$clear, Fhe_Bound:$low,
                       Fhe_Bound:$high);
}

def Fhe_LoopOp : Fhe_Op<"loop", "$values"> {
  let summary = "Ends a turn";
  let description = [{
    The first half of its operands are the loop's carried values, and the second
    half what they become. Only `fhe.after_loop` may read its result.
  }];
  let arguments = (ins Variadic<Fhe_Int>:$values);
}

def Fhe_AfterLoopOp : Fhe_Op<"after_loop", "$loop `,` $carried"> {
  let summary = "A carried value after the last turn";
  let arguments = (ins Fhe_Int:$loop, Fhe_Int:$carried);
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

def Fhe_ParameterOp : Fhe_Op<"parameter", [{
    `routine` $routine `slot` $slot (`clear` $clear^)?
    ` ` `[` custom<Bound>($low) `,` custom<Bound>($high) `]`}]> {
  let summary = "An argument of a routine, in any of its calls";
  let description = [{
    Its range is a fact in every call. `clear` says that the server knows it,
    and `slot` tells a routine's parameters apart.

    Like a loop, a routine has no region: its body is the ops that depend on its
    parameters, other than through `fhe.routine`. It may read values that are
    outside all loops, and has no loop or call itself.

    ```mlir
    // f(f(x)), where f(x) = x * k
    %0 = fhe.parameter routine 0 slot 0 [0, 255] : () -> !fhe.int<1>
    %1 = fhe.mul %0, %k : (!fhe.int<1>, !fhe.int<1>) -> !fhe.int<1>
    %f = fhe.routine %0, %1 parameters 1
        : (!fhe.int<1>, !fhe.int<1>) -> !fhe.int<1>
    %2 = fhe.call %f, %x : (!fhe.int<1>, !fhe.int<1>) -> !fhe.int<1>
    %3 = fhe.returned %2 place 0 : (!fhe.int<1>) -> !fhe.int<1>
    %4 = fhe.call %f, %3 : (!fhe.int<1>, !fhe.int<1>) -> !fhe.int<1>
    %5 = fhe.returned %4 place 0 : (!fhe.int<1>) -> !fhe.int<1>
    ```
  }];
  let arguments = (ins I32Attr:$routine, I32Attr:$slot, UnitAttr:$clear,
                       Fhe_Bound:$low, Fhe_Bound:$high);
}

def Fhe_RoutineOp : Fhe_Op<"routine", "$values `parameters` $parameter_count"> {
  let summary = "Ends a routine";
  let description = [{
    Its operands are its parameters, and then what it returns. Only `fhe.call`
    may read its result.
  }];
  let arguments = (ins Variadic<Fhe_Int>:$values, I32Attr:$parameter_count);
  let extraClassDeclaration = [{
    ::mlir::ValueRange getParameters() {
      return getValues().take_front(getParameterCount());
    }
    ::mlir::ValueRange getReturned() {
      return getValues().drop_front(getParameterCount());
    }
  }];
}

def Fhe_CallOp : Fhe_Op<"call", "$routine `,` $inputs"> {
  let summary = "Runs a routine";
  let description = "Only `fhe.returned` may read its result.";
  let arguments = (ins Fhe_Int:$routine, Variadic<Fhe_Int>:$inputs);
}

def Fhe_ReturnedOp : Fhe_Op<"returned", "$call `place` $place"> {
  let summary = "One of the values that a call returns";
  let arguments = (ins Fhe_Int:$call, I32Attr:$place);
  let extraClassDeclaration = [{
    /// The value in the routine's body.
    ::mlir::Value getOrigin();
  }];
}

//===----------------------------------------------------------------------===//
// Facts and guards
//===----------------------------------------------------------------------===//

defvar boundsSyntax =
    "$input ` ` `[` custom<Bound>($low) `,` custom<Bound>($high) `]`";

def Fhe_AssumeOp : Fhe_Op<"assume", boundsSyntax, [Fhe_Elementwise]> {
  let summary = "The identity, with a range that is a fact";
  let description = [{
    The fact holds for all arguments, whichever branches are taken.

    ```mlir
    %0 = fhe.assume %x [0, 9] : (!fhe.int<1>) -> !fhe.int<1>
    ```
  }];
  let arguments = (ins Fhe_Int:$input, Fhe_Bound:$low, Fhe_Bound:$high);
}

def Fhe_NarrowOp : Fhe_Op<"narrow", boundsSyntax, [Fhe_Elementwise]> {
  let summary = "The input where it is in range, else some value in range";
  let description = [{
    Stands inside a branch whose condition implies the range; `?` leaves an end
    open. A range that misses the input's marks a branch that is never taken,
    and nothing computed from the result is refused.

    ```mlir
    %0 = fhe.narrow %x [?, 4] : (!fhe.int<1>) -> !fhe.int<1>
    ```
  }];
  let arguments = (ins Fhe_Int:$input, OptionalAttr<Fhe_Bound>:$low,
                       OptionalAttr<Fhe_Bound>:$high);
}

def Fhe_NonzeroOp : Fhe_Op<"nonzero", "$input", [Fhe_Elementwise]> {
  let summary = "The input where it is not 0, else some value that is not";
  let description = [{
    ```mlir
    %0 = fhe.nonzero %x : (!fhe.int<1>) -> !fhe.int<1>
    ```
  }];
  let arguments = (ins Fhe_Int:$input);
  let hasVerifier = 0;
}

def Fhe_SettleOp : Fhe_Op<"settle", "$input", [Fhe_Elementwise]> {
  let summary = "The identity, once no guard is open";
  let description = [{
    Wraps each merged value on leaving the outermost branch. The value is then
    Python's own, so the range proven for it under guards is a fact.

    ```mlir
    %0 = fhe.settle %x : (!fhe.int<1>) -> !fhe.int<1>
    ```
  }];
  let arguments = (ins Fhe_Int:$input);
  let hasVerifier = 0;
}

#endif // LUTSMITH_DIALECTS_FHE
