// Statements, and their parts.

class Loop_WrapperOp<string mnemonic, string text, Region kind = Computation>
    : Loop_RegionOp<mnemonic, text> {
  let regions = (region kind:$body);
  let assemblyFormat = "$body attr-dict";
}
def Loop_AssignOp : Loop_WrapperOp<"assign", "An assignment, whose region ends in a `loop.store`">;
def Loop_EvalOp : Loop_WrapperOp<"eval", "Evaluates one value for its effects">;
def Loop_DeclareOp : Loop_WrapperOp<"declare", "A C declaration, with a `loop.declarator` a variable", Body>;
def Loop_GroupOp : Loop_WrapperOp<"group", "Statements that one piece of text stands for", Body>;
def Loop_WhereOp : Loop_WrapperOp<"where", "Fortran's WHERE, with a `loop.masked` for each arm", Body>;

def Loop_DeclaratorOp : Loop_Op<"declarator", "One declared variable", [HasParent<"DeclareOp">]> {
  let arguments = (ins FlatSymbolRefAttr:$var, Optional<Loop_Value>:$value);
  let assemblyFormat = "$var (`=` $value^ `:` type($value))? attr-dict";
}

def Loop_MaskedOp : Loop_RegionOp<"masked", "One arm of a WHERE", [HasParent<"WhereOp">]> {
  let regions = (region OptionalComputation:$mask, Body:$body);
  let assemblyFormat = "(`mask` $mask^)? `do` $body attr-dict";
}

def Loop_CommentOp : Loop_Op<"comment", "A line that pcc writes for the reader"> {
  let arguments = (ins StrAttr:$text);
  let assemblyFormat = "$text attr-dict";
}

def Loop_InertOp : Loop_Op<"inert", "Text with no effect when it runs: FORMAT, DATA, a `typedef`"> {
  let arguments = (ins StrAttr:$text);
  let assemblyFormat = "$text attr-dict";
}

//===----------------------------------------------------------------------===//
// Loops and branches
//===----------------------------------------------------------------------===//

def Loop_ForOp : Loop_RegionOp<"for", "A loop that steps one variable towards a limit"> {
  let description = [{
    `range` yields the first value, the limit and the step. A `counted` loop is Fortran's DO, which
    includes the limit and counts its trips on entry. The others compare the index with the limit on
    each trip, as C does. `facts` holds what passes have learnt: the verdict and the placement.
  }];
  let arguments = (ins FlatSymbolRefAttr:$index, Keyword<["counted", "lt", "le", "gt", "ge", "ne"]>:$test,
                       UnitAttr:$declares, OptionalAttr<StrAttr>:$name, OptionalAttr<DictionaryAttr>:$facts);
  let regions = (region Computation:$range, Body:$body);
  let assemblyFormat = [{
    $index custom<Keyword>($test) (`declares` $declares^)? (`as` $name^)?
    (`facts` custom<Data>($facts)^)? `range` $range `do` $body attr-dict
  }];
}

def Loop_WhileOp : Loop_RegionOp<"while", "Any other loop"> {
  let description = [{
    `start` and `step` are the first and third parts of a C `for`. With `tests_after`, the condition is
    first tested after one trip.
  }];
  let arguments = (ins UnitAttr:$tests_after, OptionalAttr<StrAttr>:$name,
                       OptionalAttr<DictionaryAttr>:$facts);
  let regions = (region Body:$start, OptionalComputation:$condition, OptionalComputation:$step, Body:$body);
  let assemblyFormat = [{
    (`tests_after` $tests_after^)? (`as` $name^)? (`facts` custom<Data>($facts)^)? (`start` $start^)?
    (`condition` $condition^)? (`step` $step^)? `do` $body attr-dict
  }];
}

def Loop_ForallOp : Loop_RegionOp<"forall", "Fortran's FORALL"> {
  let description = "Each assignment reads everything before it stores anything.";
  let regions = (region Body:$indices, OptionalComputation:$mask, Body:$body);
  let assemblyFormat = "$indices (`mask` $mask^)? `do` $body attr-dict";
}

