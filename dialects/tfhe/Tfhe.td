#ifndef LUTSMITH_DIALECTS_TFHE
#define LUTSMITH_DIALECTS_TFHE

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Tfhe_Dialect : Dialect {
  let name = "tfhe";
  let cppNamespace = "::lutsmith::tfhe";
  let summary = "How a program computes: ciphertexts, keys and the runtime's ops";
  let description = [{
    A value holds one ciphertext in each lane. Each op is one operation of the
    runtime, and schema/program.fbs defines what it computes. No op
    depends on the parameters, so the same module can be priced under any.

    One ring key serves the whole module, so types need not name a key: only
    bootstraps pass through another.

    A function has a ciphertext argument for each limb of each port in its
    `tfhe.arguments`, and returns one for each limb in its `tfhe.results`.
    `--schedule` gives each op a `tfhe.step`.
  }];
  let useDefaultTypePrinterParser = 1;
  let useDefaultAttributePrinterParser = 1;
}

//===----------------------------------------------------------------------===//
// Types and attributes
//===----------------------------------------------------------------------===//

class Tfhe_Type<string name, string typeMnemonic, string meaning>
    : TypeDef<Tfhe_Dialect, name> {
  let mnemonic = typeMnemonic;
  let summary = meaning;
  let parameters = (ins "uint32_t":$lanes);
  let assemblyFormat = "`<` $lanes `>`";
}

def Tfhe_Plain : Tfhe_Type<"Plain", "plain", "phases that the server knows">;
def Tfhe_Lwe : Tfhe_Type<"Lwe", "lwe", "LWE ciphertexts">;
def Tfhe_Glwe : Tfhe_Type<"Glwe", "glwe", "GLWE ciphertexts">;
def Tfhe_Ggsw : Tfhe_Type<"Ggsw", "ggsw", "selectors">;
def Tfhe_Phases : AnyTypeOf<[Tfhe_Plain, Tfhe_Lwe]>;

def Tfhe_Limb : AttrDef<Tfhe_Dialect, "Limb"> {
  let mnemonic = "limb";
  let summary = "one ciphertext of a port";
  let parameters = (ins "uint32_t":$shift, "uint32_t":$width,
                        "uint32_t":$precision);
  let assemblyFormat = "`<` struct(params) `>`";
}

def Tfhe_Port : AttrDef<Tfhe_Dialect, "Port"> {
  let mnemonic = "port";
  let summary = "an argument or a result, as the user sees it";
  let description = [{
    `user` has the `fhe.name`, `fhe.shape`, `fhe.kind`, `fhe.fraction_bits` and
    `fhe.clear` that the fhe function gave it. Wide integers are decimal text.
  }];
  let parameters = (ins "::mlir::DictionaryAttr":$user,
                        StringRefParameter<>:$low, StringRefParameter<>:$high,
                        "::mlir::ArrayAttr":$limbs,
                        DefaultValuedParameter<"::mlir::StringAttr",
                                               "::mlir::StringAttr()">:$offset,
                        DefaultValuedParameter<"uint32_t", "0">:$wrapBits);
  let assemblyFormat = "`<` struct(params) `>`";
}

//===----------------------------------------------------------------------===//
// Keys
//===----------------------------------------------------------------------===//

def Tfhe_RingKeyOp : Op<Tfhe_Dialect, "ring_key"> {
  let summary = "The GLWE key, and the keys that act on it";
  let description = [{
    A module has one. Its attributes are the fields of `Parameters` in
    schema/parameters.fbs, without the small keys. The planner sets the
    boundary's digits, if the program is composable, and `--select-parameters`
    sets the rest.

    ```mlir
    tfhe.ring_key {glwe_dimension = 1, polynomial_size = 2048}
    ```
  }];
  let assemblyFormat = "attr-dict";
}

