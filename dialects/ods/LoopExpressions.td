// Values, places, and their parts. Whatever touches memory has unknown effects, so that no upstream
// pass moves, merges or drops it.

class Loop_ValueOp<string mnemonic, string text, list<Trait> traits = [NoMemoryEffect]>
    : Loop_Op<mnemonic, text, traits> {
  let results = (outs Loop_Value:$result);
}

class Loop_PlaceOp<string mnemonic, string text> : Loop_Op<mnemonic, text, [NoMemoryEffect]> {
  let results = (outs Loop_Place:$result);
}

class Loop_PartOp<string mnemonic, string text, list<Trait> traits = []> : Loop_Op<mnemonic, text, traits> {
  let results = (outs Loop_Part:$result);
}

def Loop_Operator : Keyword<[
  "add", "sub", "mul", "div", "rem", "pow", "min", "max", "lt", "le", "gt", "ge", "eq", "ne", "and",
  "or", "eqv", "neqv", "bit_and", "bit_or", "bit_xor", "shl", "shr", "concat", "comma"]>;

def Loop_YieldOp : Loop_Op<"yield", "Hands a region's results to its operation", [Terminator]> {
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "$values attr-dict `:` type($values)";
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

def Loop_IntOp : Loop_ValueOp<"int", "An integer, a truth value or a null pointer"> {
  let arguments = (ins I64Attr:$value);
  let assemblyFormat = "$value attr-dict `:` type($result)";
}

class Loop_TextOp<string mnemonic, string text> : Loop_ValueOp<mnemonic, text> {
  let arguments = (ins StrAttr:$text);
  let assemblyFormat = "$text attr-dict `:` type($result)";
}
def Loop_LiteralOp : Loop_TextOp<"literal", "Any other constant, spelled in the procedure's language">;
def Loop_StringOp : Loop_TextOp<"string", "A string made by pcc, free of any language's quoting">;

def Loop_NamedOp : Loop_ValueOp<"named", "A value that is printed by a name"> {
  let description = "A named constant, an enumerator, `sizeof`, a macro or a statement function's call.";
  let arguments = (ins StrAttr:$text, Loop_Value:$value);
  let assemblyFormat = "$text `=` $value attr-dict `:` custom<Signature>(type($result), type($value))";
}

class Loop_OfPlaceOp<string mnemonic, string text, list<Trait> traits>
    : Loop_ValueOp<mnemonic, text, traits> {
  let arguments = (ins Loop_Place:$place);
  let assemblyFormat = "$place attr-dict `:` type($result)";
}
def Loop_LoadOp : Loop_OfPlaceOp<"load", "Reads a place", []>;
def Loop_AddressOp : Loop_OfPlaceOp<"address", "The address of a place", [NoMemoryEffect]>;

def Loop_ProcedureOp : Loop_ValueOp<"procedure", "A procedure used as a value"> {
  let arguments = (ins FlatSymbolRefAttr:$id, OptionalAttr<StrAttr>:$name);
  let assemblyFormat = "$id (`as` $name^)? attr-dict `:` type($result)";
}

def Loop_UnaryOp : Loop_ValueOp<"unary", "An operator with one operand"> {
  let arguments = (ins Keyword<["plus", "neg", "not", "bit_not"]>:$op, Loop_Value:$value);
  let assemblyFormat = [{
    custom<Keyword>($op) $value attr-dict `:` custom<Signature>(type($result), type($value))
  }];
}

def Loop_BinaryOp : Loop_ValueOp<"binary", "An operator with two operands"> {
  let description = [{
    On arrays it applies to each element. On a pointer, `add` and `sub` count in elements. The right
    operand of `and` and `or` may go unevaluated. One type is written if all three agree.

    ```mlir
    %2 = loop.binary add %0, %1 : f64
    %3 = loop.binary lt %0, %1 : (f64, f64) -> !loop.logical<4>
    ```
  }];
  let arguments = (ins Loop_Operator:$op, Loop_Value:$left, Loop_Value:$right);
  let assemblyFormat = [{
    custom<Keyword>($op) $left `,` $right attr-dict `:`
    custom<Signature>(type($result), type($left), type($right))
  }];
}

def Loop_SelectOp : Loop_ValueOp<"select", "C's conditional, which evaluates one arm"> {
  let arguments = (ins Loop_Value:$condition, Loop_Value:$then, Loop_Value:$otherwise);
  let assemblyFormat = [{
    $condition `,` $then `,` $otherwise attr-dict `:`
    custom<Signature>(type($result), type($condition), type($then), type($otherwise))
  }];
}

def Loop_ConvertOp : Loop_ValueOp<"convert", "A conversion to another type"> {
  let description = "`cast` is the type's name in an explicit C cast.";
  let arguments = (ins Loop_Value:$value, OptionalAttr<StrAttr>:$cast);
  let assemblyFormat = "$value (`cast` $cast^)? attr-dict `:` type($value) `to` type($result)";
}

def Loop_ParenOp : Loop_ValueOp<"paren", "Parentheses, which fix the order of evaluation"> {
  let arguments = (ins Loop_Value:$value);
  let assemblyFormat = "$value attr-dict `:` custom<Signature>(type($result), type($value))";
}

class Loop_CallLikeOp<string mnemonic, string text, dag callee, string syntax>
    : Loop_ValueOp<mnemonic, text, []> {
  let description = "An argument is a value, a place that is passed by reference, or a `loop.arg`.";
  let arguments = !con(callee, (ins Variadic<AnyType>:$args));
  let assemblyFormat = syntax # " `(` $args `)` attr-dict `:` functional-type(operands, results)";
}
def Loop_CallOp : Loop_CallLikeOp<"call", "Calls a procedure, which may have no source",
    (ins FlatSymbolRefAttr:$callee, OptionalAttr<StrAttr>:$name), "$callee (`as` $name^)?">;
def Loop_CallIndirectOp : Loop_CallLikeOp<"call_indirect", "Calls through a pointer or a dummy procedure",
    (ins Loop_Value:$callee), "$callee">;
def Loop_CallRuntimeOp : Loop_CallLikeOp<"call_runtime", "Calls pcc's runtime library",
    (ins StrAttr:$callee), "$callee">;
def Loop_IntrinsicOp : Loop_CallLikeOp<"intrinsic", "A Fortran intrinsic function without side effects",
    (ins StrAttr:$name, UnitAttr:$elemental), "(`elemental` $elemental^)? $name">;

def Loop_ArgOp : Loop_PartOp<"arg", "An argument that has a keyword or is out of order"> {
  let description = "`position` is the index of the parameter that it is bound to.";
  let arguments = (ins I64Attr:$position, OptionalAttr<StrAttr>:$keyword, Loop_Operand:$value);
  let assemblyFormat = "$position (`as` $keyword^)? `=` $value attr-dict `:` type($value)";
}

def Loop_InquireOp : Loop_ValueOp<"inquire", "A property of an array or pointer", []> {
  let description = [{
    The property is `"bytes"`, `"exists"`, or one of `lower`, `upper`, `extent` and `stride` with a
    dimension counted from 0: `%1 = loop.inquire {extent = 0} of %0 : i64`.
  }];
  let arguments = (ins AnyAttr:$property, Loop_Place:$place);
  let assemblyFormat = "custom<Data>($property) `of` $place attr-dict `:` type($result)";
}

def Loop_StoreOp : Loop_Op<"store", "Writes a place"> {
  let description = [{
    `with` makes it a compound assignment. In a C expression it has a result: the new value, or with
    `postfix` the old one.

    ```mlir
    loop.store %1 to %0 : f64
    %2 = loop.store %one to %i with add postfix : i32 -> i32
    ```
  }];
  let arguments = (ins Loop_Place:$target, Loop_Value:$value, OptionalAttr<Loop_Operator>:$op,
                       UnitAttr:$postfix);
  let results = (outs Optional<Loop_Value>:$result);
  let assemblyFormat = [{
    $value `to` $target (`with` custom<Keyword>($op)^)? (`postfix` $postfix^)? attr-dict
    `:` type($value) (`->` type($result)^)?
  }];
}

def Loop_OpaqueOp : Loop_RegionOp<"opaque", "Code that is not modelled, with a bound on what it can do"> {
  let description = [{
    It is a statement, or with a result an expression. `what` says what it is, for the report, and
    `text` can stand in its place. It may read, write and call what it lists and whatever that
    reaches, and evaluates the values that `parts` yields any number of times.
  }];
  let arguments = (ins StrAttr:$what, StrAttr:$text, OptionalAttr<FlatSymbolRefArrayAttr>:$reads,
                       OptionalAttr<FlatSymbolRefArrayAttr>:$writes,
                       OptionalAttr<FlatSymbolRefArrayAttr>:$calls, UnitAttr:$calls_indirectly,
                       UnitAttr:$io, UnitAttr:$jumps);
  let regions = (region OptionalComputation:$parts);
  let results = (outs Optional<Loop_Value>:$result);
  let assemblyFormat = [{
    $what `text` $text (`reads` $reads^)? (`writes` $writes^)? (`calls` $calls^)?
    (`calls_indirectly` $calls_indirectly^)? (`io` $io^)? (`jumps` $jumps^)? (`parts` $parts^)?
    attr-dict (`:` type($result)^)?
  }];
}

//===----------------------------------------------------------------------===//
// Places
//===----------------------------------------------------------------------===//

def Loop_RefOp : Loop_PlaceOp<"ref", "A variable"> {
  let description = "The type is written only if it is not the declared one.";
  let arguments = (ins FlatSymbolRefAttr:$var, OptionalAttr<TypeAttr>:$type);
  let assemblyFormat = "$var attr-dict (`:` $type^)?";
}

def Loop_IndexOp : Loop_PlaceOp<"index", "An element or section of an array"> {
  let description = "It has one subscript for each dimension: an index, a vector of them or a `loop.range`.";
  let arguments = (ins Loop_Place:$base, Variadic<AnyType>:$subscripts, TypeAttr:$type);
  let assemblyFormat = "$base `[` $subscripts `:` type($subscripts) `]` attr-dict `:` $type";
}

def Loop_RangeOp : Loop_PartOp<"range", "The bounds of a section, a substring or a dimension",
                               [AttrSizedOperandSegments]> {
  let arguments = (ins Optional<Loop_Value>:$first, Optional<Loop_Value>:$last, Optional<Loop_Value>:$step);
  let assemblyFormat = [{
    (`from` $first^ `:` type($first))? (`to` $last^ `:` type($last))? (`step` $step^ `:` type($step))?
    attr-dict
  }];
}

def Loop_MemberOp : Loop_PlaceOp<"member", "A member of a record, or a part of a complex number"> {
  let arguments = (ins Loop_Place:$base, StrAttr:$name, TypeAttr:$type);
  let assemblyFormat = "$name `of` $base attr-dict `:` $type";
}

def Loop_DerefOp : Loop_PlaceOp<"deref", "What a pointer or an allocatable points at"> {
  let description = "C's `p[i]` has an index: `%2 = loop.deref %p[%i : i32] : !loop.ptr<f64> -> f64`.";
  let arguments = (ins Loop_Value:$pointer, Optional<Loop_Value>:$index, TypeAttr:$type);
  let assemblyFormat = "$pointer (`[` $index^ `:` type($index) `]`)? attr-dict `:` type($pointer) `->` $type";
}

def Loop_SubstringOp : Loop_PlaceOp<"substring", "A part of a Fortran string"> {
  let arguments = (ins Loop_Place:$base, Loop_Part:$range, TypeAttr:$type);
  let assemblyFormat = "$base `[` $range `]` attr-dict `:` $type";
}

def Loop_TemporaryOp : Loop_PlaceOp<"temporary", "A value that is used as a place"> {
  let arguments = (ins Loop_Value:$value, TypeAttr:$type);
  let assemblyFormat = "$value attr-dict `:` type($value) `->` $type";
}