def Loop_TripletOp : Loop_Op<"triplet", "One index of a FORALL", [HasParent<"ForallOp">]> {
  let arguments = (ins FlatSymbolRefAttr:$index, Loop_Value:$first, Loop_Value:$last, Loop_Value:$step);
  let assemblyFormat = "$index `=` operands attr-dict `:` type(operands)";
}

def Loop_IfOp : Loop_RegionOp<"if", "A branch on a condition"> {
  let regions = (region Computation:$condition, Body:$then, Body:$otherwise);
  let assemblyFormat = "$condition `then` $then (`else` $otherwise^)? attr-dict";
}

def Loop_SwitchOp : Loop_RegionOp<"switch", "C's `switch` and Fortran's SELECT CASE"> {
  let description = "With `has_default`, an arm takes the values that no other does.";
  let arguments = (ins UnitAttr:$has_default);
  let regions = (region Computation:$value, Body:$arms);
  let assemblyFormat = "$value `cases` $arms attr-dict";
}

def Loop_CaseOp : Loop_RegionOp<"case", "One arm of a switch", [HasParent<"SwitchOp">]> {
  let description = "It has the text that opens it. In C, an arm runs on into the next.";
  let arguments = (ins StrAttr:$text);
  let regions = (region Body:$body);
  let assemblyFormat = "$text $body attr-dict";
}

def Loop_ScopeOp : Loop_RegionOp<"scope", "C's braces, and Fortran's BLOCK and ASSOCIATE"> {
  let description = "`open` and `close` are the Fortran text around the body.";
  let arguments = (ins OptionalAttr<StrAttr>:$name, OptionalAttr<FlatSymbolRefArrayAttr>:$locals,
                       OptionalAttr<StrAttr>:$open, OptionalAttr<StrAttr>:$close);
  let regions = (region Body:$bindings, Body:$body);
  let assemblyFormat = [{
    (`as` $name^)? (`locals` $locals^)? (`open` $open^)? (`close` $close^)? (`with` $bindings^ `do`)?
    $body attr-dict
  }];
}

def Loop_BindOp : Loop_Op<"bind", "An associate name, and what it stands for", [HasParent<"ScopeOp">]> {
  let arguments = (ins FlatSymbolRefAttr:$var, Loop_Operand:$value);
  let assemblyFormat = "$var `=` $value attr-dict `:` type($value)";
}

//===----------------------------------------------------------------------===//
// Jumps
//===----------------------------------------------------------------------===//

class Loop_LabelledOp<string mnemonic, string text> : Loop_Op<mnemonic, text> {
  let arguments = (ins StrAttr:$label);
  let assemblyFormat = "$label attr-dict";
}
def Loop_LabelOp : Loop_LabelledOp<"label", "A jump's target">;
def Loop_GotoOp : Loop_LabelledOp<"goto", "Jumps to a label">;

class Loop_LeaveOp<string mnemonic, string text> : Loop_Op<mnemonic, text> {
  let arguments = (ins OptionalAttr<StrAttr>:$construct);
  let assemblyFormat = "(`of` $construct^)? attr-dict";
}
def Loop_BreakOp : Loop_LeaveOp<"break", "Leaves the named construct, or the innermost loop or C switch">;
def Loop_ContinueOp : Loop_LeaveOp<"continue", "Starts the next trip of the named or innermost loop">;

class Loop_BranchOp<string mnemonic, string text, Attr targets> : Loop_RegionOp<mnemonic, text> {
  let arguments = (ins targets:$labels);
  let regions = (region Computation:$value);
  let assemblyFormat = "$labels $value attr-dict";
}
def Loop_GotoBySignOp : Loop_BranchOp<"goto_by_sign", "Fortran's arithmetic IF",
                                      ConfinedAttr<StrArrayAttr, [ArrayCount<3>]>>;