def Tfhe_SmallKeyOp : Op<Tfhe_Dialect, "small_key", [Symbol]> {
  let summary = "A short LWE key, with its key switch and its bootstrap key";
  let description = [{
    Its attributes are the fields of `SmallKey` in schema/parameters.fbs.

    ```mlir
    tfhe.small_key @key0 {dimension = 840, key_switch = {base_log = 3, levels = 5},
                          rotation = {base_log = 23, levels = 1}}
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name);
  let assemblyFormat = "$sym_name attr-dict";
}

//===----------------------------------------------------------------------===//
// Operations
//===----------------------------------------------------------------------===//

// Each op's file in ops/ defines these, by its runtime operation's rules.
def Tfhe_RuntimeOp : OpInterface<"RuntimeOp"> {
  let cppNamespace = "::lutsmith::tfhe";
  let methods = [
    InterfaceMethod<"What it does, and which keys it needs",
                    "::lutsmith::ops::Work", "work", (ins "const Keys &":$keys)>,
    InterfaceMethod<"Defines the noise of its results", "void", "propagateNoise",
                    (ins "::lutsmith::noise::Propagation &":$noise)>,
    InterfaceMethod<"Stores it in a program", "void", "write",
                    (ins "ActionWriter &":$writer)>
  ];
}

class Tfhe_Op<string mnemonic, string syntax, list<Trait> traits = []>
    : Op<Tfhe_Dialect, mnemonic,
         [Pure, DeclareOpInterfaceMethods<Tfhe_RuntimeOp>] # traits> {
  let assemblyFormat =
      syntax # " attr-dict `:` functional-type(operands, results)";
  let hasVerifier = 1;
}

// It rotates by its first operand, under the small key `key`.
class Tfhe_RotatingOp<string mnemonic, string syntax>
    : Tfhe_Op<mnemonic, syntax,
              [DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let extraClassDefinition = [{
    ::mlir::LogicalResult
    $cppClass::verifySymbolUses(::mlir::SymbolTableCollection &symbols) {
      return verifyKey(*this, getKeyAttr(), symbols);
    }
  }];
}

// For each result, its taps as (box, slot, weight).
def Tfhe_Taps : TypedArrayAttrBase<DenseI64ArrayAttr, "lists of taps">;
// For each operand, the lanes that are read; empty for all of them in order.
def Tfhe_Views : TypedArrayAttrBase<DenseI32ArrayAttr, "lists of lanes">;

def Tfhe_CombineOp : Tfhe_Op<"combine",
    "`(` $inputs `)` `weights` $weights `bias` $bias"> {
  let summary = "A weighted sum, lane by lane";
  let description = [{
    ```mlir
    %0 = tfhe.combine(%a, %b) weights [4, 1] bias [0]
        : (!tfhe.lwe<8>, !tfhe.lwe<8>) -> !tfhe.lwe<8>
    ```
  }];
  let arguments = (ins Variadic<Tfhe_Phases>:$inputs, DenseI64ArrayAttr:$weights,
                       DenseI64ArrayAttr:$bias);
  let results = (outs Tfhe_Phases:$result);
  let hasCanonicalizeMethod = 1;
}

def Tfhe_MapOp : Tfhe_Op<"map",
    "$inputs (`starts` $starts^)? `columns` $columns `weights` $weights"> {
  let summary = "A sparse matrix times the concatenated inputs";
  let description = [{
    With `packed`, the input is an argument that the client encrypts as
    polynomials, and each row is a product of polynomials. Only such maps may
    read that argument.

    ```mlir
    %0 = tfhe.map %a starts [0, 2] columns [0, 1] weights [1, -1]
        : (!tfhe.lwe<2>) -> !tfhe.lwe<1>
    ```
  }];
  let arguments = (ins Variadic<Tfhe_Phases>:$inputs,
                       OptionalAttr<DenseI32ArrayAttr>:$starts,
                       DenseI32ArrayAttr:$columns, DenseI64ArrayAttr:$weights,
                       UnitAttr:$packed);
  let results = (outs Tfhe_Phases:$result);
  let hasCanonicalizeMethod = 1;
}

def Tfhe_ScaleOp : Tfhe_Op<"scale", "$input `by` $factor"> {
  let summary = "The product by a message that the server knows";
  let description = [{
    The factor's message lies in [`low`, `high`], whose worst case the noise
    analysis takes.

    ```mlir
    %0 = tfhe.scale %a by %w {precision = 4 : i32, low = -8, high = 7}
        : (!tfhe.lwe<3>, !tfhe.plain<3>) -> !tfhe.lwe<3>
    ```
  }];
  let arguments = (ins Tfhe_Phases:$input, Tfhe_Plain:$factor,
                       I32Attr:$precision, I64Attr:$low, I64Attr:$high);
  let results = (outs Tfhe_Phases:$result);
}

def Tfhe_BootstrapOp : Tfhe_RotatingOp<"bootstrap", [{
    $input (`through` $key^)? (`table` $encrypted_table^)?
    `precision` $precision (`tables` $tables^)? `taps` $taps}]> {
  let summary = "Key switch, blind rotation and extraction";
  let description = [{
    `extension` bounds log2 of the ring's extension, and `--select-parameters`
    narrows it to one value. `table_of_lane` picks from `tables`, or from the
    lanes of the encrypted table. A plain input needs no key. With `sanitizes`,
    the distribution of the one result depends on its message alone.

    ```mlir
    %0 = tfhe.bootstrap %a through @key0 precision 2
        tables [0, 4611686018427387904] taps [array<i64: 0, 0, 1>]
        : (!tfhe.lwe<1>) -> !tfhe.lwe<1>
    ```
  }];
  let arguments = (ins Tfhe_Phases:$input, Optional<Tfhe_Glwe>:$encrypted_table,
                       OptionalAttr<FlatSymbolRefAttr>:$key, I32Attr:$precision,
                       DefaultValuedOptionalAttr<I32Attr, "0">:$interleave_log,
                       OptionalAttr<DenseI32ArrayAttr>:$extension,
                       OptionalAttr<DenseI64ArrayAttr>:$tables,
                       OptionalAttr<DenseI32ArrayAttr>:$table_of_lane,
                       Tfhe_Taps:$taps, UnitAttr:$approximate,
                       UnitAttr:$sanitizes);
  let results = (outs Variadic<Tfhe_Phases>:$results);
}

def Tfhe_CircuitBootstrapOp : Tfhe_RotatingOp<"circuit_bootstrap",
    "$input `through` $key `precision` $precision `taps` $taps"> {
  let summary = "Selectors, all from one blind rotation";
  let description = [{
    ```mlir
    %0 = tfhe.circuit_bootstrap %a through @key0 precision 1
        taps [array<i64: 0, 0, -1>] : (!tfhe.lwe<1>) -> !tfhe.ggsw<1>
    ```
  }];
  let arguments = (ins Tfhe_Lwe:$input, FlatSymbolRefAttr:$key,
                       I32Attr:$precision, Tfhe_Taps:$taps);
  let results = (outs Variadic<Tfhe_Ggsw>:$results);
}

def Tfhe_SharedBootstrapOp : Tfhe_RotatingOp<"shared_bootstrap",
    "$input `through` $key `precision` $precision `tables` `(` $tables `)`"> {
  let summary = "One input looked up in several encrypted tables";
  let description = [{
    With `by_ggsw`, a GGSW is rotated and multiplies each table. Else the key is
    unfolded, and the tables share its combined GGSWs. `views` has the tables'
    lanes.

    ```mlir
    %0:2 = tfhe.shared_bootstrap %a through @key0 precision 2 tables (%s, %t)
        {by_ggsw, views = [array<i32>, array<i32>]}
        : (!tfhe.lwe<1>, !tfhe.glwe<1>, !tfhe.glwe<1>) -> (!tfhe.lwe<1>, !tfhe.lwe<1>)
    ```
  }];
  let arguments = (ins Tfhe_Lwe:$input, Variadic<Tfhe_Glwe>:$tables,
                       FlatSymbolRefAttr:$key, I32Attr:$precision,
                       Tfhe_Views:$views, UnitAttr:$by_ggsw);
  let results = (outs Variadic<Tfhe_Lwe>:$results);
}

def Tfhe_TensorProductOp : Tfhe_Op<"tensor_product",
    "$left `,` $right `precision` $precision"> {
  let summary = "The product of two messages, with no rotation";
  let description = [{
    ```mlir
    %0 = tfhe.tensor_product %a, %b precision 6
        : (!tfhe.lwe<1>, !tfhe.lwe<1>) -> !tfhe.lwe<1>
    ```
  }];
  let arguments = (ins Tfhe_Lwe:$left, Tfhe_Lwe:$right, I32Attr:$precision);
  let results = (outs Tfhe_Lwe:$result);
}

def Tfhe_ClearSelectorOp : Tfhe_Op<"clear_selector",
    "$input `precision` $precision `true_for` $true_for"> {
  let summary = "A selector of a bit that the server knows";
  let description = [{
    It is bit m of `true_for`, where m is the input's message.

    ```mlir
    %0 = tfhe.clear_selector %a precision 2 true_for 12
        : (!tfhe.plain<1>) -> !tfhe.ggsw<1>
    ```
  }];
  let arguments = (ins Tfhe_Plain:$input, I32Attr:$precision, I32Attr:$true_for);
  let results = (outs Tfhe_Ggsw:$result);
}

def Tfhe_SelectorSumOp : Tfhe_Op<"selector_sum", "$terms"> {
  let summary = "The XOR of selectors, as their sum with alternating signs";
  let description = [{
    Only a network of precision 1 with no leaves may read it, since the sum is
    right only modulo 2. `views` has the terms' lanes.

    ```mlir
    %0 = tfhe.selector_sum %s, %t {views = [array<i32>, array<i32>]}
        : (!tfhe.ggsw<1>, !tfhe.ggsw<1>) -> !tfhe.ggsw<1>
    ```
  }];
  let arguments = (ins Variadic<Tfhe_Ggsw>:$terms, Tfhe_Views:$views);
  let results = (outs Tfhe_Ggsw:$result);
}

def Tfhe_PackOp : Tfhe_Op<"pack",
    "$inputs `count_log` $count_log (`columns` $columns^)?"> {
  let summary = "LWE ciphertexts as the coefficients of a polynomial";
  let description = [{
    ```mlir
    %0 = tfhe.pack %a, %b count_log 1 {fill}
        : (!tfhe.lwe<1>, !tfhe.lwe<1>) -> !tfhe.glwe<1>
    ```
  }];
  let arguments = (ins Variadic<Tfhe_Lwe>:$inputs, I32Attr:$count_log,
                       OptionalAttr<DenseI32ArrayAttr>:$columns, UnitAttr:$fill);
  let results = (outs Tfhe_Glwe:$result);
}

def Tfhe_NetworkOp : Tfhe_Op<"network",
    "`(` $selectors `)` (`leaves` `(` $leaves^ `)`)?",
    [AttrSizedOperandSegments]> {
  let summary = "A decision diagram of CMuxes";
  let description = [{
    An edge is five integers: node, rotation, position, begin and length. A CMux
    is a selector and two edges; a readout is an edge and a position. `views` has
    the selectors' lanes, then the leaves'. With one slot, a leaf may be an LWE
    ciphertext.

    ```mlir
    %0 = tfhe.network(%s) {views = [array<i32>], slots = 1 : i32,
        precision = 1 : i32, values = array<i16: 0, 1>,
        cmuxes = array<i32: 0, -1, 0, 0, 0, 1, -1, 0, 0, 1, 1>,
        readouts = array<i32: 0, 0, 0, 0, 0, 0>} : (!tfhe.ggsw<1>) -> !tfhe.lwe<1>
    ```
  }];
  let arguments = (ins Variadic<Tfhe_Ggsw>:$selectors,
                       Variadic<AnyTypeOf<[Tfhe_Glwe, Tfhe_Lwe]>>:$leaves, Tfhe_Views:$views,
                       I32Attr:$slots, DenseI32ArrayAttr:$cmuxes,
                       DenseI32ArrayAttr:$readouts, I32Attr:$precision,
                       DenseI16ArrayAttr:$values,
                       OptionalAttr<DenseI32ArrayAttr>:$begin_of_lane);
  let results = (outs Variadic<Tfhe_Lwe>:$results);
  let extraClassDeclaration = [{
    static constexpr size_t edgeSize = 5, cmuxSize = 1 + 2 * edgeSize,
                            readoutSize = edgeSize + 1;
    size_t getCmuxCount() { return getCmuxes().size() / cmuxSize; }
  }];
}

def Tfhe_TakeOp : Tfhe_Op<"take", "$input `at` $index"> {
  let summary = "The lanes at an index that the server knows";
  let description = [{
    The input is rows of `size` lanes. A lane reads its entry of `rows`, at
    `low` plus the index's message, clamped to the row.

    ```mlir
    %0 = tfhe.take %a at %i
        {precision = 3 : i32, low = 0 : i32, size = 8 : i32, rows = array<i32: 0>}
        : (!tfhe.lwe<8>, !tfhe.plain<1>) -> !tfhe.lwe<1>
    ```
  }];
  let arguments = (ins Tfhe_Phases:$input, Tfhe_Plain:$index,
                       I32Attr:$precision, I32Attr:$low, I32Attr:$size,
                       DenseI32ArrayAttr:$rows);
  let results = (outs Tfhe_Phases:$result);
}

def Tfhe_CarriedOp : Tfhe_Op<"carried", "$initial"> {
  let summary = "A value at the start of each turn of a loop";
  let description = [{
    It is `initial` in the first turn, and then what its `tfhe.next_turn` was
    given. The loop's body is the ops in between. A function's loops run in the
    order of their numbers.

    ```mlir
    %0 = tfhe.carried %a {loop = 0 : i32, turns = 1000 : i32}
        : (!tfhe.lwe<1>) -> !tfhe.lwe<1>
    %1 = tfhe.next_turn %0, %b : (!tfhe.lwe<1>, !tfhe.lwe<1>) -> !tfhe.lwe<1>
    ```
  }];
  let arguments = (ins Tfhe_Phases:$initial, I32Attr:$loop, I32Attr:$turns);
  let results = (outs Tfhe_Phases:$result);
  let extraClassDeclaration = "NextTurnOp getNextTurn();";
}

// It is not pure, since the next turn reads it even if no op does.
def Tfhe_NextTurnOp
    : Op<Tfhe_Dialect, "next_turn", [DeclareOpInterfaceMethods<Tfhe_RuntimeOp>]> {
  let summary = "Hands a value to the next turn, and gives that of the last";
  let description = [{
    The noise of `value` must not depend on that of any carried value, so there
    is a rotation between them. `tfhe.carried` has an example.
  }];
  let arguments = (ins Tfhe_Phases:$carried, Tfhe_Phases:$value);
  let results = (outs Tfhe_Phases:$result);
  let assemblyFormat =
      "$carried `,` $value attr-dict `:` functional-type(operands, results)";
  let hasVerifier = 1;
}

// A routine's two ends are not pure, since its calls read them and no op does.
class Tfhe_RoutineEndOp<string mnemonic, string syntax>
    : Op<Tfhe_Dialect, mnemonic, [DeclareOpInterfaceMethods<Tfhe_RuntimeOp>]> {
  let results = (outs Tfhe_Phases:$result);
  let assemblyFormat =
      syntax # " attr-dict `:` functional-type(operands, results)";
}

def Tfhe_ParameterOp : Tfhe_RoutineEndOp<"parameter", ""> {
  let summary = "An argument of a routine, in any of its calls";
  let description = [{
    The routine's body is its yields, and the ops that depend on its parameters.
    A call lists its arguments and its results in the order of their slots.

    ```mlir
    %0 = tfhe.parameter {routine = 0 : i32, slot = 0 : i32} : () -> !tfhe.lwe<1>
    %1 = tfhe.yield %a {routine = 0 : i32, slot = 0 : i32}
        : (!tfhe.lwe<1>) -> !tfhe.lwe<1>
    %2 = tfhe.call(%x) {routine = 0 : i32} : (!tfhe.lwe<1>) -> !tfhe.lwe<1>
    ```
  }];
  let arguments = (ins I32Attr:$routine, I32Attr:$slot);
}

def Tfhe_YieldOp : Tfhe_RoutineEndOp<"yield", "$value"> {
  let summary = "Copies a value, for a routine to return";
  let description = "No op reads the copy. `tfhe.parameter` has an example.";
  let arguments = (ins Tfhe_Phases:$value, I32Attr:$routine, I32Attr:$slot);
  let hasVerifier = 1;
}

def Tfhe_CallOp : Tfhe_Op<"call", "`(` $inputs `)`"> {
  let summary = "Runs a routine";
  let description = [{
    The calls of one step run side by side. `tfhe.parameter` has an example.
  }];
  let arguments = (ins Variadic<Tfhe_Phases>:$inputs, I32Attr:$routine);
  let results = (outs Variadic<Tfhe_Phases>:$outputs);
  let hasVerifier = 0;
}

#endif // LUTSMITH_DIALECTS_TFHE