def Loop_GotoByIndexOp : Loop_BranchOp<"goto_by_index", "Fortran's computed GO TO", StrArrayAttr>;

def Loop_EntryOp : Loop_Op<"entry", "Where a further way into a procedure starts"> {
  let arguments = (ins FlatSymbolRefAttr:$id);
  let assemblyFormat = "$id attr-dict";
}

def Loop_ReturnOp : Loop_RegionOp<"return", "Leaves the procedure"> {
  let regions = (region OptionalComputation:$value);
  let assemblyFormat = "(`value` $value^)? attr-dict";
}

def Loop_StopOp : Loop_RegionOp<"stop", "Fortran's STOP and ERROR STOP"> {
  let arguments = (ins UnitAttr:$error);
  let regions = (region OptionalComputation:$status);
  let assemblyFormat = "(`error` $error^)? (`code` $status^)? attr-dict";
}

//===----------------------------------------------------------------------===//
// Fortran's input, output and allocation
//===----------------------------------------------------------------------===//

def Loop_IoOp : Loop_RegionOp<"io", "A Fortran input or output statement"> {
  let description = "`items` yields values, places to read into, and `loop.implied_do`s.";
  let arguments = (ins Keyword<["read", "write", "open", "close", "inquire", "rewind", "backspace",
                                "endfile", "flush", "wait"]>:$verb);
  let regions = (region Body:$specifiers, OptionalComputation:$items);
  let assemblyFormat = "custom<Keyword>($verb) $specifiers (`items` $items^)? attr-dict";
}

def Loop_SpecifierOp : Loop_Op<"specifier", "One specifier of an I/O statement", [HasParent<"IoOp">]> {
  let description = [{
    ```mlir
    loop.specifier "unit" star
    loop.specifier "fmt" format to "100"
    loop.specifier "iostat" out(%0 : !loop.place)
    ```
  }];
  let arguments = (ins StrAttr:$keyword, Keyword<["star", "in", "out", "format", "jump", "namelist"]>:$kind,
                       OptionalAttr<StrAttr>:$name, Variadic<Loop_Operand>:$values);
  let assemblyFormat = [{
    $keyword custom<Keyword>($kind) (`to` $name^)? (`(` $values^ `:` type($values) `)`)? attr-dict
  }];
}

def Loop_ImpliedDoOp : Loop_PartOp<"implied_do", "A loop in a list of I/O items"> {
  let arguments = (ins FlatSymbolRefAttr:$index, Loop_Value:$first, Loop_Value:$last, Loop_Value:$step,
                       Variadic<AnyType>:$items);
  let assemblyFormat = "$index `=` $first `,` $last `,` $step `(` $items `)` attr-dict `:` type(operands)";
}

def Loop_AllocateOp : Loop_RegionOp<"allocate", "Fortran's ALLOCATE, or with `frees` its DEALLOCATE"> {
  let arguments = (ins UnitAttr:$frees, OptionalAttr<StrAttr>:$type_spec);
  let regions = (region Body:$objects, Body:$options);
  let assemblyFormat = "(`frees` $frees^)? (`type` $type_spec^)? $objects (`options` $options^)? attr-dict";
}

def Loop_ObjectOp : Loop_Op<"object", "A pointer to allocate, with a `loop.range` for each dimension",
                            [HasParent<"AllocateOp">]> {
  let arguments = (ins Loop_Place:$pointer, Variadic<Loop_Part>:$bounds);
  let assemblyFormat = "$pointer (`[` $bounds^ `]`)? attr-dict";
}

def Loop_OptionOp : Loop_Op<"option", "`source`, `mold`, `stat` or `errmsg`", [HasParent<"AllocateOp">]> {
  let arguments = (ins StrAttr:$keyword, Loop_Operand:$value);
  let assemblyFormat = "$keyword `=` $value attr-dict `:` type($value)";
}
